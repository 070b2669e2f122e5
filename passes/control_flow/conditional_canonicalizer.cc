// Makes each operand and result of a conditional a tuple, by wrapping those that are not.

#include <algorithm>
#include <vector>

#include "lib/rewrite/clone.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

bool HasTupleShape(const Instruction* x) { return x->shape().is_tuple(); }

Computation* BranchOfTuples(Computation* branch, SideEffects& effects) {
  if (HasTupleShape(branch->root()) && HasTupleShape(branch->parameter(0))) return branch;
  Computation* copy = CloneComputation(*branch);
  Rewriter b(*copy, effects);
  if (Instruction* old = copy->parameter(0); !HasTupleShape(old)) {
    b.BuildFor(old);
    Instruction* read =
        b.GetTupleElement(b.Parameter(0, Shape::Tuple({old->shape()}), old->name()), 0);
    read->set_sharding(old->sharding());
    b.Substitute(old, read);
  }
  if (Instruction* root = copy->root(); !HasTupleShape(root)) {
    b.BuildFor(root);
    copy->set_root(b.Tuple({root}));
  }
  return copy;
}

Instruction* WrapInTuples(Instruction& conditional, Rewriter& b) {
  std::vector<Instruction*> operands = {conditional.operand(0)};
  for (Instruction* x : conditional.operands().subspan(1))
    operands.push_back(HasTupleShape(x) ? x : b.Tuple({x}));
  std::vector<Computation*> branches;
  for (Computation* branch : conditional.callees())
    branches.push_back(BranchOfTuples(branch, b.effects()));
  const Shape shape =
      HasTupleShape(&conditional) ? conditional.shape() : Shape::Tuple({conditional.shape()});
  Instruction* wrapped =
      b.Derive(b.Add({Opcode::kConditional, shape, operands, {}, branches}), conditional);
  return HasTupleShape(&conditional) ? wrapped : b.GetTupleElement(wrapped, 0);
}

PassResult RunConditionalCanonicalizer(Module& module, const PassContext& context) {
  const auto has_array = [](const Instruction& conditional) {
    return !HasTupleShape(&conditional) ||
           !std::ranges::all_of(conditional.operands().subspan(1), HasTupleShape);
  };
  return Expander{.matches = has_array, .expand = WrapInTuples, .opcodes = {Opcode::kConditional}}
      .Run(module, context);
}

}  // namespace

PassInfo DescribeConditionalCanonicalizer() {
  return DescribePass("conditional-canonicalizer",
                      "Makes the operands and results of conditionals tuples.",
                      RunConditionalCanonicalizer)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
