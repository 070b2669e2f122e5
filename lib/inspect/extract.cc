#include "lib/inspect/extract.h"

#include <deque>
#include <utility>
#include <vector>

#include "lib/inspect/excerpt.h"
#include "lib/ir/walk.h"
#include "lib/rewrite/clone.h"
#include "lib/support/diagnostic.h"
#include "lib/support/spelling.h"
#include "lib/verify/verifier.h"

namespace hlo {
namespace {

enum class Fate : uint8_t { kLeftOut, kCopied, kInput };

// What becomes of the instructions of a computation, by id.
using Fates = std::vector<Fate>;

// A buffer cannot be a parameter, and a constant says more than one.
bool StaysAtAnyHeight(const Instruction& instruction) {
  return instruction.shape().holds_buffer() ||
         (instruction.Is(Opcode::kConstant) && instruction.literal().is_known());
}

// An element makes a better input than the whole state of a loop.
bool IsElementOfParameter(const Instruction& instruction) {
  return instruction.Is(Opcode::kGetTupleElement) && instruction.operand(0)->Is(Opcode::kParameter);
}

// Breadth first, so that an instruction counts with its shortest distance from `root`.
Fates FatesAbove(const Instruction& root, int64_t height) {
  Fates fates(root.parent()->id_bound(), Fate::kLeftOut);
  std::deque<std::pair<const Instruction*, int64_t>> queue = {{&root, 0}};
  fates[root.id()] = root.Is(Opcode::kParameter) ? Fate::kInput : Fate::kCopied;
  while (!queue.empty()) {
    const auto [user, level] = queue.front();
    queue.pop_front();
    for (const Instruction* operand : user->operands()) {
      Fate& fate = fates[operand->id()];
      if (fate == Fate::kCopied) continue;
      if (ContinuesAsyncChain(*user)) {
        fate = Fate::kCopied;
        queue.emplace_front(operand, level);
      } else if (operand->Is(Opcode::kParameter) || IsElementOfParameter(*operand) ||
                 (level >= height && !StaysAtAnyHeight(*operand))) {
        fate = Fate::kInput;
      } else {
        fate = Fate::kCopied;
        queue.emplace_back(operand, level + 1);
      }
    }
  }
  return fates;
}

class Extractor {
 public:
  explicit Extractor(const Module& source)
      : source_(source), result_(source.NewSibling(source.name())), copies_(source.id_bound()) {
    ModuleConfig& config = result_->mutable_config();
    config.is_scheduled = source.config().is_scheduled;
    config.replica_count = source.config().replica_count;
    config.num_partitions = source.config().num_partitions;
    config.frontend_attributes = source.config().frontend_attributes;
  }

  std::unique_ptr<Module> Whole(const Computation& computation) && {
    return Finish(*computation.root(), AllCopied(computation));
  }

  std::unique_ptr<Module> Above(const Instruction& target, int64_t height) && {
    const Instruction* root = &target;
    while (const Instruction* next = NextInAsyncChain(*root)) root = next;
    return Finish(*root, FatesAbove(*root, height));
  }

 private:
  static Fates AllCopied(const Computation& computation) {
    // Braces would make a list of two.
    Fates fates(computation.id_bound(), Fate::kCopied);
    return fates;
  }

  std::unique_ptr<Module> Finish(const Instruction& root, const Fates& fates) {
    top_ = root.parent();
    CopyCallees(fates);
    result_->set_entry(Copy(root, fates));
    result_->mutable_config().entry_computation_layout = ProgramShapeOf(*result_->entry());
    DropUnusedStackFrames(*result_);
    return std::move(result_);
  }

  void CopyCallees(const Fates& fates) {
    std::vector<bool> needed(source_.id_bound());
    const std::vector<Computation*> order = CalleesFirstOrder(source_);
    for (auto caller = order.rbegin(); caller != order.rend(); ++caller) {
      if (*caller != top_ && !needed[(*caller)->id()]) continue;
      for (const Instruction* instruction : (*caller)->instructions()) {
        if (*caller == top_ && fates[instruction->id()] != Fate::kCopied) continue;
        for (const Computation* callee : instruction->callees()) needed[callee->id()] = true;
      }
    }
    for (const Computation* callee : order) {
      if (needed[callee->id()]) copies_[callee->id()] = Copy(*callee->root(), AllCopied(*callee));
    }
  }

