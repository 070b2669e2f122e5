#include "lib/types/literal_text.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <vector>

#include "lib/support/parallel_output.h"
#include "lib/support/threads.h"
#include "lib/types/element_text.h"
#include "lib/types/float_format.h"

namespace hlo {
namespace {

struct LiteralStyle {
  enum class Shapes : uint8_t { kNone, kWithLayout, kWithoutLayout };

  Shapes shapes = Shapes::kNone;
  std::string_view line_break = " ";
  std::string_view row_indent = "";
  Fidelity fidelity = Fidelity::kAsXla;
  int threads = 1;
};

bool IsNanPattern(ElementType type, uint64_t bits) { return std::isnan(DecodeFloat(type, bits)); }

// XLA copies a real part that is NaN over the other one, and makes the latter quiet in a c64.
bool TextCanHoldComplex(const Literal& array, int64_t i) {
  const ElementType type = ComponentType(array.shape().element_type());
  const uint64_t real = array.GetBits(2 * i);
  const uint64_t imaginary = array.GetBits(2 * i + 1);
  if (IsNanPattern(type, real)) return imaginary == real;
  return type == ElementType::kF64 || !IsNanPattern(type, imaginary) ||
         (imaginary & FormatOf(type).quiet_bit()) != 0;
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
  NestedListPrinter(const Literal& array, const LiteralStyle& style)
      : array_(array), sizes_(array.dynamic_sizes()), style_(style) {}

  // The list is member `position` of its parent, and number `index` of all lists at its depth. It
  // has at most `elements` in all.
  struct List {
    size_t depth;
    int64_t position;
    int64_t index;
    int64_t elements;
  };

  void PrintList(const List& list, int threads, Output& out) const {
    const int64_t size = sizes_[list.depth];
    std::string_view padding = style_.line_break;
    if (IsRow(list)) {
      if (sizes_.size() > 1) out << style_.row_indent;
      padding = sizes_.size() > 1 && size > 1 ? " " : "";
    }
    const bool commented = !IsRow(list) && sizes_.size() > 3 && list.depth > 0;
    out << '{';
    if (commented) out << " /*i" << list.depth - 1 << '=' << list.position << "*/";
    if (!commented || size > 0) out << padding;
    if (threads > 1 && list.elements >= kFewestElementsForThreads &&
        ElementsPerMember(list) < kFewestElementsForThreads) {
      PrintMembersInParallel(list, threads, out);
    } else {
      PrintMembers(list, 0, size, threads, out);
    }
    out << padding << '}';
  }

 private:
  static constexpr int64_t kElementsPerPiece = 4 << 10;

  bool IsRow(const List& list) const { return list.depth + 1 == sizes_.size(); }
  int64_t ElementsPerMember(const List& list) const {
    return list.elements == 0 ? 0 : list.elements / array_.shape().dimension(list.depth);
  }

  // Each with the separator before it.
  void PrintMembers(const List& list, int64_t begin, int64_t end, int threads, Output& out) const {
    const int64_t first = list.index * array_.shape().dimension(list.depth);
    if (IsRow(list)) {
      if (begin > 0) out << ", ";
      return PrintElements(array_, first + begin, first + end, style_.fidelity, out);
    }
    const int64_t elements = ElementsPerMember(list);
    for (int64_t i = begin; i < end; ++i) {
      if (i > 0) out << ',' << style_.line_break;
      PrintList({list.depth + 1, i, first + i, elements}, threads, out);
    }
  }

  void PrintMembersInParallel(const List& list, int threads, Output& out) const {
    const int64_t size = sizes_[list.depth];
    const int64_t step = std::max<int64_t>(kElementsPerPiece / ElementsPerMember(list), 1);
    PrintInParallel((size + step - 1) / step, threads, out, [&](int64_t piece, Output& text) {
      PrintMembers(list, piece * step, std::min((piece + 1) * step, size), /*threads=*/1, text);
    });
  }

  const Literal& array_;
  absl::Span<const int64_t> sizes_;
  const LiteralStyle& style_;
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
  const Shape& shape = literal.shape();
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
  } else if (shape.rank() == 0 ||
             (style.fidelity == Fidelity::kExact && literal.is_zero_padded())) {
    PrintElement(literal, 0, out, style.fidelity);
  } else {
    const int64_t elements = shape.element_count();
    const int threads = elements < kFewestElementsForThreads ? 1 : ThreadLimit(style.threads);
    NestedListPrinter(literal, style).PrintList({0, 0, 0, elements}, threads, out);
  }
}

}  // namespace

void PrintConstant(const Literal& literal, Output& out) { PrintInStyle(literal, {}, out); }

void PrintConstantExactly(const Literal& literal, Output& out, int threads) {
  PrintInStyle(literal, {.fidelity = Fidelity::kExact, .threads = threads}, out);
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
  PrintInStyle(literal, {.shapes = LiteralStyle::Shapes::kWithLayout, .fidelity = fidelity}, out);
}

void Print(const Literal& literal, Output& out) {
  constexpr LiteralStyle kResultStyle = {
      .shapes = LiteralStyle::Shapes::kWithoutLayout, .line_break = "\n", .row_indent = "  "};
  PrintInStyle(literal, kResultStyle, out);
}

}  // namespace hlo
