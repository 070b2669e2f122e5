#include "parser/literal_parser.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/support/limits.h"
#include "parser/element_parser.h"
#include "parser/regular_array.h"
#include "parser/shape_parser.h"

namespace hlo {
namespace {

void StoreElement(ElementBits bits, int64_t i, Literal& array) {
  if (IsComplex(array.shape().element_type())) {
    array.SetBits(2 * i, bits.first);
    array.SetBits(2 * i + 1, bits.second);
  } else {
    array.SetBits(i, bits.first);
  }
}

// For an array of which the text gives only some elements, so that the text does not bound its
// size.
void CheckPaddedSize(Scanner& in, Shape shape) {
  if (shape.element_count() > kMaxZeroPaddedBytes / ByteWidth(shape.element_type())) {
    FailAt(in.location(), "filling the rest of ", shape.ToStringWithoutLayout(),
           " with zeros would take more than the limit of ", kMaxZeroPaddedBytes,
           " bytes; write every element, or broadcast a scalar");
  }
}

// Reads the nested lists of an array of rank 1 or more, which have the lengths `sizes`.
class NestedListReader {
 public:
  // With a null `array`, the text is only checked.
  NestedListReader(Scanner& in, Shape shape, absl::Span<const int64_t> sizes, Literal* array)
      : in_(in), shape_(shape), sizes_(sizes), array_(array) {}

  // The list is number `index` of all lists at its depth.
  void ReadList(size_t depth, uint64_t index) {
    if (!in_.Eat('{')) in_.Expected(StrCat("'{' to open ", DescribeDimension(depth)));
    const int64_t size = sizes_[depth];
    const uint64_t first = index * shape_.dimension(depth);
    int64_t count = 0;
    for (; !AtEndOfList(); ++count) {
      if (count == size) FailOnCount(depth, "more");
      if (depth + 1 < sizes_.size()) {
        ReadList(depth + 1, first + count);
        continue;
      }
      const ElementBits bits = ReadElement(in_, shape_.element_type());
      if (array_ != nullptr) StoreElement(bits, first + count, *array_);
    }
    if (count != size) FailOnCount(depth, ToString(count));
    in_.Expect('}');
  }

 private:
  // Commas are only decoration.
  bool AtEndOfList() {
    while (in_.Eat(',')) continue;
    return in_.Peek() == '}';
  }

  std::string DescribeDimension(size_t depth) const {
    return StrCat("dimension ", depth, " of ", shape_.ToStringWithoutLayout());
  }

  [[noreturn]] void FailOnCount(size_t depth, std::string_view found) {
    FailAt(in_.location(), "expected ", sizes_[depth],
           sizes_[depth] == 1 ? " element in " : " elements in ", DescribeDimension(depth),
           ", but found ", found);
  }

