#include "lib/patterns/check.h"

#include <algorithm>
#include <utility>

#include "lib/eval/custom_calls.h"
#include "lib/patterns/samples.h"
#include "lib/support/diagnostic.h"

namespace hlo::patterns {
namespace {

absl::Status CheckSize(const Pattern& pattern, const Module& side) {
  if (side.instruction_count() <= kMaxInstructions) return absl::OkStatus();
  return ErrorIn(*pattern.source, pattern.name,
                 StrCat("a side of this comes to over ", kMaxInstructions, " instructions"));
}

absl::Status CheckForm(const Pattern& pattern, const Instance& instance) {
  for (const Side side : {kMatch, kReplace}) {
    HLO_RETURN_IF_ERROR(CheckSize(pattern, *instance[side]));
    for (const Computation* computation : instance[side]->computations()) {
      for (const Instruction* i : computation->instructions()) {
        if (i->HasOwnSideEffect()) return ErrorAt(*i, "a pattern cannot have a side effect");
        if (i->has_control_edges()) return ErrorAt(*i, "a pattern cannot have control edges");
        if (i->Is(Opcode::kBitcast)) {
          return ErrorAt(*i, "a pattern cannot have a bitcast, since it matches in any layout");
        }
        const bool may_be_unused =
            i->Is(Opcode::kParameter) && (side == kReplace || !computation->is_entry());
        if (i->is_dead() && !may_be_unused) return ErrorAt(*i, "'", i->name(), "' is not used");
      }
    }
  }
  const Instruction& root = *instance[kMatch]->entry()->root();
  if (root.Is(Opcode::kParameter)) return ErrorAt(root, "a parameter alone would match everything");
  return absl::OkStatus();
}

bool EndsInNewCall(const Instance& instance) {
  const Instruction& call = *instance[kReplace]->entry()->root();
  if (!call.Is(Opcode::kCustomCall) || IsKnownCustomCall(call)) return false;
  for (const Instruction* i : instance[kMatch]->entry()->instructions()) {
    if (i->Get(attr::kCustomCallTarget) == call.Get(attr::kCustomCallTarget)) return false;
  }
  return true;
}

// The meaning is found by matching the replacement, which must therefore show all of it.
absl::Status CheckDefinition(const Pattern& pattern) {
  for (const Instruction* parameter : pattern.skeleton[kReplace]->entry()->parameters()) {
    if (!parameter->is_dead()) continue;
    return ErrorAt(*parameter, "the custom call of '", pattern.name, "' is not given this");
  }
  if (const Hole* hidden = pattern.FindHiddenVariable(kReplace)) {
    return ErrorIn(*pattern.source, hidden->text,
                   StrCat("the shapes of '", pattern.name, ".replace' do not tell '", hidden->text,
                          "', so its custom call would have more than one meaning"));
  }
  return absl::OkStatus();
}

absl::Status Refusal(const Pattern& pattern, std::string_view why, const Bindings& bindings,
                     const std::vector<std::string>& details) {
  absl::Status error = WithBindings(
      ErrorIn(*pattern.source, pattern.name, StrCat("the two sides of '", pattern.name, "' ", why)),
      bindings);
  for (const std::string& line : details) error = WithLine(error, StrCat("note: ", line));
  return error;
}

}  // namespace

absl::Status CheckPattern(Pattern& pattern, const PatternSet& earlier,
                          const ValidationOptions& options) {
  HLO_ASSIGN_OR_RETURN(const std::vector<Bindings> samples, ChooseSamples(pattern));
  bool is_checked = false;
  absl::Status gap;
  for (const Bindings& sample : samples) {
    absl::StatusOr<Instance> instance = pattern.Instantiate(sample);
    if (!instance.ok()) return WithBindings(instance.status(), sample);
    Instance meaning;
    for (const Side side : {kMatch, kReplace}) {
      HLO_ASSIGN_OR_RETURN(meaning[side], earlier.Unfolded(*(*instance)[side]));
      HLO_RETURN_IF_ERROR(CheckSize(pattern, *meaning[side]));
    }
    if (pattern.skeleton[kMatch] == nullptr) {
      HLO_RETURN_IF_ERROR(CheckForm(pattern, *instance));
      pattern.skeleton = *std::move(instance);
    }
    if (EndsInNewCall(meaning)) {
      pattern.defines_call = true;
      continue;
    }
    const Verdict verdict = CompareModules(*meaning[kMatch], *meaning[kReplace], options);
    if (verdict.fault) return Refusal(pattern, "differ in value", sample, verdict.fault->details);
    is_checked |= verdict.not_checked.empty();
    if (!verdict.not_checked.empty()) {
      gap.Update(Refusal(pattern, "cannot be compared", sample, verdict.not_checked));
    }
  }
  if (!is_checked) HLO_RETURN_IF_ERROR(gap);
  return pattern.defines_call ? CheckDefinition(pattern) : absl::OkStatus();
}

}  // namespace hlo::patterns
