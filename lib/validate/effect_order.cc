#include "lib/validate/effect_order.h"

#include <utility>

#include "lib/ir/side_effects.h"
#include "lib/ir/walk.h"
#include "lib/validate/collectives.h"
#include "lib/validate/stand_ins.h"
#include "lib/validate/unfolding.h"

namespace hlo::validate {
namespace {

using EffectSet = uint32_t;  // An index into EffectOrder::sets; 0 is the empty set.

// The effects that come before a value.
struct Flow {
  const Flow& element(size_t i) const { return elements.empty() ? *this : elements[i]; }

  EffectSet all = 0;
  std::vector<Flow> elements = {};  // Of a tuple, if they are known one by one.
};

// Whether the result waits for all operands, whatever a pass makes of it.
bool NeedsItsOperands(const Instruction& instruction) {
  if (IsElementwise(instruction.opcode())) {
    return instruction.operand_count() == 1 && !instruction.Is(Opcode::kImag) &&
           instruction.element_type() == instruction.operand(0)->element_type();
  }
  return NeedsStandIn(instruction) || IsAsync(instruction.opcode()) ||
         EndsCollective(instruction.opcode()) || instruction.Is(Opcode::kAfterAll) ||
         instruction.Is(Opcode::kAddDependency);
}

class EffectWalker {
 public:
  explicit EffectWalker(Orderings orderings) : promised_(orderings == Orderings::kPromised) {
    order_.sets.emplace_back();
  }

  absl::StatusOr<EffectOrder> Run(const Computation& entry) {
    if (side_effects_.Has(entry)) Walk(entry, {}, {});
    if (limit_.exceeded()) return Error(UnfoldingLimit::kExcuse);
    return std::move(order_);
  }

 private:
  struct Scope {
    EffectSet waits_for = 0;
    bool is_certain = true;
  };

  EffectSet Intern(const std::bitset<kMostOrderedEffects>& set, EffectSet a, EffectSet b) {
    if (set == order_.sets[a]) return a;
    if (set == order_.sets[b]) return b;
    if (!limit_.Spend(sizeof(set) / 32)) return 0;
    order_.sets.push_back(set);
    return order_.sets.size() - 1;
  }

  EffectSet Union(EffectSet a, EffectSet b) {
    if (a == 0 || b == 0 || a == b) return std::max(a, b);
    return Intern(order_.sets[a] | order_.sets[b], a, b);
  }

  // The effects that have been found since there were `first`.
  EffectSet FoundSince(size_t first) {
    std::bitset<kMostOrderedEffects> set;
    if (order_.effects.size() == first || order_.effects.size() > set.size()) return 0;
    for (size_t i = first; i < order_.effects.size(); ++i) set.set(i);
    return Intern(set, 0, 0);
  }

  Flow After(Flow flow, EffectSet set) {
    if (set == 0) return flow;
    flow.all = Union(flow.all, set);
    for (Flow& element : flow.elements) element = After(std::move(element), set);
    return flow;
  }

  // For a value that is either `a` or `b`: what both wait for, and what one waits for of `inner`.
  Flow Either(const Flow& a, const Flow& b, EffectSet inner) {
    Flow flow;
    for (size_t i = 0; i < std::max(a.elements.size(), b.elements.size()); ++i) {
      flow.elements.push_back(Either(a.element(i), b.element(i), inner));
      flow.all = Union(flow.all, flow.elements.back().all);
    }
    if (!flow.elements.empty()) return flow;
    const auto& sets = order_.sets;
    return {Intern((sets[a.all] & sets[b.all]) | ((sets[a.all] | sets[b.all]) & sets[inner]), a.all,
                   b.all)};
  }

  // Missing arguments wait for nothing.
  Flow Walk(const Computation& computation, absl::Span<const Flow> arguments, Scope scope) {
    EffectSet incoming = scope.waits_for;
    for (const Flow& argument : arguments) incoming |= argument.all;
    if ((!promised_ || incoming == 0) && !side_effects_.Has(computation)) return {};
    const UnfoldingLimit::Level level(limit_, computation);
    if (limit_.exceeded()) return {};

    std::vector<Flow> flows(computation.id_bound());
    std::vector<EffectSet> finished(computation.id_bound());
    for (const Instruction* instruction : PostOrder(computation)) {
      EffectSet control = 0;
      for (const Instruction* predecessor : instruction->control_predecessors()) {
        control = Union(control, finished[predecessor->id()]);
      }
      const size_t first = order_.effects.size();
      Flow& flow = flows[instruction->id()];
      if (instruction->Is(Opcode::kParameter)) {
        const size_t number = instruction->parameter_number();
        flow = After(number < arguments.size() ? arguments[number] : Flow(), control);
      } else {
        flow = promised_ ? Promised(*instruction, flows, control, scope)
                         : Present(*instruction, flows, control, scope);
      }
      finished[instruction->id()] = Union(Union(flow.all, control), FoundSince(first));
      if (instruction->shape().is_array() && instruction->shape().element_count() == 0) {
        if (promised_) flow = {};
      }
    }
    return std::move(flows[computation.root()->id()]);
  }

