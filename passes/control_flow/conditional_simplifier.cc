// Replaces a conditional by the branch that it always takes, or by a `select` of both branches if
// they are cheap. The conditionals that stay get the rules of branch_plumbing.h.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "lib/analysis/conventions.h"
#include "passes/control_flow/branch_plumbing.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// Work up to this many elements, summed over a branch's instructions, costs about as much as
// choosing the branch.
constexpr int64_t kMaxSpeculatedElements = 4096;
// In a nest of conditionals, each level copies what the levels below have become.
constexpr int64_t kMaxSpeculatedInstructions = 256;
constexpr int64_t kMaxSelectedValues = 1024;

std::optional<int64_t> FindTakenBranch(const Instruction& conditional) {
  const int64_t count = std::ssize(conditional.callees());
  const Instruction& selector = *conditional.operand(0);
  if (selector.Is(Opcode::kConstant) && selector.literal().is_known() && !selector.is_opaque()) {
    const int64_t value = selector.literal().GetInt(0);
    if (selector.element_type() == ElementType::kPred) return value != 0 ? 0 : 1;
    return value >= 0 && value < count ? value : count - 1;
  }
  for (int64_t branch = 1; branch < count; ++branch) {
    if (conditional.callee(branch) != conditional.callee(0) ||
        conditional.operand(branch + 1) != conditional.operand(1)) {
      return std::nullopt;
    }
  }
  return 0;
}

Instruction* CallBranch(const Instruction& conditional, int64_t branch, Rewriter& b) {
  return b.Add({Opcode::kCall,
                conditional.shape(),
                {conditional.operand(branch + 1)},
                {},
                {conditional.callee(branch)}});
}

bool IsTuplePlumbing(const Instruction* instruction) {
  return instruction->Is(Opcode::kParameter) || instruction->Is(Opcode::kTuple) ||
         instruction->Is(Opcode::kGetTupleElement);
}

bool IsCheapOperation(const Instruction* instruction) {
  if (IsPinned(*instruction)) return false;
  switch (instruction->opcode()) {
    case Opcode::kBroadcast:
    case Opcode::kConcatenate:
    case Opcode::kConstant:
    case Opcode::kDynamicSlice:
    case Opcode::kIota:
    case Opcode::kPad:
    case Opcode::kReduce:
    case Opcode::kReshape:
    case Opcode::kSlice:
      return true;
    default:
      return IsElementwise(instruction->opcode()) || IsTuplePlumbing(instruction);
  }
}

// Whether a branch may run although the other is chosen.
enum class Speculation : uint8_t {
  kNever,
  kIfSmall,  // It does nothing, so it is likely there to skip the other's work.
  kAtAnySize,
};

struct BranchCost {
  Speculation speculation = Speculation::kNever;
  bool is_small = false;
};

BranchCost AssessBranch(const Computation& branch, SideEffects& effects) {
  if (branch.instruction_count() > kMaxSpeculatedInstructions ||
      (branch.call_sites().size() > 1 && !IsCheapToCopy(branch)) ||
      !std::ranges::all_of(branch.instructions(), IsCheapOperation) || effects.Has(branch)) {
    return {};
  }
  int64_t elements = 0;
  for (const Instruction* instruction : branch.instructions()) {
    elements += std::min(instruction->shape().element_count(), kMaxSpeculatedElements + 1);
  }
  const bool is_idle = std::ranges::all_of(branch.instructions(), IsTuplePlumbing);
  return {is_idle ? Speculation::kIfSmall : Speculation::kAtAnySize,
          elements <= kMaxSpeculatedElements};
}

bool HoldsOnlyStaticArrays(Shape shape) {
  if (shape.is_dynamic() || shape.node_count() > kMaxSelectedValues) return false;
  bool arrays = true;
  shape.ForEachLeaf([&](Shape leaf, const ShapeIndex&) { arrays &= leaf.is_array(); });
  return arrays;
}

