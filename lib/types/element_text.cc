#include "lib/types/element_text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <iterator>
#include <mutex>
#include <vector>

#include "lib/types/float_format.h"

namespace hlo {
namespace {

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
  const bool real_is_nan = std::isnan(DecodeFloat(type, array.GetBits(2 * i)));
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
  print_part(array.GetBits(2 * i + 1), /*widens_nan=*/!real_is_nan);
  out << ')';
}

void PrintListedElement(const Literal& array, int64_t i, Fidelity fidelity, Output& out) {
  if (array.shape().element_type() == ElementType::kPred) {
    out << (array.GetBits(i) != 0 ? '1' : '0');
  } else {
    PrintElement(array, i, out, fidelity);
  }
}

// An element's text, with `, ` after it. The longest are like `-6.1035e-05, `.
struct ListedText {
  std::array<char, 15> text;
  uint8_t size;
};

// By bit pattern, for a type of one or two bytes. Made at the first call, and kept.
const ListedText* ListedTextsOf(ElementType type, Fidelity fidelity) {
  struct Table {
    std::once_flag made;
    ListedText* texts = nullptr;
  };
  static std::array<std::array<Table, 2>, std::size(kElementTypes)> tables;
  Table& table = tables[static_cast<size_t>(type)][static_cast<size_t>(fidelity)];
  std::call_once(table.made, [&] {
    const size_t count = size_t{1} << (8 * ByteWidth(type));
    table.texts = new ListedText[count]();
    Literal element = Literal::Zeros(Shape::Scalar(type));
    Output out;
    for (size_t bits = 0; bits < count; ++bits, out.Clear()) {
      element.SetBits(0, bits);
      PrintListedElement(element, 0, fidelity, out);
      out << ", ";
      ListedText& entry = table.texts[bits];
      entry.size = out.text().copy(entry.text.data(), entry.text.size());
    }
  });
  return table.texts;
}

template <typename Bits>
void PrintFromTable(absl::Span<const Bits> elements, const ListedText* texts, Output& out) {
  char* next = out.Reserve(elements.size() * sizeof(ListedText));
  for (const Bits bits : elements) {
    std::memcpy(next, &texts[bits], sizeof(ListedText));
    next += texts[bits].size;
  }
  out.Commit(next);
}

// Prints all but the last of them, each with `, ` after it, if the array is large enough to pay for
// a table. Returns the index of the first that is left.
template <typename Bits>
int64_t PrintMostFromTable(const Literal& array, int64_t first, int64_t last, Fidelity fidelity,
                           Output& out) {
  constexpr int64_t kElementsAtOnce = 512;
  if (array.shape().element_count() < (int64_t{1} << (8 * sizeof(Bits))) / 2) return first;
  const ListedText* texts = ListedTextsOf(array.shape().element_type(), fidelity);
  while (first < last - 1) {
    const int64_t count = std::min(kElementsAtOnce, last - 1 - first);
    PrintFromTable(array.data<Bits>().subspan(first, count), texts, out);
    first += count;
  }
  return first;
}

}  // namespace

void PrintElement(const Literal& array, int64_t i, Output& out, Fidelity fidelity) {
  const ElementType type = array.shape().element_type();
  if (IsFloat(type)) {
    (fidelity == Fidelity::kExact ? PrintFloatExactly : PrintFloat)(type, array.GetBits(i), out);
  } else if (IsSigned(type)) {
    out << array.GetInt(i);
  } else if (IsUnsigned(type)) {
    out << array.GetBits(i);
  } else if (IsComplex(type) && fidelity == Fidelity::kExact) {
    PrintComplexExactly(array, i, out);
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

void PrintElements(const Literal& array, int64_t first, int64_t last, Fidelity fidelity,
                   Output& out) {
  const ElementType type = array.shape().element_type();
  if (ByteWidth(type) == 1) first = PrintMostFromTable<uint8_t>(array, first, last, fidelity, out);
  if (ByteWidth(type) == 2) first = PrintMostFromTable<uint16_t>(array, first, last, fidelity, out);
  const absl::Span<const float> singles =
      type == ElementType::kF32 ? array.data<float>() : absl::Span<const float>();
  for (int64_t i = first; i < last; ++i) {
    if (i > first) out.Append(", ");
    if (!singles.empty() && std::isnormal(singles[i])) {
      PrintFiniteSingle(singles[i], out);
    } else {
      PrintListedElement(array, i, fidelity, out);
    }
  }
}

}  // namespace hlo
