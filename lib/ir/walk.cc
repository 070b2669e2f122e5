#include "lib/ir/walk.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"

namespace hlo {
namespace {

// Depth-first search over instructions. `Input(instruction, i)` gives the i-th one to enter from an
// instruction with control edges.
template <Instruction* (*Input)(const Instruction&, size_t)>
class InstructionSearch {
 public:
  explicit InstructionSearch(const Computation& computation)
      : progress_(computation.id_bound()), order_(computation.id_bound()) {}

  // An instruction is on the stack or in the order but never in both, so they share one array: the
  // stack grows down from its end.
  void Visit(Instruction* start) {
    uint32_t* const progress = progress_.data();
    if (progress[start->id()] != 0) return;
    progress[start->id()] = 1;
    Instruction** const bottom = order_.data() + order_.size();
    Instruction** stack = bottom;
    Instruction** done = order_.data() + count_;
    Instruction* current = start;
    for (uint32_t next = 0;;) {
      if (Instruction* input = NextInput(*current, progress, next)) {
        progress[current->id()] = next + 1;
        progress[input->id()] = 1;
        *--stack = std::exchange(current, input);
        next = 0;
      } else {
        *done++ = current;
        if (stack == bottom) break;
        current = *stack++;
        next = progress[current->id()];
      }
    }
    count_ = done - order_.data();
  }

  std::vector<Instruction*> Take() {
    order_.resize(count_);
    return std::move(order_);
  }

 private:
  // Advances `i` to the first input that has not been entered. Null if there is none.
  [[gnu::always_inline]] static Instruction* NextInput(const Instruction& instruction,
                                                       const uint32_t* progress, uint32_t& i) {
    if (instruction.has_control_edges()) [[unlikely]] {
      for (; Instruction* input = Input(instruction, i); ++i) {
        if (progress[input->id()] == 0) return input;
      }
      return nullptr;
    }
    for (const InstructionSpan operands = instruction.operands(); i < operands.size(); ++i) {
      if (progress[operands[i]->id()] == 0) return operands[i];
    }
    return nullptr;
  }

  // By id: how many of its inputs have been looked at, which is never 0 once it is entered.
  absl::InlinedVector<uint32_t, 32> progress_;
  std::vector<Instruction*> order_;
  size_t count_ = 0;
};

Instruction* ControlThenOperands(const Instruction& instruction, size_t i) {
  const InstructionSpan control = instruction.control_predecessors();
  if (i < control.size()) return control[control.size() - 1 - i];
  i -= control.size();
  return i < instruction.operands().size() ? instruction.operand(i) : nullptr;
}

Instruction* OperandsThenControl(const Instruction& instruction, size_t i) {
  if (i < instruction.operands().size()) return instruction.operand(i);
  i -= instruction.operands().size();
  const InstructionSpan control = instruction.control_predecessors();
  return i < control.size() ? control[i] : nullptr;
}

// Depth-first search over the call graph. `Enter` returns true the first time it sees a
// computation.
template <typename Enter>
class CallSearch {
 public:
  enum class Repeats { kCountFirst, kCountLast };

  explicit CallSearch(Enter enter) : enter_(enter) {}

  void Visit(Computation* start, Repeats repeats = Repeats::kCountFirst) {
    stack_.push_back({start, false});
    while (!stack_.empty()) {
      const auto [computation, is_leaving] = stack_.back();
      stack_.pop_back();
      if (is_leaving) {
        order_.push_back(computation);
      } else if (enter_(computation)) {
        stack_.push_back({computation, true});
        PushCallees(*computation, repeats);
      }
    }
  }

  std::vector<Computation*> Take() { return std::move(order_); }

 private:
  void PushCallees(const Computation& computation, Repeats repeats) {
    const size_t bottom = stack_.size();
    for (const Instruction* instruction : computation.CallingInstructions()) {
      const ComputationSpan callees = instruction->callees();
      if (callees.size() > 2 && repeats == Repeats::kCountLast) {
        absl::flat_hash_set<Computation*> later;
        const size_t first = stack_.size();
        for (auto callee = callees.rbegin(); callee != callees.rend(); ++callee) {
          if (later.insert(*callee).second) stack_.push_back({*callee, false});
        }
        std::reverse(stack_.begin() + first, stack_.end());
      } else {
        for (Computation* callee : callees) stack_.push_back({callee, false});
      }
    }
    std::reverse(stack_.begin() + bottom, stack_.end());
  }

  Enter enter_;
  std::vector<std::pair<Computation*, bool>> stack_;
  std::vector<Computation*> order_;
};

auto SearchWholeModule(const Module& module) {
  return CallSearch([entered = std::vector<char>(module.id_bound())](Computation* c) mutable {
    return c->is_in_module() && std::exchange(entered[c->id()], 1) == 0;
  });
}

}  // namespace

std::vector<Instruction*> PostOrder(const Computation& computation) {
  InstructionSearch<ControlThenOperands> search(computation);
  for (Instruction* instruction : computation.instructions()) {
    if (instruction->user_count() == 0) search.Visit(instruction);
  }
  return search.Take();
}

std::vector<Instruction*> WalkOrder(const Computation& computation) {
  InstructionSearch<OperandsThenControl> search(computation);
  for (Instruction* instruction : computation.instructions()) {
    if (instruction->is_dead() && instruction->control_successors().empty()) {
      search.Visit(instruction);
    }
  }
  search.Visit(computation.root());
  return search.Take();
}

std::vector<Instruction*> ExecutionOrder(const Computation& computation) {
  const InstructionSpan schedule = computation.schedule();
  if (!computation.is_scheduled() || schedule.empty()) return PostOrder(computation);
  return {schedule.begin(), schedule.end()};
}

std::vector<Computation*> CalleesFirstOrder(const Module& module) {
  // Looking at call sites is much cheaper than looking at all instructions, and mostly enough.
  const auto precedes_callers = [](const Computation* computation) {
    const absl::Span<const CallSite> sites = computation->call_sites();
    return std::all_of(sites.begin(), sites.end(), [&](CallSite site) {
      return site.instruction->parent()->id() > computation->id();
    });
  };
  const LiveRange<Computation> all = module.computations();
  if (std::all_of(all.begin(), all.end(), precedes_callers)) return all.ToVector();

  auto search = SearchWholeModule(module);
  for (Computation* computation : all) search.Visit(computation);
  return search.Take();
}

std::vector<Computation*> CallGraphOrder(const Module& module) {
  auto search = SearchWholeModule(module);
  for (Computation* computation : module.computations()) {
    if (computation->call_sites().empty()) search.Visit(computation);
  }
  return search.Take();
}

std::vector<Computation*> PrintOrder(const Module& module) {
  auto search = SearchWholeModule(module);
  for (Computation* computation : module.computations()) {
    if (computation->call_sites().empty()) {
      search.Visit(computation, decltype(search)::Repeats::kCountLast);
    }
  }
  // A computation that is only called from one that never joined the module.
  for (Computation* computation : module.computations()) search.Visit(computation);
  return search.Take();
}

std::vector<Computation*> ReachableComputations(Computation* start) {
  CallSearch search([entered = absl::flat_hash_set<Computation*>()](Computation* c) mutable {
    return entered.insert(c).second;
  });
  search.Visit(start);
  return search.Take();
}

}  // namespace hlo
