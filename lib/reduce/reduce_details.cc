// Reductions that leave the graph as it is, and drop what is written around it.

#include <vector>

#include "lib/reduce/reductions.h"

namespace hlo {

void DropMetadata(ModuleEditor& shrinker, Chunk& chunk) {
  const auto has_any = [](const Instruction& i) {
    return i.metadata() != nullptr || i.annotations().origin || i.annotations().statistics;
  };
  for (Instruction* instruction : chunk.Of(InstructionsWhere(shrinker.module(), has_any))) {
    Annotations annotations = instruction->annotations();
    annotations.origin = {};
    annotations.statistics = {};
    instruction->set_annotations(annotations);
    instruction->set_metadata(nullptr);
  }
}

void DropShardings(ModuleEditor& shrinker, Chunk& chunk) {
  const auto has_any = [](const Instruction& i) { return static_cast<bool>(i.sharding()); };
  for (Instruction* instruction : chunk.Of(InstructionsWhere(shrinker.module(), has_any))) {
    instruction->set_sharding({});
  }
}

void DropFrontendAttributes(ModuleEditor& shrinker, Chunk& chunk) {
  const auto has_any = [](const Instruction& i) {
    return static_cast<bool>(i.annotations().frontend_attributes);
  };
  for (Instruction* instruction : chunk.Of(InstructionsWhere(shrinker.module(), has_any))) {
    instruction->mutable_annotations().frontend_attributes = {};
    // A composite is named by its frontend attributes.
    instruction->set_attributes(instruction->attributes().Without(attr::kIsComposite));
  }
}

void DropBackendConfigs(ModuleEditor& shrinker, Chunk& chunk) {
  const auto has_any = [](const Instruction& i) { return !i.backend_config().empty(); };
  for (Instruction* instruction : chunk.Of(InstructionsWhere(shrinker.module(), has_any))) {
    instruction->mutable_annotations().backend_config = {};
  }
}

void DropControlDependencies(ModuleEditor& shrinker, Chunk& chunk) {
  const auto has_any = [](const Instruction& i) { return i.has_control_edges(); };
  for (Instruction* instruction : chunk.Of(InstructionsWhere(shrinker.module(), has_any))) {
    instruction->DropControlEdges();
  }
}

void DropHeaderAttributes(ModuleEditor& shrinker, Chunk& chunk) {
  using Reset = void (*)(ModuleConfig&);
  const std::vector<Reset> resets = {
      [](ModuleConfig& c) { c.is_scheduled = false; },
      [](ModuleConfig& c) { c.input_output_alias.clear(); },
      [](ModuleConfig& c) { c.buffer_donors.clear(); },
      [](ModuleConfig& c) { c.alias_passthrough_params = false; },
      [](ModuleConfig& c) { c.allow_spmd_sharding_propagation_to_parameters.clear(); },
      [](ModuleConfig& c) { c.allow_spmd_sharding_propagation_to_output.clear(); },
      [](ModuleConfig& c) { c.replica_count = 1; },
      [](ModuleConfig& c) { c.num_partitions = 1; },
      [](ModuleConfig& c) { c.frontend_attributes = {}; },
      [](ModuleConfig& c) { c.origin_recovery_table.clear(); },
      [](ModuleConfig& c) { c.debug_attributes.clear(); },
      [](ModuleConfig& c) { c.unknown_attributes.clear(); },
  };
  for (const Reset reset : chunk.Of(resets)) reset(shrinker.module().mutable_config());
}

}  // namespace hlo
