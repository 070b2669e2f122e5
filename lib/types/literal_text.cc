#include "lib/types/literal_text.h"

#include <string_view>

#include "lib/types/float_text.h"

namespace hlo {
namespace {

struct LiteralStyle {
  enum class Shapes : uint8_t { kNone, kWithLayout, kWithoutLayout };

  Shapes shapes = Shapes::kNone;
  std::string_view line_break = " ";
  std::string_view row_indent = "";
  bool exact = false;
};

void PrintElementInStyle(const Literal& array, int64_t i, const LiteralStyle& style, Output& out) {
  // XLA prints the smallest f8e8m0fnu as 5.9e-39, which it reads as the next larger one.
  if (style.exact && array.shape().element_type() == ElementType::kF8E8M0FNU &&
      array.GetBits(i) == 0) {
    out << "5.8e-39";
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
  } else if (shape.rank() == 0) {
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

void PrintWithLayouts(const Literal& literal, Output& out) {
  PrintInStyle(literal, {.shapes = LiteralStyle::Shapes::kWithLayout}, out);
}

void Print(const Literal& literal, Output& out) {
  constexpr LiteralStyle kResultStyle = {
      .shapes = LiteralStyle::Shapes::kWithoutLayout, .line_break = "\n", .row_indent = "  "};
  PrintInStyle(literal, kResultStyle, out);
}

}  // namespace hlo
