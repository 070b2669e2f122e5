#include "lib/validate/values.h"

#include <cstring>
#include <numeric>

#include "lib/types/literal_text.h"

namespace hlo::validate {
namespace {

Literal LiveElements(const Literal& array) {
  const Shape shape = array.shape();
  const absl::Span<const int64_t> sizes = array.dynamic_sizes();
  if (sizes == shape.dimensions()) return array;
  Literal live = Literal::Zeros(Shape::Array(shape.element_type(), sizes));
  const int64_t width = ByteWidth(shape.element_type());
  for (int64_t i = 0; i < live.shape().element_count(); ++i) {
    int64_t source = 0;
    for (int64_t d = shape.rank() - 1, rest = i, stride = 1; d >= 0; --d) {
      source += rest % sizes[d] * stride;
      rest /= sizes[d];
      stride *= shape.dimension(d);
    }
    std::memcpy(&live.mutable_bytes()[i * width], &array.bytes()[source * width], width);
  }
  return live;
}

void AppendLiveArrays(const Literal& value, std::vector<Literal>& arrays) {
  if (value.shape().is_array()) arrays.push_back(LiveElements(value));
  if (!value.shape().is_tuple()) return;
  for (const Literal& element : value.elements()) AppendLiveArrays(element, arrays);
}

void PrintArrayExcerpt(const Literal& array, Output& out) {
  constexpr int64_t kShownElements = 16;
  const int64_t count = array.shape().element_count();
  out << array.shape().ToStringWithoutLayout() << ' ';
  if (count > 0 && count <= kShownElements) return PrintConstant(array, out);
  out << '{';
  for (int64_t i = 0; i < std::min(count, kShownElements / 2); ++i) {
    PrintElement(array, i, out);
    out << ", ";
  }
  out << (count > 0 ? "...}" : "}");
}

}  // namespace

std::vector<Literal> LiveArrays(const Literal& value) {
  std::vector<Literal> arrays;
  AppendLiveArrays(value, arrays);
  return arrays;
}

std::vector<int64_t> AllPositions(Shape array) {
  std::vector<int64_t> positions(array.element_count());
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

Literal ElementsAt(const Literal& array, absl::Span<const int64_t> positions) {
  const ElementType type = array.shape().element_type();
  Literal picked = Literal::Zeros(Shape::Array(type, {static_cast<int64_t>(positions.size())}));
  const int64_t width = ByteWidth(type);
  const std::byte* source = array.bytes().data();
  std::byte* target = picked.mutable_bytes().data();
  for (const int64_t position : positions) {
    if (position >= 0) std::memcpy(target, source + position * width, width);
    target += width;
  }
  return picked;
}

std::string Excerpt(const Literal& value) {
  constexpr size_t kShownArrays = 4;
  const std::vector<Literal> arrays = LiveArrays(value);
  if (arrays.empty()) return value.shape().ToStringWithoutLayout();
  const bool is_tuple = value.shape().is_tuple();
  Output out;
  out << (is_tuple ? "(" : "");
  PrintJoined(absl::MakeSpan(arrays).subspan(0, kShownArrays), ", ", out,
              [&](const Literal& array) { PrintArrayExcerpt(array, out); });
  out << (arrays.size() > kShownArrays ? ", ..." : "") << (is_tuple ? ")" : "");
  return out.Take();
}

Dimensions IndexAt(Shape array, int64_t position) {
  Dimensions index(array.rank());
  for (int64_t d = array.rank() - 1; d >= 0; --d) {
    index[d] = position % array.dimension(d);
    position /= array.dimension(d);
  }
  return index;
}

int64_t PositionIn(Shape array, IntSpan index) {
  int64_t position = 0;
  for (size_t d = 0; d < index.size(); ++d) position = position * array.dimension(d) + index[d];
  return position;
}

std::string IndexText(Shape array, int64_t position) {
  return StrCat('[', StrJoin(IndexAt(array, position), ","), ']');
}

std::string Counted(int64_t count, std::string_view noun) {
  return StrCat(count, ' ', noun, count == 1 ? "" : "s");
}

}  // namespace hlo::validate
