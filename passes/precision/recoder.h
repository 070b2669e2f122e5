// Changes the form in which some arrays are held, through loops, calls and reducers.

#pragma once

#include <functional>

#include "lib/rewrite/editor.h"

namespace hlo {

struct Coding {
  // The new shape of an array; the same one if it is not concerned.
  std::function<Shape(const Shape& array)> shape_of;
  // From an array that is concerned to the new form, and back to its old `shape`.
  std::function<Value(const Value& array)> encode;
  std::function<Value(const Value& coded, const Shape& shape)> decode;
  // Whether an instruction works on the new form just as it is, once its shape and its callees have
  // followed. It is not asked about parameters, which do as their callers do.
  std::function<bool(const Instruction&)> carries;
};

// Values are encoded and decoded wherever an instruction that carries the new form meets one that
// does not. The entry's signature stays. It leaves dead code.
void Recode(Editor& editor, const Coding& coding);

}  // namespace hlo
