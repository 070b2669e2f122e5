#include "lib/driver/run.h"

#include <algorithm>

#include "lib/eval/npy.h"
#include "lib/ir/walk.h"
#include "lib/support/file.h"
#include "lib/types/literal_text.h"

namespace hlo {
namespace {

// A dump may lack the header's counts, and then only its collectives tell of other devices.
bool NamesOtherDevices(const Instruction& collective) {
  const ReplicaGroups& groups = collective.Get(attr::kReplicaGroups);
  if (groups.group_count() > 1 || (groups.group_count() == 1 && groups.group_size(0) > 1))
    return true;
  return std::ranges::any_of(
      collective.Get(attr::kSourceTargetPairs).lists,
      [](const IntList& pair) { return pair.front() != 0 || pair.back() != 0; });
}

// A proto has no counts, so there only groups of one rule out other devices.
bool MayDependOnUnstatedDevices(const Instruction& instruction) {
  if (instruction.Is(Opcode::kReplicaId) || instruction.Is(Opcode::kPartitionId)) return true;
  return IsCollective(instruction.opcode()) &&
         TakesAttribute(instruction.opcode(), AttributeId::kReplicaGroups) &&
         instruction.Get(attr::kReplicaGroups).group_count() == 0;
}

bool DependsOnOtherDevices(const Instruction& instruction, const ModuleConfig& config) {
  if (config.proto_remains != nullptr && MayDependOnUnstatedDevices(instruction)) return true;
  if (instruction.Is(Opcode::kReplicaId)) return config.replica_count > 1;
  if (instruction.Is(Opcode::kPartitionId)) return config.num_partitions > 1;
  return IsCollective(instruction.opcode()) &&
         (config.replica_count > 1 || config.num_partitions > 1 || NamesOtherDevices(instruction));
}

absl::Status CheckRunsOnOneDevice(const Module& module) {
  for (const Computation* computation : ReachableComputations(module.entry())) {
    for (const Instruction* instruction : computation->instructions()) {
      if (!DependsOnOtherDevices(*instruction, module.config())) continue;
      return ErrorAt(*instruction, "the value of ", instruction->opcode(), " '",
                     instruction->name(),
                     "' depends on several devices, and the interpreter has one; --one-device "
                     "runs the module as if device 0 were alone");
    }
  }
  return absl::OkStatus();
}

absl::Status SaveArrays(const Literal& value, const std::string& stem, Output& listing) {
  if (value.shape().is_array()) {
    HLO_RETURN_IF_ERROR(WriteFile(stem + ".npy", EncodeNpy(value)));
    listing << stem << ".npy: " << value.shape().element_type() << '['
            << StrJoin(value.dynamic_sizes(), ",") << "]\n";
    return absl::OkStatus();
  }
  for (size_t i = 0; i < value.elements().size(); ++i) {
    HLO_RETURN_IF_ERROR(SaveArrays(value.elements()[i], StrCat(stem, '.', i), listing));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Literal> RunModule(const Module& module, absl::Span<const Literal> arguments,
                                  const RunOptions& options) {
  if (!options.one_device) HLO_RETURN_IF_ERROR(CheckRunsOnOneDevice(module));
  EvaluatorOptions evaluator = options.evaluator;
  if (options.stop_on.nan || options.stop_on.inf) {
    evaluator.inspector = [&](const EvaluationStep& step) {
      if (options.evaluator.inspector) HLO_RETURN_IF_ERROR(options.evaluator.inspector(step));
      return CheckFinite(step, options.stop_on);
    };
  }
  return Evaluator(evaluator).Evaluate(*module.entry(), arguments);
}

absl::Status PrintResult(const Module& module, const Literal& value, const RunOptions& options,
                         Output& out) {
  if (!internal::IsWithinWork(value.shape(), options.evaluator.max_work)) {
    return ErrorAt(*module.entry()->root(),
                   "the result is too long to print; raise --max-work, or use --save-results");
  }
  out << value << '\n';
  return absl::OkStatus();
}

absl::Status SaveResult(const Literal& value, const std::string& folder, const std::string& stem,
                        Output& listing) {
  HLO_RETURN_IF_ERROR(MakeFolders(folder));
  return SaveArrays(value, StrCat(folder, folder.ends_with('/') ? "" : "/", stem), listing);
}

}  // namespace hlo