bool ShouldSelect(const Instruction& conditional, SideEffects& effects) {
  if (conditional.callees().size() != 2 || conditional.sharding() ||
      !HoldsOnlyStaticArrays(conditional.shape())) {
    return false;
  }
  const BranchCost first = AssessBranch(*conditional.callee(0), effects);
  const BranchCost second = AssessBranch(*conditional.callee(1), effects);
  const Speculation both = std::min(first.speculation, second.speculation);
  if (both == Speculation::kNever) return false;
  return (first.is_small && second.is_small) ||
         (both == Speculation::kAtAnySize &&
          conditional.operand(0)->element_type() == ElementType::kPred);
}

Instruction* SelectLeaves(Instruction* predicate, Instruction* if_true, Instruction* if_false,
                          Rewriter& b) {
  const Shape shape = if_true->shape();
  if (shape.is_array()) {
    Instruction* mask =
        shape.is_scalar()
            ? predicate
            : b.Broadcast(predicate, Shape::Array(ElementType::kPred, shape.dimensions()), {});
    return b.Add({Opcode::kSelect, shape, {mask, if_true, if_false}});
  }
  std::vector<Instruction*> elements;
  for (int64_t i = 0; i < shape.tuple_size(); ++i) {
    Instruction* true_element = b.GetTupleElement(if_true, i);
    Instruction* false_element = b.GetTupleElement(if_false, i);
    elements.push_back(SelectLeaves(predicate, true_element, false_element, b));
  }
  return b.Tuple(elements);
}

// `first` and `second` are the values of the two branches.
Instruction* SelectBranchValue(Instruction* selector, Instruction* first, Instruction* second,
                               Rewriter& b) {
  if (selector->element_type() == ElementType::kPred) {
    return SelectLeaves(selector, first, second, b);
  }
  if (selector->Is(Opcode::kConvert) &&
      selector->operand(0)->element_type() == ElementType::kPred) {
    return SelectLeaves(selector->operand(0), second, first, b);
  }
  // Any index but 0 takes the last branch.
  Instruction* is_first = b.Compare(Direction::kEq, selector, b.Scalar(ElementType::kS32, 0));
  return SelectLeaves(is_first, first, second, b);
}

bool RemoveConditional(Instruction& conditional, CallGroup& group) {
  Editor& editor = group.editor();
  Rewriter& b = editor.At(conditional);
  std::vector<Instruction*> calls;
  Instruction* value = nullptr;
  if (const std::optional<int64_t> branch = FindTakenBranch(conditional)) {
    // Its side effects wait for all operands, and all users for them. Inlined ones would not.
    if (group.effects().Has(*conditional.callee(*branch))) return false;
    value = calls.emplace_back(CallBranch(conditional, *branch, b));
  } else if (ShouldSelect(conditional, group.effects()) && !editor.HasRunTimeSize(conditional)) {
    for (const int side : {0, 1}) calls.push_back(CallBranch(conditional, side, b));
    value = SelectBranchValue(conditional.operand(0), calls[0], calls[1], b);
  } else {
    return false;
  }
  if (!editor.ReplaceAsIs(conditional, value)) return false;
  for (Instruction* call : calls) {
    if (!call->is_removed()) InlineIfWorthwhile(*call, editor);
  }
  return true;
}

PassResult RunConditionalSimplifier(Module& module, const PassContext& context) {
  return ForEachCallGroup(module, context, Opcode::kConditional, [](CallGroup& conditionals) {
    conditionals.ApplyToEach(RemoveConditional);
    conditionals.ApplyToEach(ForwardCommonResults);
    conditionals.Apply(MergeEqualResults);
    conditionals.Apply(DropUnreadResults);
    conditionals.Apply(UnwrapSingleResult);
    conditionals.Apply(ShrinkBranchOperands);
  });
}

}  // namespace

PassInfo DescribeConditionalSimplifier() {
  return DescribePass("simplify-conditional",
                      "Removes decided and cheap conditionals, and what the others pass in vain.",
                      RunConditionalSimplifier)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
