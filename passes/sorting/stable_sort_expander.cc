// Makes a stable sort an ordinary one, whose comparator breaks ties by the original positions.

#include <algorithm>
#include <vector>

#include "lib/ir/walk.h"
#include "lib/rewrite/clone.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// A copy of `original` that looks at the pair of parameters number `pair`, which may be new, where
// swapping the two sides makes no difference.
Computation* TieBreakingCopy(const Computation& original, int64_t pair, ElementType type,
                             SideEffects& effects) {
  Computation* comparator = CloneComputation(original);
  Rewriter b(*comparator, effects);
  for (int64_t n = comparator->parameter_count(); n < 2 * pair + 2; ++n) {
    b.Parameter(n, Shape::Scalar(type), "position");
  }
  std::vector<Instruction*> swapped(comparator->id_bound());
  for (Instruction* i : PostOrder(*comparator)) {
    std::vector<Instruction*> operands;
    for (const Instruction* operand : i->operands()) operands.push_back(swapped[operand->id()]);
    swapped[i->id()] = i->Is(Opcode::kParameter) ? comparator->parameter(i->parameter_number() ^ 1)
                       : operands.empty()        ? i
                                                 : b.Clone(*i, operands);
  }
  const Value less = comparator->root();
  const Value first = comparator->parameter(2 * pair);
  comparator->set_root(b.Build(Select(less == swapped[comparator->root()->id()],
                                      first < comparator->parameter(2 * pair + 1), less)));
  return comparator;
}

Instruction* ExpandStableSort(Instruction& sort, Rewriter& b) {
  const int64_t dimension = sort.Get(attr::kDimensions)[0];
  const ElementType type = IndexTypeFor(sort.operand(0)->shape().dimension(dimension));
  const auto counts_positions = [&](const Instruction* x) {
    return x->Is(Opcode::kIota) && x->element_type() == type &&
           x->Get(attr::kIotaDimension) == dimension;
  };
  std::vector<Instruction*> operands(sort.operands().begin(), sort.operands().end());
  const int64_t pair = std::ranges::find_if(operands, counts_positions) - operands.begin();
  Shape shape = sort.shape();
  if (pair == sort.operand_count()) {
    operands.push_back(b.Iota(operands[0]->shape().Static().WithElementType(type), dimension));
    std::vector<Shape> shapes(shape.elements().begin(), shape.elements().end());
    if (shapes.empty()) shapes.push_back(shape);
    shapes.push_back(operands.back()->shape());
    shape = Shape::Tuple(shapes);
  }
  Instruction* sorted = b.Derive(b.Add({Opcode::kSort,
                                        shape,
                                        operands,
                                        sort.attributes().Without(attr::kIsStable),
                                        {TieBreakingCopy(*sort.callee(), pair, type, b.effects())}},
                                       sort.name()),
                                 sort);
  if (shape == sort.shape()) return sorted;
  Values results = Unpack(sorted);
  results.pop_back();
  return b.Build(PackLike(sort.shape(), results));
}

PassResult RunStableSortExpander(Module& module, const PassContext& context) {
  const auto is_stable = [](const Instruction& sort) { return sort.Get(attr::kIsStable); };
  return Expander{.matches = is_stable, .expand = ExpandStableSort, .opcodes = {Opcode::kSort}}.Run(
      module, context);
}

}  // namespace

PassInfo DescribeStableSortExpander() {
  return DescribePass("stable-sort-expander",
                      "Lowers stable sorts to ones that break ties by position.",
                      RunStableSortExpander)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
