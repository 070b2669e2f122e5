#include "lib/inspect/extract.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "lib/inspect/excerpt.h"
#include "lib/inspect/selection.h"
#include "lib/ir/walk.h"
#include "lib/support/diagnostic.h"
#include "lib/support/spelling.h"
#include "lib/verify/verifier.h"

namespace hlo {
namespace {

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

  // The parts stand side by side in the entry.
  std::unique_ptr<Module> Run(absl::Span<const Selection> parts) && {
    CopyCallees(parts);
    result_->set_entry(Copy(parts, /*stays_fused=*/false));
    result_->mutable_config().entry_computation_layout = ProgramShapeOf(*result_->entry());
    DropUnusedStackFrames(*result_);
    return std::move(result_);
  }

 private:
  using Fate = Selection::Fate;

  void CopyCallees(absl::Span<const Selection> parts) {
    std::vector<bool> needed(source_.id_bound());
    const auto need_callees = [&](const Instruction* caller) {
      for (const Computation* callee : caller->callees()) needed[callee->id()] = true;
    };
    for (const Selection& part : parts) {
      for (const Instruction* caller : part.computation->CallingInstructions()) {
        if (part.fates[caller->id()] == Fate::kCopied) need_callees(caller);
      }
    }
    const std::vector<Computation*> order = CalleesFirstOrder(source_);
    for (auto callee = order.rbegin(); callee != order.rend(); ++callee) {
      if (needed[(*callee)->id()])
        std::ranges::for_each((*callee)->CallingInstructions(), need_callees);
    }
    for (const Computation* callee : order) {
      if (needed[callee->id()])
        copies_[callee->id()] = Copy({SelectWhole(*callee)}, callee->is_fused());
    }
  }

  Computation* Copy(absl::Span<const Selection> parts, bool stays_fused) {
    const Computation& first = *parts.front().computation;
    Computation& copy = *result_->NewComputation(first.name());
    copy.set_location(first.location());
    copy.set_execution_thread(first.execution_thread());
    std::vector<Instruction*> sequence;
    std::vector<Instruction*> results;
    for (const Selection& part : parts) {
      const std::vector<Instruction*> values = CopyPart(part, copy, sequence);
      for (const Instruction* result : part.results) results.push_back(values[result->id()]);
    }
    if (results.size() != 1) {
      std::vector<Shape> shapes(results.size());
      std::ranges::transform(results, shapes.begin(), &Instruction::shape);
      sequence.push_back(copy.Add({Opcode::kTuple, Shape::Tuple(shapes), results}, "results"));
    }
    copy.set_root(results.size() == 1 ? results.front() : sequence.back());
    if (source_.config().is_scheduled && !stays_fused) copy.set_schedule(std::move(sequence));
    return result_->AddComputation(&copy);
  }

  // Gives the copies by the ids of the originals.
  std::vector<Instruction*> CopyPart(const Selection& part, Computation& into,
                                     std::vector<Instruction*>& sequence) {
    std::vector<Instruction*> values(part.fates.size());
    // Parameters stay in their order, ahead of the new inputs.
    for (const Instruction* parameter : part.computation->parameters()) {
      if (part.fates[parameter->id()] == Fate::kInput)
        values[parameter->id()] = AddInput(*parameter, into);
    }
    for (const Instruction* instruction : ExecutionOrder(*part.computation)) {
      const Fate fate = part.fates[instruction->id()];
      Instruction*& value = values[instruction->id()];
      if (fate == Fate::kCopied) value = CopyOne(*instruction, values, into);
      if (fate == Fate::kInput && value == nullptr) value = AddInput(*instruction, into);
      if (value != nullptr) sequence.push_back(value);
    }
    return values;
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
    Instruction* copy = into.AddCopy(operation, original);
    for (const Instruction* predecessor : original.control_predecessors()) {
      if (Instruction* kept = values[predecessor->id()]) copy->AddControlPredecessor(kept);
    }
    return copy;
  }

  const Module& source_;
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
  return Error(
      "module ", module.name(), " has no ", only_computations ? "" : "instruction or ",
      "computation named '", name, "'", DidYouMean(name, names),
      only_computations ? "" : "\nnote: nor is it a scope; --stats --by=scope lists those");
}

bool DropPrefix(std::string_view& name, std::string_view prefix) {
  const bool has_prefix = name.starts_with(prefix);
  if (has_prefix) name.remove_prefix(prefix.size());
  return has_prefix;
}

absl::StatusOr<std::vector<Selection>> SelectNamed(const Module& module, std::string_view name,
                                                   const ExtractOptions& options) {
  const bool wants_scope = DropPrefix(name, "scope:");
  const bool wants_computation = !wants_scope && DropPrefix(name, "computation:");
  if (!wants_scope) {
    DropPrefix(name, "%");
    const Instruction* target = wants_computation ? nullptr : module.FindInstruction(name);
    if (const Computation* computation =
            target == nullptr ? module.FindComputation(name) : nullptr) {
      if (!options.height) return std::vector{SelectWhole(*computation)};
      target = computation->root();
    }
    if (target != nullptr) {
      return std::vector{SelectAround(*target, options.height.value_or(INT64_MAX), options.users)};
    }
  }
  if (!wants_computation && !name.empty()) {
    std::vector<Selection> parts =
        SelectScope(module, name, options.height.value_or(0), options.users);
    if (!parts.empty()) return parts;
  }
  if (!wants_scope) return NothingNamed(module, name, wants_computation);
  return Error("module ", module.name(), " has no scope '", name,
               "'; --stats --by=scope lists them");
}

}  // namespace

absl::StatusOr<std::unique_ptr<Module>> Extract(const Module& module, std::string_view name,
                                                const ExtractOptions& options) {
  HLO_ASSIGN_OR_RETURN(const std::vector<Selection> parts, SelectNamed(module, name, options));
  std::unique_ptr<Module> result = Extractor(module).Run(parts);
  // A recv that reaches its done through a tuple, for one.
  if (const absl::Status valid = Verify(*result, {.check_shardings = false}); !valid.ok()) {
    return WithLine(valid, StrCat("note: '", name, "' is not valid outside its module"));
  }
  return result;
}

}  // namespace hlo
