// Rules for tuples, barriers, and operations whose computation is trivial.

#include <algorithm>
#include <vector>

#include "lib/analysis/conventions.h"
#include "passes/simplify/algsimp/rule.h"

namespace hlo::algsimp {
namespace {

// A tuple of any width is looked into, since only one operand is read.
Value ForwardTupleElement(Instruction& root) {
  const Instruction& tuple = *root.operand(0);
  if (!tuple.Is(kTuple) || tuple.has_control_edges() || tuple.is_opaque() || IsPinned(tuple))
    return {};
  Instruction* element = tuple.operand(root.Get(attr::kIndex));
  return element->shape().is_dynamic() ? nullptr : element;
}

// Looks into small callees only, such as reducers, so that it takes constant time.
bool MayHaveEffect(const Instruction& x) {
  constexpr int64_t kSmall = 16;
  const auto is_suspect = [](const Instruction* i) {
    return i->HasOwnSideEffect() || !i->callees().empty();
  };
  return x.HasOwnSideEffect() || std::ranges::any_of(x.callees(), [&](const Computation* callee) {
           return callee->instruction_count() > kSmall ||
                  std::ranges::any_of(callee->instructions(), is_suspect);
         });
}

// Which elements of `barrier` have to stay: those that are read from it, and those whose
// computation it orders for the sake of another user or of a side effect. Empty if all may be read.
std::vector<bool> NeededElements(const Instruction& barrier) {
  const Instruction& tuple = *barrier.operand(0);
  std::vector<bool> needed(tuple.operand_count());
  for (const Instruction* user : barrier.users()) {
    if (!user->Is(kGetTupleElement) || !IsPlain(*user)) return {};
    needed[user->Get(attr::kIndex)] = true;
  }
  for (int64_t i = 0; i < tuple.operand_count(); ++i) {
    const Instruction& element = *tuple.operand(i);
    needed[i] =
        needed[i] || !element.shape().is_array() || !IsSingleUse(element) || MayHaveEffect(element);
  }
  return needed;
}

// The result is a tuple of the old shape, which goes once its readers have been forwarded.
Value TrimBarrier(Instruction& root) {
  const Instruction& tuple = *root.operand(0);
  if (!tuple.Is(kTuple) || !IsSingleUse(tuple) || !IsPlain(tuple) || root.is_root()) return {};
  if (root.sharding() || tuple.sharding()) return {};
  const std::vector<bool> needed = NeededElements(root);
  Values kept;
  for (size_t i = 0; i < needed.size(); ++i) {
    if (needed[i]) kept.emplace_back(tuple.operand(i));
  }
  if (kept.size() == needed.size()) return {};
  const Value inner = Tuple(kept);
  const Value barrier = Apply(kOptimizationBarrier, {inner}, {}, inner.shape());
  Values elements = OperandsOf(tuple);
  int64_t index = 0;
  for (size_t i = 0; i < needed.size(); ++i) {
    if (needed[i]) elements[i] = barrier[index++];
  }
  return Apply(kTuple, elements, {}, root.shape());
}

Value DropIdleSort(Instruction& root) {
  if (root.operand_count() != 1 || !root.shape().is_array()) return {};
  Instruction* x = root.operand(0);
  return x->shape().dimension(root.Get(attr::kDimensions)[0]) == 1 || IsUniform(*x) ? x : nullptr;
}

Value InlineTrivialMap(Instruction& root) {
  Instruction* body = root.callee()->root();
  const auto argument_for = [&root](const Instruction& x) -> Instruction* {
    Instruction* argument = x.Is(kParameter) ? root.operand(x.parameter_number()) : nullptr;
    return argument != nullptr && argument->element_type() == x.element_type() ? argument : nullptr;
  };
  if (body->Is(kParameter)) return argument_for(*body);
  if (const Literal* c = SplatOf(*body))
    return Broadcast(Constant(*c), root.shape().dimensions(), {});
  if (!IsElementwise(body->opcode()) || !IsPlain(*body)) return {};
  Values operands;
  for (const Instruction* operand : body->operands()) {
    operands.emplace_back(argument_for(*operand));
    if (operands.back().is_null()) return {};
  }
  return ApplyLike(*body, operands, Shape::Array(body->element_type(), root.shape().dimensions()));
}

// clang-format off
constexpr Rule kTupleRules[] = {
    {"tuple-element", kExact, "get-tuple-element(tuple(a, b, ...), 0) -> a",
     {kGetTupleElement}, {kTuple}, kAnyType, ForwardTupleElement},
    {"trim-barrier", kExact, "opt-barrier(tuple(a, b)) -> opt-barrier(tuple(a)), if nothing else needs b",
     {kOptimizationBarrier}, {kTuple}, kAnyType, TrimBarrier, kAnySize},
    {"sort-idle", kExact, "sort(x) -> x, along a dimension of size 1 or if all elements are equal",
     {kSort}, kAnyOperands, kAnyType, DropIdleSort},
    {"map-trivial", kExact, "map(a, b, f) -> f(a, b), if f is one operation",
     {kMap}, kAnyOperands, kAnyType, InlineTrivialMap},
};
// clang-format on

}  // namespace

RuleList TupleRules() { return kTupleRules; }

}  // namespace hlo::algsimp
