// Once layouts are fixed, makes a reduce read one layout and keep it, with copies around it.

#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

Value InOrder(Value x, const Dimensions& minor_to_major) {
  Layout layout = x.shape().layout();
  if (layout.minor_to_major == minor_to_major) return x;
  layout.minor_to_major = minor_to_major;
  return Apply(Opcode::kCopy, {x}, {}, x.shape().WithLayout(layout));
}

Value DecomposeReduce(const Instruction& reduce) {
  Values operands = OperandsOf(reduce);
  const Dimensions order = operands[0].shape().layout().minor_to_major;
  bool copies = false;
  for (size_t i = 1; i < operands.size() / 2; ++i) {
    operands[i] = InOrder(operands[i], order);
    copies |= operands[i].instruction() == nullptr;
  }
  const Dimensions kept = OtherDimensions(operands[0].rank(), reduce.Get(attr::kDimensions));
  Dimensions kept_order;
  for (const int64_t d : order) {
    if (Contains(kept, d)) kept_order.push_back(PositionOf(kept, d));
  }
  const Shape natural = reduce.shape().MapArrays([&](const Shape& array) {
    Layout layout = array.layout();
    layout.minor_to_major = kept_order;
    layout.memory_space = operands[0].shape().layout().memory_space;
    return array.WithLayout(layout);
  });
  const Value reduced = ApplyLike(reduce, operands, natural);
  if (natural == reduce.shape()) return copies ? reduced : Value();
  Values results = Unpack(reduced);
  for (size_t i = 0; i < results.size(); ++i) {
    results[i] = Apply(Opcode::kCopy, {results[i]}, {},
                       natural.is_tuple() ? reduce.shape().element(i) : reduce.shape());
  }
  return PackLike(natural, results);
}

PassResult RunReduceDecomposer(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kReduce}, DecomposeReduce);
}

}  // namespace

PassInfo DescribeReduceDecomposer() {
  return DescribePass("reduce-decomposer",
                      "Makes reductions keep their layout, with copies around them.",
                      RunReduceDecomposer)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