  Computation* Copy(const Instruction& root, const Fates& fates) {
    const Computation& original = *root.parent();
    Computation& copy = *result_->NewComputation(original.name());
    copy.set_location(original.location());
    copy.set_execution_thread(original.execution_thread());
    std::vector<Instruction*> values(original.id_bound());
    std::vector<Instruction*> sequence;
    // Parameters stay in their order, ahead of the new inputs.
    for (const Instruction* parameter : original.parameters()) {
      if (fates[parameter->id()] == Fate::kInput) {
        values[parameter->id()] = AddInput(*parameter, copy);
      }
    }
    for (const Instruction* instruction : ExecutionOrder(original)) {
      const Fate fate = fates[instruction->id()];
      Instruction*& value = values[instruction->id()];
      if (fate == Fate::kCopied) value = CopyOne(*instruction, values, copy);
      if (fate == Fate::kInput && value == nullptr) value = AddInput(*instruction, copy);
      if (value != nullptr) sequence.push_back(value);
    }
    copy.set_root(values[root.id()]);
    const bool stays_fused = original.is_fused() && &original != top_;
    if (source_.config().is_scheduled && !stays_fused) copy.set_schedule(std::move(sequence));
    return result_->AddComputation(&copy);
  }

  static Instruction* AddInput(const Instruction& value, Computation& into) {
    Instruction* input = into.Add({.opcode = Opcode::kParameter,
                                   .shape = value.shape(),
                                   .parameter_number = into.parameter_count()},
                                  value.name());
    input->set_location(value.location());
    input->set_sharding(value.sharding());
    return input;
  }

  Instruction* CopyOne(const Instruction& original, InstructionSpan values, Computation& into) {
    std::vector<Instruction*> operands;
    for (const Instruction* operand : original.operands()) {
      operands.push_back(values[operand->id()]);
    }
    std::vector<Computation*> callees;
    for (const Computation* callee : original.callees()) callees.push_back(copies_[callee->id()]);
    Operation operation = original.operation();
    operation.operands = operands;
    operation.callees = callees;
    Instruction* copy = AddCopy(into, operation, original);
    for (const Instruction* predecessor : original.control_predecessors()) {
      if (Instruction* kept = values[predecessor->id()]) copy->AddControlPredecessor(kept);
    }
    return copy;
  }

  const Module& source_;
  const Computation* top_ = nullptr;  // What the entry is made from.
  std::unique_ptr<Module> result_;
  std::vector<Computation*> copies_;  // By the original's id.
};

absl::Status NothingNamed(const Module& module, std::string_view name, bool only_computations) {
  std::vector<std::string_view> names;
  for (const Computation* computation : module.computations()) {
    names.push_back(computation->name());
    if (only_computations) continue;
    for (const Instruction* instruction : computation->instructions()) {
      names.push_back(instruction->name());
    }
  }
  return Error("module ", module.name(), " has no ", only_computations ? "" : "instruction or ",
               "computation named '", name, "'", DidYouMean(name, names));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Module>> Extract(const Module& module, std::string_view name,
                                                const ExtractOptions& options) {
  constexpr std::string_view kComputationMark = "computation:";
  const bool wants_computation = name.starts_with(kComputationMark);
  if (wants_computation) name.remove_prefix(kComputationMark.size());
  if (name.starts_with('%')) name.remove_prefix(1);

  const Instruction* target = wants_computation ? nullptr : module.FindInstruction(name);
  const Computation* computation = target == nullptr ? module.FindComputation(name) : nullptr;
  if (target == nullptr && computation == nullptr) {
    return NothingNamed(module, name, wants_computation);
  }
  if (target == nullptr && options.height) target = computation->root();

  Extractor extractor(module);
  std::unique_ptr<Module> result =
      target != nullptr ? std::move(extractor).Above(*target, options.height.value_or(INT64_MAX))
                        : std::move(extractor).Whole(*computation);
  // A recv that reaches its done through a tuple, for one.
  if (const absl::Status valid = Verify(*result, {.check_shardings = false}); !valid.ok()) {
    return WithLine(valid, StrCat("note: '", name, "' is not valid outside its module"));
  }
  return result;
}

}  // namespace hlo