  Scanner& in_;
  Shape shape_;
  absl::Span<const int64_t> sizes_;
  Literal* array_;
};

bool EatElision(Scanner& in) {
  const char* start = in.position();
  if (in.Eat('{') && in.Peek() == '.' && in.Eat("...")) {
    in.Expect('}');
    return true;
  }
  in.set_position(start);
  return false;
}

// A scalar; or, by a quirk of XLA, the first element of an array whose others are zero.
Literal ReadBareElement(Scanner& in, Shape shape) {
  if (shape.element_count() == 0) in.Expected("'{' to open an array without elements");
  if (shape.rank() > 0 && IsComplex(shape.element_type())) {
    in.Expected("'{' to open an array of complex numbers");
  }
  CheckPaddedSize(in, shape);
  Literal first = Literal::Zeros(shape.rank() == 0 ? shape : Shape::Scalar(shape.element_type()));
  StoreElement(ReadElement(in, shape.element_type()), 0, first);
  if (shape.rank() == 0) return first;
  return Literal::ZeroPadded(first, shape);
}

Literal ReadArrayLiteral(Scanner& in, Shape shape) {
  if (in.Peek() != '{') return ReadBareElement(in, shape);
  if (shape.rank() == 0) FailAt(in.location(), "a scalar is written without braces");
  if (EatElision(in)) {
    return shape.element_count() == 0 ? Literal::Zeros(shape) : Literal::Unknown(shape);
  }
  // Each element takes a byte of text at least. If the text is too short for that, reading is bound
  // to fail, and needs no memory to find out where.
  const bool may_fit = shape.element_count() <= in.end() - in.position();
  Literal array = may_fit ? Literal::Zeros(shape) : Literal();
  if (may_fit && ReadRegularArray(in, array)) return array;
  NestedListReader(in, shape, shape.dimensions(), may_fit ? &array : nullptr).ReadList(0, 0);
  return array;
}

Literal ReadTupleLiteral(Scanner& in, Shape shape) {
  const Scanner::Nested nested(in);
  const Location start = in.location();
  if (EatElision(in)) {
    FailAt(start, "the data of this tuple constant was left out as '{...}'; print the module ",
           "again with --xla_dump_large_constants");
  }
  if (!in.Eat('(')) in.Expected("'(' to open a tuple literal");
  std::vector<Literal> elements;
  for (const Shape element : shape.elements()) {
    if (!elements.empty()) in.Eat(',');
    elements.push_back(ReadLiteral(in, element));
  }
  if (!in.Eat(')')) in.Expected(StrCat("')' to close a tuple of ", shape.tuple_size()));
  return Literal::Tuple(std::move(elements));
}

Shape ShapeOfLiteral(Shape array) {
  array = array.is_dynamic() ? array.Static() : array;
  if (array.layout().element_bits == 0) return array;
  Layout layout = array.layout();
  layout.element_bits = 0;
  return array.WithLayout(layout);
}

// `(2) {1, 2}` after `s32[<=4]`.
Literal ReadDynamicArray(Scanner& in, Shape shape) {
  const Location start = in.location();
  const std::vector<int64_t> sizes = in.ReadInts('(', ')');
  const auto within = [](int64_t size, int64_t bound) { return size >= 0 && size <= bound; };
  if (!std::equal(sizes.begin(), sizes.end(), shape.dimensions().begin(), shape.dimensions().end(),
                  within)) {
    FailAt(start, "the run-time sizes ", sizes, " do not fit ", shape.ToStringWithoutLayout());
  }
  CheckPaddedSize(in, shape);
  Literal array = Literal::Zeros(shape);
  array.set_dynamic_sizes(sizes);
  NestedListReader(in, shape, sizes, &array).ReadList(0, 0);
  return array;
}

// In a printed result such as `s32[2] {1, 2}`, what looks like a layout is the data. So braces are
// a layout only if they touch the sizes, or if more braces follow.
Shape ReadShapeBeforeValue(Scanner& in) {
  const char* start = in.position();
  const Shape bare = ReadArrayWithoutLayout(in);
  const char* after_sizes = in.position();
  bool has_layout = *after_sizes == '{' || bare.rank() == 0;
  if (!has_layout && in.Peek() == '{') {
    const char* close = std::find(in.position(), in.end(), '}');
    in.set_position(close);
    has_layout = in.Eat('}') && in.Peek() == '{';
  }
  in.set_position(has_layout ? start : after_sizes);
  return has_layout ? ReadShape(in) : bare;
}

Literal ReadWithShapes(Scanner& in, Shape (*read_shape)(Scanner&)) {
  if (in.Peek() == '(') {
    const Scanner::Nested nested(in);
    std::vector<Literal> elements;
    in.ReadList('(', ')', [&] { elements.push_back(ReadWithShapes(in, read_shape)); });
    return Literal::Tuple(std::move(elements));
  }
  if (in.EatWord("token")) return Literal::Zeros(Shape::Token());
  const Shape shape = read_shape(in);
  if (shape.is_dynamic() && in.Peek() == '(') return ReadDynamicArray(in, shape);
  return ReadLiteral(in, shape);
}

}  // namespace

Literal ReadLiteral(Scanner& in, Shape shape) {
  if (shape.is_tuple()) return ReadTupleLiteral(in, shape);
  if (!shape.is_array() || shape.is_unbounded()) {
    FailAt(in.location(), "a literal cannot have the shape ", shape.ToStringWithoutLayout(),
           "; it must be an array of known size, or a tuple of such");
  }
  return ReadArrayLiteral(in, ShapeOfLiteral(shape));
}

Literal ReadShapedLiteral(Scanner& in) { return ReadWithShapes(in, ReadShapeBeforeValue); }

Literal ReadAttachedLiteral(Scanner& in) { return ReadWithShapes(in, ReadShape); }

}  // namespace hlo
