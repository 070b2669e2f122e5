// The grammar of shapes and layouts.

#pragma once

#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "lib/types/shape.h"
#include "parser/scanner.h"

namespace hlo {

// Whether a shape is next.
bool AtShape(Scanner& in);

Shape ReadShape(Scanner& in);

// Reads shapes, and remembers each array's spelling: a dump has a few hundred distinct ones.
class ShapeReader {
 public:
  // The null shape if no shape is next.
  Shape ReadIfPresent(Scanner& in);
  Shape Read(Scanner& in);

 private:
  Shape ReadTuple(Scanner& in);

  absl::flat_hash_map<std::string_view, Shape> arrays_;
};

}  // namespace hlo
