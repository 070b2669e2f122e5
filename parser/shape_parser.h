// The grammar of shapes and layouts.

#pragma once

#include <string_view>
#include <vector>

#include "lib/types/shape.h"
#include "parser/scanner.h"
#include "parser/spelling_cache.h"

namespace hlo {

Shape ReadShape(Scanner& in);

// `f32[<=4,2]`. Braces that follow are left unread.
Shape ReadArrayWithoutLayout(Scanner& in);

// Reads shapes, and remembers their spellings.
class ShapeReader {
 public:
  // The null shape if no shape is next.
  Shape ReadIfPresent(Scanner& in);
  Shape Read(Scanner& in);

 private:
  [[gnu::noinline]] Shape ReadUncached(Scanner& in);
  Shape ReadTuple(Scanner& in);
  Shape ReadBuffer(Scanner& in);

  SpellingCache<Shape> arrays_;
  // The state of a loop is a long tuple that is written many times in a row.
  std::string_view last_tuple_spelling_;
  Shape last_tuple_;
  std::vector<Shape> open_elements_;  // Of all tuples that are being read.
};

}  // namespace hlo
