#include "lib/types/literal_text.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string_view>

#include "lib/types/float_format.h"

namespace hlo {
namespace {

struct LiteralStyle {
  enum class Shapes : uint8_t { kNone, kWithLayout, kWithoutLayout };

  Shapes shapes = Shapes::kNone;
  std::string_view line_break = " ";
  std::string_view row_indent = "";
  bool exact = false;
};

bool IsNanPattern(ElementType type, uint64_t bits) { return std::isnan(DecodeFloat(type, bits)); }

void PrintFloatExactly(ElementType type, uint64_t bits, Output& out) {
  const FloatFormat& format = FormatOf(type);
  if (bits == format.sign_bit() && DecodeFloat(type, bits) == 0) {
    out << "-0.0";  // XLA reads -0 as an integer, which has no sign.
  } else if (bits == 0 && type == ElementType::kF8E8M0FNU) {
    out << "5.8e-39";  // XLA's 5.9e-39 rounds up to the next value.
  } else {
    PrintFloat(type, bits, out);
  }
}

// XLA reads both parts as f64, and for a c64 refuses the usual text of the largest f32, which is
// slightly too high. It takes the payload of a NaN for that of an f64 only in the imaginary part.
void PrintComplexExactly(const Literal& array, int64_t i, Output& out) {
  const ElementType type = ComponentType(array.shape().element_type());
  const auto print_part = [&](uint64_t bits, bool widens_nan) {
    const double value = DecodeFloat(type, bits);
    if (std::abs(value) == LargestFinite(type) || (widens_nan && std::isnan(value))) {
      PrintFloat(ElementType::kF64, std::bit_cast<uint64_t>(value), out);
    } else {
      PrintFloatExactly(type, bits, out);
    }
  };
  out << '(';
  print_part(array.GetBits(2 * i), /*widens_nan=*/false);
  out << ", ";
  print_part(array.GetBits(2 * i + 1), /*widens_nan=*/!IsNanPattern(type, array.GetBits(2 * i)));
  out << ')';
}

// XLA copies a real part that is NaN over the other one, and makes the latter quiet in a c64.
bool TextCanHoldComplex(const Literal& array, int64_t i) {
  const ElementType type = ComponentType(array.shape().element_type());
  const uint64_t real = array.GetBits(2 * i);
  const uint64_t imaginary = array.GetBits(2 * i + 1);
  if (IsNanPattern(type, real)) return imaginary == real;
  return type == ElementType::kF64 || !IsNanPattern(type, imaginary) ||
         (imaginary & FormatOf(type).quiet_bit()) != 0;
}

void PrintElementInStyle(const Literal& array, int64_t i, const LiteralStyle& style, Output& out) {
  const ElementType type = array.shape().element_type();
  if (style.exact && IsFloat(type)) {
    PrintFloatExactly(type, array.GetBits(i), out);
  } else if (style.exact && IsComplex(type)) {
    PrintComplexExactly(array, i, out);
  } else {
    PrintElement(array, i, out);
  }
}

bool HasTooManyEmptyLists(const Literal& array) {
  int64_t lists = 1;
  bool too_many = false;
  for (const int64_t size : array.dynamic_sizes()) {
    if (size == 0) return too_many;
    too_many = too_many || size > kMaxPrintedEmptyLists / lists;
    if (!too_many) lists *= size;
  }
  return false;
}

// Prints the nested lists of an array of rank 1 or more.
class NestedListPrinter {
 public:
  NestedListPrinter(const Literal& array, const LiteralStyle& style, Output& out)
      : array_(array), sizes_(array.dynamic_sizes()), style_(style), out_(out) {}

  // The list is member `position` of its parent, and number `index` of all lists at its depth.
  void PrintList(size_t depth, int64_t position, int64_t index) {
    const int64_t size = sizes_[depth];
    const int64_t first = index * array_.shape().dimension(depth);
    if (depth + 1 == sizes_.size()) return PrintRow(first, size);

    const bool commented = sizes_.size() > 3 && depth > 0;
    out_ << '{';
    if (commented) out_ << " /*i" << depth - 1 << '=' << position << "*/";
    if (!commented || size > 0) out_ << style_.line_break;
    for (int64_t i = 0; i < size; ++i) {
      if (i > 0) out_ << ',' << style_.line_break;
      PrintList(depth + 1, i, first + i);
    }
    out_ << style_.line_break << '}';
  }

