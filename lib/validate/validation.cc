// Chooses the checks for one change, and runs them in turn.

#include "lib/validate/validation.h"

#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "lib/validate/by_parts.h"
#include "lib/validate/distributions.h"
#include "lib/validate/effects.h"
#include "lib/validate/values.h"
#include "lib/validate/version.h"
#include "lib/validate/whole_runs.h"

namespace hlo {
namespace validate {
namespace {

bool HaveOneSignature(const Module& before, const Module& after) {
  const ProgramShape old_shape = ProgramShapeOf(*before.entry());
  const ProgramShape new_shape = ProgramShapeOf(*after.entry());
  return Compatible(Shape::Tuple(old_shape.parameters), Shape::Tuple(new_shape.parameters)) &&
         Compatible(old_shape.result, new_shape.result);
}

// A change is checked if either the whole runs or the parts have dealt with all of it.
void CompareValues(Version& before, Version& after, Comparison& comparison,
                   int64_t unsettled_effects, Verdict& verdict) {
  const Coverage whole = CompareWholeRuns(before, after, comparison, verdict);
  if (verdict.fault || (whole.is_settled && !comparison.options.always_by_parts)) return;
  std::vector<std::string> gaps = CompareByParts(comparison, verdict);
  if (verdict.fault || whole.is_checked) return;
  if (unsettled_effects > 0) {
    gaps.push_back(StrCat(Counted(unsettled_effects, "side effect"),
                          " in loops or branches, whose number has changed"));
  }
  if (!gaps.empty() || (!comparison.options.arguments.empty() && !before.obstacle.ok())) {
    verdict.not_checked.push_back(StrCat("the module as a whole: ", whole.excuse));
  }
  verdict.not_checked.insert(verdict.not_checked.end(), gaps.begin(), gaps.end());
}

Verdict CompareVersions(Version& before, Version& after, const ValidationOptions& options,
                        Keeps keeps, Kinship kinship) {
  Verdict verdict;
  if (!HaveOneSignature(*before.module, *after.module)) {
    verdict.fault = {before.module->entry()->location(),
                     "changed the entry computation's signature"};
    return verdict;
  }
  if (keeps == Keeps::kValidity) {
    verdict.checked.emplace_back("that the module is valid, which is all that the pass keeps");
    return verdict;
  }
  Comparison comparison(*before.module, *after.module, options, keeps, kinship);
  const int64_t unsettled_effects = CompareEffects(comparison, verdict);
  if (verdict.fault) return verdict;
  if (keeps == Keeps::kDistribution && DrawsRandomNumbers(*before.module)) {
    CompareDistributions(comparison, verdict);
  } else if (kinship == Kinship::kUnrelated && unsettled_effects == 0 &&
             HaveSameTerms(comparison)) {
    verdict.checked.emplace_back(kSameExpressions);
  } else {
    CompareValues(before, after, comparison, unsettled_effects, verdict);
  }
  return verdict;
}

// The checks find an instruction's counterpart by its place in the source.
void TakePlacesOfNamesakes(const Module& model, Module& module) {
  absl::flat_hash_map<std::string_view, Location> places;
  for (const Computation* computation : model.computations()) {
    for (const Instruction* i : computation->instructions()) places[i->name()] = i->location();
  }
  // Places beyond the end of any source keep the others apart.
  Location unused;
  for (Computation* computation : module.computations()) {
    for (Instruction* instruction : computation->instructions()) {
      const auto found = places.find(instruction->name());
      --unused.offset;
      instruction->set_location(found != places.end() ? found->second : unused);
    }
  }
}

}  // namespace
}  // namespace validate

Snapshot::Snapshot(const Module& module) : version_(std::make_unique<validate::Version>(module)) {}
Snapshot::Snapshot(Snapshot&&) noexcept = default;
Snapshot& Snapshot::operator=(Snapshot&&) noexcept = default;
Snapshot::~Snapshot() = default;

const Module& Snapshot::module() const { return *version_->module; }

bool Snapshot::Matches(const Module& module) const {
  return validate::Fingerprints(module) == version_->fingerprints;
}

Verdict Snapshot::Compare(Snapshot& after, const ValidationOptions& options, Keeps keeps) {
  return validate::CompareVersions(*version_, *after.version_, options, keeps,
                                   validate::Kinship::kVersions);
}

Verdict CompareModules(const Module& before, const Module& after,
                       const ValidationOptions& options) {
  validate::Version old_version(before);
  validate::Version new_version(after);
  validate::TakePlacesOfNamesakes(before, *new_version.module);
  Verdict verdict = validate::CompareVersions(
      old_version, new_version, options, Keeps::kValueUpToRounding, validate::Kinship::kUnrelated);
  if (verdict.fault && (before.source() == nullptr ||
                        verdict.fault->location.offset > before.source()->text().size())) {
    verdict.fault->location = before.entry()->location();
  }
  return verdict;
}

}  // namespace hlo
