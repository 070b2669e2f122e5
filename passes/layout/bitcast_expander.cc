// Lowers bitcast to what it means: the operand in the order of its memory, with other sizes, read
// back through the result's layout.

#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

Dimensions SlowestFirst(const Shape& array) {
  const auto& order = array.layout().minor_to_major;
  return {order.rbegin(), order.rend()};
}

Value ExpandBitcast(const Instruction& bitcast) {
  const Shape& from = bitcast.operand(0)->shape();
  const Shape& to = bitcast.shape();
  if (!from.is_array() || !to.is_array() || from.element_count() != to.element_count() ||
      BitWidth(from.element_type()) != BitWidth(to.element_type())) {
    return Unsupported("it changes the width or the number of its elements");
  }
  if (!from.layout().tiles.empty() || !to.layout().tiles.empty()) {
    return Unsupported("its layouts have tiles");
  }
  const Dimensions order = SlowestFirst(to);
  const Value stored =
      Reshape(Transpose(bitcast.operand(0), SlowestFirst(from)), Pick(to.dimensions(), order));
  return Transpose(BitcastConvert(stored, to.element_type()), InversePermutation(order));
}

PassResult RunBitcastExpander(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kBitcast}, ExpandBitcast);
}

}  // namespace

PassInfo DescribeBitcastExpander() {
  return DescribePass("bitcast-expander", "Lowers bitcast to transposes and a reshape.",
                      RunBitcastExpander)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
