// Lowers select-and-scatter to a reduce-window that finds the places, and a scatter to them.

#include "lib/analysis/reducers.h"
#include "lib/build/indexing.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// For each window, the coordinates of the element that it selects. Padding has -1, and loses to any
// element; a scatter to there does nothing.
Values SelectedCoordinates(Value x, const Window& window, const Combiner& select) {
  Values arrays = {x};
  Values none = {Scalar(x.type(), 0)};
  const ElementType type = IndexTypeFor(Largest(x.sizes()));
  for (int64_t d = 0; d < x.rank(); ++d) {
    arrays.push_back(Iota(type, x.sizes(), d));
    none.push_back(Scalar(type, -1));
  }
  Values selected = Unpack(ReduceWindow(Tuple(arrays), Tuple(none), window, [&](Value a, Value b) {
    const Value stays = (b[1] < 0) | ((a[1] >= 0) & select(a[0], b[0]));
    Values winner;
    for (int64_t i = 0; i <= x.rank(); ++i) winner.push_back(Select(stays, a[i], b[i]));
    return Tuple(winner);
  }));
  if (selected.size() > 1) selected.erase(selected.begin());
  return selected;
}

Value ExpandSelectAndScatter(const Instruction& instruction) {
  const Value x = instruction.operand(0);
  const Value source = instruction.operand(1);
  const Value initial = Splat(x.shape(), instruction.operand(2));
  // The source is the first argument here, but the second in a scatter.
  Combiner add = instruction.callee(1);
  if (!ReducerOpcode(*instruction.callee(1))) add = [add](Value a, Value b) { return add(b, a); };
  if (x.rank() == 0) return add(initial, source);
  if (x.shape().element_count() == 0) return initial;
  return ScatterElements(
      initial, SelectedCoordinates(x, instruction.Get(attr::kWindow), instruction.callee(0)),
      source, add);
}

PassResult RunSelectAndScatterExpander(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kSelectAndScatter}, ExpandSelectAndScatter);
}

}  // namespace

PassInfo DescribeSelectAndScatterExpander() {
  return DescribePass("select_and_scatter_expander",
                      "Lowers select-and-scatter to reduce-window and scatter.",
                      RunSelectAndScatterExpander)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