  EffectSet OperandsOf(const Instruction& instruction, const std::vector<Flow>& flows) {
    EffectSet set = 0;
    for (const Instruction* operand : instruction.operands()) {
      set = Union(set, flows[operand->id()].all);
    }
    return set;
  }

  // Records the instruction's own effect and those of its callees, all after `scope.waits_for`.
  Flow Happen(const Instruction& instruction, Scope scope) {
    const size_t first = order_.effects.size();
    if (IsEffect(instruction)) {
      // A combined collective is one effect for each that went into it.
      const int64_t count = instruction.Is(Opcode::kAllToAll) ? 1 : Exchange::CountIn(instruction);
      order_.effects.insert(order_.effects.end(), std::max<int64_t>(1, count),
                            {&instruction, scope.is_certain, scope.waits_for});
    }
    scope.is_certain &= IsPlainCall(instruction) || instruction.Is(Opcode::kAsyncStart);
    for (const Computation* callee : instruction.callees()) Walk(*callee, {}, scope);
    return {Union(scope.waits_for, FoundSince(first))};
  }

  Flow Present(const Instruction& instruction, const std::vector<Flow>& flows, EffectSet control,
               Scope scope) {
    scope.waits_for = Union(Union(scope.waits_for, control), OperandsOf(instruction, flows));
    return Happen(instruction, scope);
  }

  Flow Promised(const Instruction& instruction, const std::vector<Flow>& flows, EffectSet control,
                Scope scope) {
    const auto operand = [&](int64_t i) -> const Flow& {
      return flows[instruction.operand(i)->id()];
    };
    scope.waits_for = Union(scope.waits_for, control);
    if (instruction.is_opaque()) return Present(instruction, flows, control, scope);
    if (instruction.Is(Opcode::kGetTupleElement)) {
      return After(operand(0).element(instruction.Get(attr::kIndex)), control);
    }
    if (PassesOperandOn(instruction)) return After(operand(0), control);
    if (instruction.Is(Opcode::kAsyncStart)) {
      Happen(instruction, scope);
      return {scope.waits_for};
    }
    if (NeedsItsOperands(instruction)) return Present(instruction, flows, control, scope);

    Flow operands = {OperandsOf(instruction, flows)};
    for (int64_t i = 0; i < instruction.operand_count(); ++i) {
      operands.elements.push_back(operand(i));
    }
    if (instruction.Is(Opcode::kTuple)) return After(std::move(operands), control);
    if (IsPlainCall(instruction)) return Walk(*instruction.callee(), operands.elements, scope);
    scope.is_certain = false;
    if (instruction.Is(Opcode::kWhile)) return Loop(instruction, operand(0), scope);
    if (instruction.Is(Opcode::kConditional)) return Branch(instruction, operands.elements, scope);
    Happen(instruction, scope);
    return {control};
  }

  Flow Loop(const Instruction& loop, const Flow& initial, Scope scope) {
    const size_t first = order_.effects.size();
    // A loop starts only once all of its state is there.
    scope.waits_for = Union(scope.waits_for, initial.all);
    const Flow next = Walk(*loop.while_body(), {&initial, 1}, scope);
    Walk(*loop.while_condition(), {&initial, 1}, scope);
    return Either(initial, next, FoundSince(first));
  }

  Flow Branch(const Instruction& conditional, absl::Span<const Flow> operands, Scope scope) {
    const size_t first = order_.effects.size();
    Flow flow = Walk(*conditional.callee(0), operands.subspan(1, 1), scope);
    for (size_t i = 1; i < conditional.callees().size(); ++i) {
      const Flow other = Walk(*conditional.callee(i), operands.subspan(i + 1, 1), scope);
      flow = Either(flow, other, FoundSince(first));
    }
    return flow;
  }

  bool promised_;
  SideEffects side_effects_;
  UnfoldingLimit limit_;
  EffectOrder order_;
};

}  // namespace

absl::StatusOr<EffectOrder> FindEffectOrder(const Module& module, Orderings orderings) {
  return EffectWalker(orderings).Run(*module.entry());
}

}  // namespace hlo::validate
