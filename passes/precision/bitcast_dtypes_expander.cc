// Lowers a bitcast-convert between types of different widths to shifts. Low bits come first.

#include <algorithm>

#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

Value ExpandBitcastConvert(const Instruction& bitcast) {
  const Value x = bitcast.operand(0);
  const ElementType type = bitcast.element_type();
  const int from = StoredBits(x.type());
  const int to = StoredBits(type);
  if (from == to) return {};
  if (IsComplex(type)) return Unsupported("no integer type is as wide as a c128");

  const ElementType wide = UnsignedType(std::max(from, to));
  const IntSpan pieces = from > to ? bitcast.shape().dimensions() : x.sizes();
  const Value shifts = Iota(wide, pieces, -1) * std::min(from, to);
  const Value bits = BitcastConvert(x, UnsignedType(from));
  if (from > to) {
    const Value spread = Broadcast(bits, pieces, Sequence(0, x.rank()));
    return BitcastConvert(Convert(spread >> shifts, UnsignedType(to)), type);
  }
  return BitcastConvert(Reduce(Convert(bits, wide) << shifts, 0, {x.rank() - 1}, Opcode::kOr),
                        type);
}

PassResult RunBitcastDtypesExpander(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kBitcastConvert}, ExpandBitcastConvert);
}

}  // namespace

PassInfo DescribeBitcastDtypesExpander() {
  return DescribePass("bitcast_dtypes_expander", "Lowers bitcast-convert between widths to shifts.",
                      RunBitcastDtypesExpander)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
