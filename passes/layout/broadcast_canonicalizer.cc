// Splits a broadcast that also reorders dimensions into a transpose and one that does not.

#include <algorithm>

#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

Value CanonicalizeBroadcast(const Instruction& broadcast) {
  const IntList& places = broadcast.Get(attr::kDimensions);
  if (Ascends(places)) return {};
  Dimensions order = Sequence(0, std::ssize(places));
  std::ranges::stable_sort(order, {}, [&](int64_t d) { return places[d]; });
  const Value x = broadcast.operand(0);
  const Shape transposed = Shape::Array(x.type(), Pick(x.sizes(), order), 0, x.shape().layout());
  return Apply(Opcode::kBroadcast,
               {Apply(Opcode::kTranspose, {x}, WithDimensions(order), transposed)},
               WithDimensions(Pick(places, order)), broadcast.shape());
}

PassResult RunBroadcastCanonicalizer(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kBroadcast}, CanonicalizeBroadcast);
}

}  // namespace

PassInfo DescribeBroadcastCanonicalizer() {
  return DescribePass("broadcast_canonicalizer",
                      "Moves the reordering out of broadcasts, into transposes.",
                      RunBroadcastCanonicalizer)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
