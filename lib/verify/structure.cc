// Checks that the graphs hold together. Text cannot express most of these faults; a pass or a
// program that builds IR can.

#include <algorithm>
#include <string_view>
#include <vector>

#include "lib/ir/walk.h"
#include "lib/verify/checks.h"

namespace hlo {
namespace {

bool IsLiveIn(const Instruction* instruction, const Computation& computation) {
  return !instruction->is_removed() && instruction->parent() == &computation;
}

void CheckNeighbours(const Instruction& instruction, std::string_view role,
                     InstructionSpan neighbours, Faults& faults) {
  for (const Instruction* neighbour : neighbours) {
    if (IsLiveIn(neighbour, *instruction.parent())) continue;
    return faults.Add(instruction, "has the {} {}, which {}", role, Cited{neighbour},
                      neighbour->is_removed() ? "was removed" : "is in another computation");
  }
}

void CheckLinks(const Instruction& instruction, Faults& faults) {
  if (!instruction.shape()) return faults.Add(instruction, "has no shape");
  CheckNeighbours(instruction, "operand", instruction.operands(), faults);
  CheckNeighbours(instruction, "user", instruction.users(), faults);
  CheckNeighbours(instruction, "control predecessor", instruction.control_predecessors(), faults);
  CheckNeighbours(instruction, "control successor", instruction.control_successors(), faults);
  for (const Computation* callee : instruction.callees()) {
    if (!callee->is_in_module() || &callee->module() != &instruction.module()) {
      return faults.Add(instruction, "calls {}, which is not in the module", callee);
    }
  }
  if (instruction.Is(Opcode::kParameter)) {
    const int64_t number = instruction.parameter_number();
    const InstructionSpan parameters = instruction.parent()->parameters();
    if (number >= std::ssize(parameters) || parameters[number] != &instruction) {
      faults.Add(instruction, "has lost the number {} to another parameter", number);
    }
  } else if (instruction.Is(Opcode::kConstant)) {
    const Literal* literal = instruction.operation().literal;
    if (literal == nullptr) return faults.Add(instruction, "has no value");
    if (!Compatible(literal->shape(), instruction.shape())) {
      faults.Add(instruction, "has the shape {}, but a value of {}", instruction.shape(),
                 literal->shape());
    }
  }
}

// Compares each list of users, by its length and the sum of its ids, with what the operands say.
void CheckUseLists(const Computation& computation, Faults& faults) {
  struct Uses {
    const Instruction* last_user = nullptr;
    uint32_t count = 0;
    uint32_t id_sum = 0;
  };
  std::vector<Uses> uses(computation.id_bound());
  for (const Instruction* user : computation.instructions()) {
    for (const Instruction* operand : user->operands()) {
      Uses& entry = uses[operand->id()];
      if (entry.last_user != user) entry = {user, entry.count + 1, entry.id_sum + user->id()};
    }
  }
  for (const Instruction* value : computation.instructions()) {
    Uses& entry = uses[value->id()];
    for (const Instruction* user : value->users()) entry.id_sum -= user->id();
    if (entry.count != value->user_count() || entry.id_sum != 0) {
      faults.Add(*value, "has a list of users that disagrees with their operands");
    }
  }
}

// The first thing that keeps `order` from being one in which the computation can run.
struct OrderFault {
  const Instruction* instruction = nullptr;  // Null if there is nothing.
  const Instruction* late_input = nullptr;   // Null if `instruction` is not there exactly once.
};

OrderFault FindOrderFault(const Computation& computation, InstructionSpan order) {
  std::vector<bool> done(computation.id_bound());
  for (const Instruction* instruction : order) {
    if (done[instruction->id()]) return {instruction};
    for (const InstructionSpan inputs :
         {instruction->operands(), instruction->control_predecessors()}) {
      for (const Instruction* input : inputs) {
        if (!done[input->id()]) return {instruction, input};
      }
    }
    done[instruction->id()] = true;
  }
  for (const Instruction* instruction : computation.instructions()) {
    if (!done[instruction->id()]) return {instruction};
  }
  return {};
}

void CheckOrder(const Computation& computation, Faults& faults) {
  const OrderFault cycle = FindOrderFault(computation, PostOrder(computation));
  if (cycle.late_input != nullptr) {
    return faults.Add(*cycle.instruction, "is in a cycle with {}", Cited{cycle.late_input});
  }
  if (cycle.instruction != nullptr) return faults.Add(*cycle.instruction, "leads into a cycle");
  if (!computation.is_scheduled()) return;

  for (const Instruction* scheduled : computation.schedule()) {
    if (IsLiveIn(scheduled, computation)) continue;
    return faults.Add(*scheduled, "is in the schedule of {}, but not in that computation",
                      &computation);
  }
  const OrderFault fault = FindOrderFault(computation, computation.schedule());
  if (fault.late_input != nullptr) {
    faults.Add(*fault.instruction, "needs {} to come before it in the schedule",
               Cited{fault.late_input});
  } else if (fault.instruction != nullptr) {
    faults.Add(*fault.instruction, "is not in the schedule exactly once");
  }
}

void CheckRecursion(const Module& module, Faults& faults) {
  std::vector<bool> done(module.id_bound());
  for (const Computation* computation : CalleesFirstOrder(module)) {
    done[computation->id()] = true;
    for (const CallSite site : computation->call_sites()) {
      const Computation* caller = site.instruction->parent();
      if (caller->is_in_module() && done[caller->id()]) {
        faults.Add(*site.instruction, "calls {} recursively", computation);
      }
    }
  }
}

void CheckNames(const Module& module, Faults& faults) {
  absl::flat_hash_set<std::string_view> computations;
  absl::flat_hash_map<std::string_view, const Instruction*> instructions;
  instructions.reserve(module.instruction_count());
  for (const Computation* computation : module.computations()) {
    if (!computations.insert(computation->name()).second) {
      faults.AddAt(computation->location(), "two computations have the name {}", computation);
    }
    for (const Instruction* instruction : computation->instructions()) {
      const auto [first, is_new] = instructions.emplace(instruction->name(), instruction);
      if (!is_new) faults.Add(*instruction, "has the same name as {}", Cited{first->second});
    }
  }
}

}  // namespace

void CheckSignatures(const Module& module, Faults& faults) {
  if (module.entry() == nullptr || !module.entry()->is_in_module()) {
    faults.AddAt(module.location(), "the module has no entry computation");
  }
  for (const Computation* computation : module.computations()) {
    if (computation->root() == nullptr || !IsLiveIn(computation->root(), *computation)) {
      faults.AddAt(computation->location(), "computation {} has no root among its instructions",
                   computation);
    }
    const InstructionSpan parameters = computation->parameters();
    const auto* gap = std::find(parameters.begin(), parameters.end(), nullptr);
    if (gap != parameters.end()) {
      faults.Add(*parameters.back(), "has the number {}, but {} has no parameter {}",
                 std::ssize(parameters) - 1, computation, gap - parameters.begin());
    }
  }
}

void CheckGraphs(const Module& module, Faults& faults) {
  for (const Computation* computation : module.computations()) {
    const size_t earlier_faults = faults.size();
    for (const Instruction* instruction : computation->instructions()) {
      CheckLinks(*instruction, faults);
    }
    if (faults.overflowed()) return;
    if (faults.size() != earlier_faults) continue;
    CheckUseLists(*computation, faults);
    CheckOrder(*computation, faults);
  }
  if (faults.empty()) CheckRecursion(module, faults);
  CheckNames(module, faults);
}

}  // namespace hlo
