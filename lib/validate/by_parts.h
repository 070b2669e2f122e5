// Compares two versions of a module by running only the regions that differ.

#pragma once

#include "lib/validate/validation.h"

namespace hlo::validate {

void CompareByParts(const Module& before, const Module& after, const ValidationOptions& options,
                    Verdict& verdict);

}  // namespace hlo::validate
