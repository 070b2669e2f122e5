#include "lib/print/constant_parts.h"

#include <algorithm>

#include "lib/types/literal_text.h"

namespace hlo {
namespace {

// The real parts for 0, and the imaginary ones for 1.
Literal PartsOf(const Literal& array, int64_t which) {
  const Shape& shape = array.shape();
  Literal parts = Literal::Zeros(shape.WithElementType(ComponentType(shape.element_type())));
  for (int64_t i = 0; i < shape.element_count(); ++i) {
    parts.SetBits(i, array.GetBits(2 * i + which));
  }
  return parts;
}

void PrintInlineOperand(const Literal& literal, Output& out) {
  out << literal.shape();
  if (NeedsParts(literal)) return PrintAsParts(literal, out);
  out << " constant(";
  PrintConstantExactly(literal, out);
  out << ')';
}

}  // namespace

bool NeedsParts(const Literal& literal) {
  const Shape& shape = literal.shape();
  if (shape.is_tuple()) return std::ranges::any_of(literal.elements(), NeedsParts);
  return IsComplex(shape.element_type()) && literal.is_known() && !shape.is_dynamic() &&
         !TextCanHold(literal);
}

void PrintAsParts(const Literal& literal, Output& out) {
  const auto print = [&](const Literal& operand) { PrintInlineOperand(operand, out); };
  if (literal.shape().is_tuple()) {
    out << " tuple(";
    PrintJoined(literal.elements(), ", ", out, print);
  } else {
    out << " complex(";
    print(PartsOf(literal, 0));
    out << ", ";
    print(PartsOf(literal, 1));
  }
  out << ')';
}

}  // namespace hlo
