// Turns what a lambda does with values into a function. Loops, calls and reducers are made of this.

#pragma once

#include <cstdint>
#include <string>

#include "lib/build/value.h"

namespace hlo {

// What is made after a trace has begun lies inside the function. What it uses of older values, and
// of instructions, is captured; only scalar constants, their broadcasts and iotas are made again.
class Trace {
 public:
  // A value to give to the lambda. It must become a parameter, or be bound.
  static Value Argument(Shape shape);

  // The outer values that `results` use, each once, in the order of their first use.
  Values Captures(const Values& results) const;

 private:
  uint64_t first_serial_ = NextSerial();
};

Callee ToCallee(Function function);

// Whether `value` is a scalar constant, the broadcast of one, or an iota, and is not built yet.
bool IsFreeToRepeat(const Value& value);

}  // namespace hlo
