// Chooses the checks for one change, and runs them in turn.

#include "lib/validate/validation.h"

#include "lib/validate/by_parts.h"
#include "lib/validate/effects.h"
#include "lib/validate/version.h"
#include "lib/validate/whole_runs.h"

namespace hlo {

Snapshot::Snapshot(const Module& module) : version_(std::make_unique<validate::Version>(module)) {}
Snapshot::Snapshot(Snapshot&&) noexcept = default;
Snapshot& Snapshot::operator=(Snapshot&&) noexcept = default;
Snapshot::~Snapshot() = default;

const Module& Snapshot::module() const { return *version_->module; }

bool Snapshot::Matches(const Module& module) const {
  return validate::Fingerprints(module) == version_->fingerprints;
}

Verdict Snapshot::Compare(Snapshot& after, const ValidationOptions& options) {
  Verdict verdict;
  const ProgramShape old_shape = ProgramShapeOf(*module().entry());
  const ProgramShape new_shape = ProgramShapeOf(*after.module().entry());
  if (!Compatible(Shape::Tuple(old_shape.parameters), Shape::Tuple(new_shape.parameters)) ||
      !Compatible(old_shape.result, new_shape.result)) {
    verdict.fault = {module().entry()->location(), "changed the entry computation's signature"};
    return verdict;
  }
  validate::CompareEffects(module(), after.module(), verdict);
  if (verdict.fault) return verdict;
  const bool settled = validate::CompareWholeRuns(*version_, *after.version_, options, verdict);
  if (!verdict.fault && (!settled || options.always_by_parts)) {
    validate::CompareByParts(module(), after.module(), options, verdict);
  }
  return verdict;
}

}  // namespace hlo
