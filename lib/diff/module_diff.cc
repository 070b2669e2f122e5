#include "lib/diff/module_diff.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "lib/diff/match.h"
#include "lib/types/literal_text.h"

namespace hlo {
namespace {

using Aspects = std::vector<std::string>;
using HeaderFields = std::vector<std::pair<std::string_view, std::string>>;

std::string FlagsText(const std::vector<bool>& flags) {
  return flags.empty() ? "{false}" : ToString(BoolList{flags});
}

HeaderFields FieldsOf(const ModuleConfig& config) {
  std::vector<std::string> aliases;
  for (const InputOutputAlias& alias : config.input_output_alias) {
    aliases.push_back(StrCat(alias.output_index, ": (", alias.parameter, ", ",
                             alias.parameter_index,
                             alias.must_alias ? ", must-alias)" : ", may-alias)"));
  }
  std::vector<std::string> donors;
  for (const BufferDonor& donor : config.buffer_donors) {
    donors.push_back(StrCat('(', donor.parameter, ", ", donor.index, ')'));
  }
  return {
      {"is_scheduled", ToString(config.is_scheduled)},
      {"input_output_alias", StrCat('{', StrJoin(aliases, ", "), '}')},
      {"buffer_donor", StrCat('{', StrJoin(donors, ", "), '}')},
      {"alias_passthrough_params", ToString(config.alias_passthrough_params)},
      {"allow_spmd_sharding_propagation_to_parameters",
       FlagsText(config.allow_spmd_sharding_propagation_to_parameters)},
      {"allow_spmd_sharding_propagation_to_output",
       FlagsText(config.allow_spmd_sharding_propagation_to_output)},
      {"replica_count", ToString(config.replica_count)},
      {"num_partitions", ToString(config.num_partitions)},
      {"frontend_attributes",
       config.frontend_attributes ? ToString(config.frontend_attributes) : "{}"},
      {"debug_attributes", StrCat('{', StrJoin(config.debug_attributes, ", "), '}')},
      {"unknown attributes", config.unknown_attributes},
  };
}

std::string SignatureText(const ProgramShape& shape) {
  return StrCat('(', StrJoin(shape.parameters, ", "), ")->", shape.result);
}

std::string EntryLayoutText(const Module& module) {
  const ProgramShape& layout = module.config().entry_computation_layout;
  return SignatureText(layout.result ? layout : ProgramShapeOf(*module.entry()));
}

std::vector<ModuleDiff::Setting> DiffHeaders(const Module& before, const Module& after) {
  HeaderFields old_fields = FieldsOf(before.config());
  HeaderFields new_fields = FieldsOf(after.config());
  // A new signature is reported with the instructions that make it.
  if (SignatureText(ProgramShapeOf(*before.entry())) ==
      SignatureText(ProgramShapeOf(*after.entry()))) {
    old_fields.emplace_back("entry_computation_layout", EntryLayoutText(before));
    new_fields.emplace_back("entry_computation_layout", EntryLayoutText(after));
  }
  std::vector<ModuleDiff::Setting> settings;
  for (size_t i = 0; i < old_fields.size(); ++i) {
    if (old_fields[i] == new_fields[i]) continue;
    settings.push_back(
        {std::string(old_fields[i].first), old_fields[i].second, new_fields[i].second});
  }
  return settings;
}

// Large constants are not printed, so this names the first element that differs.
std::string ValueAspect(const Literal& before, const Literal& after) {
  const Shape shape = before.shape();
  if (!shape.is_array() || shape.is_scalar()) return "value";
  const absl::Span<const std::byte> bytes = before.bytes();
  const int64_t i =
      (std::mismatch(bytes.begin(), bytes.end(), after.bytes().begin()).first - bytes.begin()) /
      ByteWidth(shape.element_type());
  Output out;
  out << "element " << i << " from ";
  PrintElement(before, i, out);
  out << " to ";
  PrintElement(after, i, out);
  return out.Take();
}

void CompareOperations(const Instruction& before, const Instruction& after, Aspects& aspects) {
  if (before.opcode() != after.opcode()) aspects.emplace_back("opcode");
  if (before.shape() != after.shape()) {
    const bool only_layout =
        before.shape().ToStringWithoutLayout() == after.shape().ToStringWithoutLayout();
    aspects.emplace_back(only_layout ? "layout" : "shape");
  }
  if (before.opcode() != after.opcode()) return;
  if (before.Is(Opcode::kParameter) && before.parameter_number() != after.parameter_number()) {
    aspects.emplace_back("number");
  }
  if (before.Is(Opcode::kConstant) && Compatible(before.shape(), after.shape()) &&
      !IsElided(before) && !IsElided(after) && !before.literal().IsIdentical(after.literal())) {
    aspects.push_back(ValueAspect(before.literal(), after.literal()));
  }
  if (before.attributes() == after.attributes()) return;
  for (const Field& field : Info(before.opcode()).fields) {
    if (field.kind != Field::Kind::kAttribute || field.printed == Field::Printed::kNever) continue;
    const Attributes::Entry* a = before.attributes().Find(field.id);
    const Attributes::Entry* b = after.attributes().Find(field.id);
    if (a == nullptr || b == nullptr ? a != b : *a != *b) aspects.emplace_back(field.name);
  }
}

void CompareAnnotations(const Annotations& before, const Annotations& after, Aspects& aspects) {
  if (!SameSharding(before.sharding, after.sharding)) aspects.emplace_back("sharding");
  if (before.frontend_attributes != after.frontend_attributes) {
    aspects.emplace_back("frontend_attributes");
  }
  if (before.backend_config != after.backend_config) aspects.emplace_back("backend_config");
  if (before.unknown != after.unknown) aspects.emplace_back("unknown syntax");
}

class ComputationComparer {
 public:
  ComputationComparer(const ModuleMatch& match, size_t pair_index)
      : match_(match),
        before_(*match.computations.pairs()[pair_index][kOldSide]),
        after_(*match.computations.pairs()[pair_index][kNewSide]),
        pairing_(match.instructions[pair_index]) {}

