#include "parser/shape_parser.h"

#include <algorithm>
#include <numeric>

#include "lib/infer/layouts.h"
#include "lib/support/limits.h"
#include "lib/support/spelling.h"
#include "parser/retired.h"

namespace hlo {
namespace {

ElementType ReadElementType(Scanner& in) {
  const Location location = in.location();
  const std::string_view word = in.ReadWord("an element type");
  if (const std::optional<ElementType> type = FindElementType(word)) return *type;
  std::vector<std::string_view> names;
  for (const ElementTypeInfo& info : kElementTypes) {
    if (FindElementType(info.name)) names.push_back(info.name);
  }
  FailAt(location, "there is no element type ", Mention{word}, DidYouMean(word, names));
}

// `(16)`.
int64_t ReadLayoutNumber(Scanner& in, int64_t least = INT64_MIN) {
  in.Expect('(');
  const Location location = in.location();
  const int64_t value = in.ReadInt();
  if (value < least) FailAt(location, "this number must be at least ", least);
  in.Expect(')');
  return value;
}

ElementType ReadLayoutType(Scanner& in) {
  in.Expect('(');
  const ElementType type = ReadElementType(in);
  in.Expect(')');
  return type;
}

// Old marks of sparse dimensions, which mean nothing any more.
void SkipLevelTypes(Scanner& in) {
  in.ReadList('(', ')', [&] {
    if (!in.EatWord("D") && !in.EatWord("C") && !in.EatWord("S") && !in.EatWord("H")) {
      in.Expected("one of D, C, S and H");
    }
    in.Eat('+');
    in.Eat('~');
  });
}

Dimensions ReadTile(Scanner& in) {
  Dimensions tile;
  in.ReadList('(', ')', [&] {
    if (in.Eat('*')) return tile.push_back(Layout::kCombineDimension);
    const Location location = in.location();
    tile.push_back(in.ReadInt());
    if (tile.back() < 0) FailAt(location, "a tile's size cannot be negative");
  });
  return tile;
}

Layout::Split ReadSplit(Scanner& in) {
  in.Expect('(');
  Layout::Split split = {.dimension = in.ReadInt()};
  in.ReadList(':', ')', [&] { split.positions.push_back(in.ReadInt()); });
  return split;
}

void ReadLayoutFields(Scanner& in, Layout& layout) {
  if (in.EatWord("D")) SkipLevelTypes(in);
  if (in.EatWord("T")) {
    while (in.Peek() == '(') layout.tiles.push_back(ReadTile(in));
  }
  if (in.EatWord("L")) layout.tail_padding = ReadLayoutNumber(in, /*least=*/1);
  if (in.Eat('#')) layout.index_type = ReadLayoutType(in);
  if (in.Eat('*')) layout.pointer_type = ReadLayoutType(in);
  if (in.EatWord("E")) layout.element_bits = ReadLayoutNumber(in);
  if (in.EatWord("S")) layout.memory_space = static_cast<int8_t>(ReadLayoutNumber(in));
  if (in.EatWord("SC")) {
    while (in.Peek() == '(') layout.splits.push_back(ReadSplit(in));
  }
  if (const std::string_view word = in.PeekWord();
      FindRetired(RetiredKind::kLayoutField, word) != nullptr) {
    in.Skip(word);
    const Scanner::Nested nested(in);
    in.Expect('(');
    ReadShape(in);
    in.Expect(')');
  }
  if (in.EatWord("M")) layout.metadata_prefix_bytes = std::max<int64_t>(ReadLayoutNumber(in), 0);
  if (in.Peek() != '}') {
    in.Expected("'}' or a layout's next field, in the order D, T, L, #, *, E, S, SC, M");
  }
}

// Other braces after a shape open a body or a literal.
bool AtLayout(Scanner& in) {
  const char* const start = in.position();
  bool found = false;
  if (in.Eat('{')) {
    found = in.Peek() == ':';
    if (in.AtInteger() && !(in.Peek() == '-' && !Scanner::Is(in.position()[1], Scanner::kDigit))) {
      found = in.ReadNumber().kind == Number::Kind::kInteger;
    }
  }
  in.set_position(start);
  return found;
}

Shape ReadLayoutOf(Scanner& in, Shape array) {
  const Location start = in.location();
  if (!array.is_array()) FailAt(start, array, " cannot have a layout");
  in.Expect('{');
  Layout layout;
  if (in.Peek() != ':') {
    do {
      layout.minor_to_major.push_back(in.ReadInt());
    } while (in.Eat(','));
  }
  if (in.Eat(':')) ReadLayoutFields(in, layout);
  if (!in.Eat('}')) in.Expected("',', ':' or '}' in a layout");
  if (std::ssize(layout.minor_to_major) != array.rank()) {
    FailAt(start, "the layout orders ", layout.minor_to_major.size(), " dimensions, but ",
           array.ToStringWithoutLayout(), " has ", array.rank());
  }
  return array.WithLayout(layout);
}

Shape ReadArray(Scanner& in) {
  const Shape bare = ReadArrayWithoutLayout(in);
  return AtLayout(in) ? ReadLayoutOf(in, bare) : bare;
}

// The text of the array that is next, if its end shows without parsing it.
std::string_view PeekArraySpelling(const Scanner& in) {
  constexpr ptrdiff_t kLongest = 256;
  const char* const start = in.position();
  const char* end = FindByte(start, start + std::min(in.end() - start, kLongest),
                             [](auto c) { return c <= ' '; });
  while (end > start && (end[-1] == ',' || end[-1] == ')')) --end;
  if (end == start || in.end() - end < 2) return {};
  if (end[-1] == '}') return {start, end};
  if (end[-1] != ']') return {};
  // Without a layout it ends here only if none can follow.
  constexpr std::string_view kStartOfBody = " {\n  %";
  const char after = end[*end == ' ' ? 1 : 0];
  const bool layout_may_follow = after == '{' || Scanner::Is(after, Scanner::kSkipped);
  if (layout_may_follow && !std::string_view(end, in.end()).starts_with(kStartOfBody)) return {};
  return {start, end};
}

// XLA checks the arrays in a tuple, though not one that stands alone.
void CheckTupleElement(Shape shape, Location location) {
  const Shape array = shape.is_buffer() ? shape.element(0) : shape;
  if (!array.is_array()) return;
  if (const std::optional<std::string_view> fault = FindLayoutFault(array)) {
    FailAt(location, "the layout of ", array, ' ', *fault);
  }
}

}  // namespace

Shape ReadArrayWithoutLayout(Scanner& in) {
  const Location start = in.location();
  const ElementType type = ReadElementType(in);
  Dimensions sizes;
  DynamicMask dynamic = 0;
  in.ReadList('[', ']', [&] {
    const Location location = in.location();
    if (sizes.size() == kMaxRank) FailAt(location, "the rank is above the limit of ", kMaxRank);
    const bool unbounded = in.Eat('?');
    if (unbounded || in.Eat("<=")) dynamic |= DynamicMask{1} << sizes.size();
    sizes.push_back(unbounded ? Shape::kUnbounded : in.ReadInt());
    if (!unbounded && sizes.back() < 0) FailAt(location, "a size must be from 0 to ", INT64_MAX);
  });
  if (!IsArrayType(type) && !sizes.empty()) FailAt(start, type, "[] cannot have dimensions");
  const Shape shape = Shape::Array(type, sizes, dynamic);
  if (shape.is_array() && shape.element_count() > (INT64_MAX - 1) / ByteWidth(type)) {
    FailAt(start, "the size of ", shape.ToStringWithoutLayout(), " in bytes overflows 64 bits");
  }
  return shape;
}

Shape ShapeReader::ReadIfPresent(Scanner& in) {
  if (in.Peek() == '(') return ReadTuple(in);
  return arrays_.Get(in, PeekArraySpelling(in), 0, [&] { return ReadUncached(in); });
}

Shape ShapeReader::ReadUncached(Scanner& in) {
  const std::string_view word = in.PeekWord();
  if (word.empty()) return {};
  in.Skip(word);
  const char after = in.Peek();
  if (after == '(' && word == "b") return ReadBuffer(in);
  in.set_position(word.data());
  return after == '[' ? ReadArray(in) : Shape();
}

Shape ShapeReader::Read(Scanner& in) {
  const Shape shape = ReadIfPresent(in);
  if (!shape) in.Expected("a shape such as f32[2,3]");
  return shape;
}

Shape ShapeReader::ReadBuffer(Scanner& in) {
  const Scanner::Nested nested(in);
  in.Expect('(');
  const Location location = in.location();
  const Shape array = Read(in);
  if (!array.is_array()) FailAt(location, "a buffer holds one array");
  in.Expect(')');
  return Shape::Buffer(array);
}

Shape ShapeReader::ReadTuple(Scanner& in) {
  const char* const start = in.position();
  if (open_elements_.empty() && last_tuple_ &&
      std::string_view(start, in.end()).starts_with(last_tuple_spelling_)) {
    in.Skip(last_tuple_spelling_);
    return last_tuple_;
  }
  const Scanner::Nested nested(in);
  // The null shape marks where this tuple's elements begin.
  open_elements_.emplace_back();
  const size_t first = open_elements_.size();
  in.ReadList('(', ')', [&] {
    const Location location = in.location();
    const Shape element = Read(in);
    CheckTupleElement(element, location);
    open_elements_.push_back(element);
  });
  last_tuple_ = Shape::Tuple(absl::MakeConstSpan(open_elements_).subspan(first));
  last_tuple_spelling_ = {start, in.position()};
  open_elements_.resize(first - 1);
  return last_tuple_;
}

Shape ReadShape(Scanner& in) {
  // Only tuples and buffers need the reader and its memory.
  return FindElementType(in.PeekWord()) ? ReadArray(in) : ShapeReader().Read(in);
}

}  // namespace hlo
