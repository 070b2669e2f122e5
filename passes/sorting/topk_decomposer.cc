// Lowers topk, and the custom call TopK, to a stable sort and slices.

#include <algorithm>

#include "lib/eval/custom_calls.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

bool OnlyValuesAreRead(const Instruction& top) {
  const auto reads_values = [](const Instruction* user) {
    return user->Is(Opcode::kGetTupleElement) && user->Get(attr::kIndex) == 0;
  };
  return !top.is_root() && std::ranges::all_of(top.users(), reads_values);
}

Value GoesFirst(const Instruction& top, Value a, Value b) {
  if (!top.callees().empty()) return Combiner(top.callee())(a, b);
  const bool largest = !top.Is(Opcode::kTopK) || top.Get(attr::kLargest);
  return Compare(largest ? Direction::kGt : Direction::kLt, a, b,
                 IsFloat(a.type()) ? ComparisonType::kTotalOrder : ComparisonType::kDefault);
}

Value DecomposeTopK(const Instruction& top) {
  if (top.Is(Opcode::kCustomCall)) {
    if (top.Get(attr::kCustomCallTarget) != "TopK") return {};
    if (!IsKnownCustomCall(top)) return Unsupported("its shapes are not those of a TopK");
  }
  const Value x = top.operand(0);
  const Shape indices = top.shape().element(1);
  const auto best = [&](Value sorted) {
    return SliceIn(sorted, -1, {0, indices.dimensions().back()});
  };
  const Value both = Tuple({x, Iota(ElementType::kS32, x.sizes(), -1)});
  if (!top.callees().empty() && top.callee()->parameter_count() == 4) {
    return EachOf(Sort(both, -1, top.callee()), best);
  }
  if (OnlyValuesAreRead(top)) {
    const Value sorted = Sort(x, -1, [&](Value a, Value b) { return GoesFirst(top, a, b); });
    return Tuple({best(sorted), Splat(indices, 0)});
  }
  return EachOf(Sort(both, -1, [&](Value a, Value b) { return GoesFirst(top, a[0], b[0]); }), best);
}

PassResult RunTopKDecomposer(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kTopK, Opcode::kCustomCall}, DecomposeTopK);
}

}  // namespace

PassInfo DescribeTopKDecomposer() {
  return DescribePass("topk-decomposer", "Lowers topk to a stable sort and slices.",
                      RunTopKDecomposer)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