  ModuleDiff::ComputationChange Run() const {
    ModuleDiff::ComputationChange change = {&before_, &after_};
    if (before_.execution_thread() != after_.execution_thread()) {
      change.settings.push_back({"execution_thread", ToString(Quoted{before_.execution_thread()}),
                                 ToString(Quoted{after_.execution_thread()})});
    }
    for (const Instruction* instruction : before_.instructions()) {
      if (Successor(instruction) == nullptr) change.instructions.push_back({instruction, nullptr});
    }
    for (const Instruction* instruction : after_.instructions()) {
      const Instruction* original = pairing_.PartnerOf(kNewSide, *instruction);
      Aspects aspects = original != nullptr ? Compare(*original, *instruction) : Aspects();
      if (original == nullptr || !aspects.empty()) {
        change.instructions.push_back({original, instruction, std::move(aspects)});
        if (original != nullptr) FindNamesakes(change.instructions.back());
      }
    }
    return change;
  }

 private:
  const Instruction* Successor(const Instruction* before) const {
    return pairing_.PartnerOf(kOldSide, *before);
  }

  void FindNamesakes(ModuleDiff::InstructionChange& change) const {
    const int64_t count = std::min(change.before->operand_count(), change.after->operand_count());
    for (int64_t i = 0; i < count; ++i) {
      const Instruction* a = change.before->operand(i);
      const Instruction* b = change.after->operand(i);
      if (Successor(a) != b && a->name() == b->name()) change.namesakes.emplace_back(a, b);
    }
  }

  Aspects Compare(const Instruction& before, const Instruction& after) const {
    Aspects aspects;
    CompareOperations(before, after, aspects);
    if (!SameOperands(before.operands(), after.operands())) aspects.emplace_back("operands");
    if (!SameCallees(before.callees(), after.callees())) {
      aspects.emplace_back("called computations");
    }
    if (!SameSet(before.control_predecessors(), after.control_predecessors())) {
      aspects.emplace_back("control-predecessors");
    }
    CompareAnnotations(before.annotations(), after.annotations(), aspects);
    // A new root is a change to that instruction, and not also to the old root.
    if (after.is_root() && !before.is_root()) aspects.emplace_back("now the root");
    return aspects;
  }

  bool SameOperands(InstructionSpan before, InstructionSpan after) const {
    return std::equal(
        before.begin(), before.end(), after.begin(), after.end(),
        [this](const Instruction* a, const Instruction* b) { return Successor(a) == b; });
  }

  bool SameSet(InstructionSpan before, InstructionSpan after) const {
    if (before.size() != after.size()) return false;
    const absl::flat_hash_set<const Instruction*> members(after.begin(), after.end());
    return std::all_of(before.begin(), before.end(),
                       [&](const Instruction* a) { return members.contains(Successor(a)); });
  }

  bool SameCallees(ComputationSpan before, ComputationSpan after) const {
    return std::equal(
        before.begin(), before.end(), after.begin(), after.end(),
        [this](const Computation* a, const Computation* b) {
          return match_.computations.PartnerOf(kOldSide, *a) == b || match_.HaveSameContent({a, b});
        });
  }

  const ModuleMatch& match_;
  const Computation& before_;
  const Computation& after_;
  const Pairing<Instruction>& pairing_;
};

ModuleDiff::ComputationChange Removed(const Computation& computation) {
  ModuleDiff::ComputationChange change = {&computation, nullptr};
  for (const Instruction* i : computation.instructions()) {
    change.instructions.push_back({i, nullptr});
  }
  return change;
}

ModuleDiff::ComputationChange Added(const Computation& computation) {
  ModuleDiff::ComputationChange change = {nullptr, &computation};
  for (const Instruction* i : computation.instructions()) {
    change.instructions.push_back({nullptr, i});
  }
  return change;
}

}  // namespace

ModuleDiff DiffModules(const Module& before, const Module& after) {
  const ModuleMatch match = MatchModules(before, after);
  ModuleDiff diff = {DiffHeaders(before, after), {}};
  for (const Computation* computation : before.computations()) {
    if (match.computations.PartnerOf(kOldSide, *computation) != nullptr) continue;
    diff.computations.push_back(Removed(*computation));
  }
  std::vector<size_t> pair_indices(after.id_bound());
  for (size_t i = 0; i < match.computations.pairs().size(); ++i) {
    pair_indices[match.computations.pairs()[i][kNewSide]->id()] = i;
    for (const auto& [a, b] : match.instructions[i].pairs()) {
      if (a->opcode() == b->opcode() && (IsElided(*a) || IsElided(*b)))
        diff.elided.emplace_back(a, b);
    }
  }
  for (const Computation* computation : after.computations()) {
    ModuleDiff::ComputationChange change =
        match.computations.PartnerOf(kNewSide, *computation) == nullptr
            ? Added(*computation)
            : ComputationComparer(match, pair_indices[computation->id()]).Run();
    if (!change.settings.empty() || !change.instructions.empty()) {
      diff.computations.push_back(std::move(change));
    }
  }
  return diff;
}

}  // namespace hlo