 private:
  void PrintRow(int64_t first, int64_t size) {
    const bool nested = sizes_.size() > 1;
    const std::string_view padding = nested && size > 1 ? " " : "";
    const bool as_digits = array_.shape().element_type() == ElementType::kPred;
    if (nested) out_ << style_.row_indent;
    out_ << '{' << padding;
    for (int64_t i = first; i < first + size; ++i) {
      if (i > first) out_ << ',' << ' ';
      if (as_digits) {
        out_ << (array_.GetBits(i) != 0 ? '1' : '0');
      } else {
        PrintElementInStyle(array_, i, style_, out_);
      }
    }
    out_ << padding << '}';
  }

  const Literal& array_;
  absl::Span<const int64_t> sizes_;
  const LiteralStyle& style_;
  Output& out_;
};

void PrintShapeOfArray(const Literal& array, const LiteralStyle& style, Output& out) {
  if (style.shapes == LiteralStyle::Shapes::kNone) return;
  if (style.shapes == LiteralStyle::Shapes::kWithLayout) {
    out << array.shape();
  } else {
    array.shape().PrintWithoutLayout(out);
  }
  if (array.shape().is_dynamic()) {
    out << '(';
    PrintJoined(array.dynamic_sizes(), ",", out);
    out << ')';
  }
  out << ' ';
}

void PrintInStyle(const Literal& literal, const LiteralStyle& style, Output& out) {
  const Shape shape = literal.shape();
  if (shape.is_tuple()) {
    out << '(' << style.line_break;
    PrintJoined(literal.elements(), StrCat(',', style.line_break), out,
                [&](const Literal& element) { PrintInStyle(element, style, out); });
    out << style.line_break << ')';
    return;
  }
  if (!shape.is_array()) {
    out << shape.element_type();
    return;
  }
  PrintShapeOfArray(literal, style, out);
  if (!literal.is_known() || HasTooManyEmptyLists(literal)) {
    out << "{...}";
  } else if (shape.rank() == 0 || (style.exact && literal.is_zero_padded())) {
    PrintElementInStyle(literal, 0, style, out);
  } else {
    NestedListPrinter(literal, style, out).PrintList(0, 0, 0);
  }
}

}  // namespace

void PrintElement(const Literal& array, int64_t i, Output& out) {
  const ElementType type = array.shape().element_type();
  if (IsFloat(type)) {
    PrintFloat(type, array.GetBits(i), out);
  } else if (IsSigned(type)) {
    out << array.GetInt(i);
  } else if (IsUnsigned(type)) {
    out << array.GetBits(i);
  } else if (IsComplex(type)) {
    out << '(';
    PrintFloat(ComponentType(type), array.GetBits(2 * i), out);
    out << ", ";
    PrintFloat(ComponentType(type), array.GetBits(2 * i + 1), out);
    out << ')';
  } else {
    out << (array.GetBits(i) != 0);
  }
}

void PrintConstant(const Literal& literal, Output& out) { PrintInStyle(literal, {}, out); }

void PrintConstantExactly(const Literal& literal, Output& out) {
  PrintInStyle(literal, {.exact = true}, out);
}

bool TextCanHold(const Literal& literal) {
  const Shape shape = literal.shape();
  if (shape.is_tuple()) return std::ranges::all_of(literal.elements(), TextCanHold);
  if (!shape.is_array() || shape.is_dynamic() || !literal.is_known()) return false;
  if (!IsComplex(shape.element_type())) return true;
  for (int64_t i = 0; i < shape.element_count(); ++i) {
    if (!TextCanHoldComplex(literal, i)) return false;
  }
  return true;
}

void PrintWithLayouts(const Literal& literal, Fidelity fidelity, Output& out) {
  PrintInStyle(literal,
               {.shapes = LiteralStyle::Shapes::kWithLayout, .exact = fidelity == Fidelity::kExact},
               out);
}

void Print(const Literal& literal, Output& out) {
  constexpr LiteralStyle kResultStyle = {
      .shapes = LiteralStyle::Shapes::kWithoutLayout, .line_break = "\n", .row_indent = "  "};
  PrintInStyle(literal, kResultStyle, out);
}

}  // namespace hlo
