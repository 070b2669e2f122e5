#include "lib/ir/early_names.h"

#include <utility>

#include "lib/ir/name_registry.h"

namespace hlo::internal {

// It stops at the first name that must change, since the text still refers to the old one.
void EarlyNames::Take(const Instruction& newest) {
  if (count_ == 0) computation_ = newest.parent();
  if (newest.parent() == computation_ && newest.id() == count_ &&
      module_.instruction_names_->TakeIfFree(newest.name())) {
    ++count_;
  }
}

Computation* EarlyNames::AddComputation(Computation* computation) {
  // A body that stands within another joins first, and so has the first choice of names.
  while (computation != computation_ && count_ > 0) {
    module_.instruction_names_->GiveBack(computation_->instruction(--count_)->name());
  }
  return module_.AddPartlyNamed(computation, std::exchange(count_, 0));
}

}  // namespace hlo::internal
