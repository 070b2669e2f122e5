// Compares two versions of a module that draw their random numbers in different ways.

#pragma once

#include "lib/validate/comparison.h"

namespace hlo::validate {

bool DrawsRandomNumbers(const Module& module);

// Runs both many times on the same inputs. The elements of each array of the result must have the
// same distribution. Where the original gives the same array each time, so must the other.
void CompareDistributions(Comparison& comparison, Verdict& verdict);

}  // namespace hlo::validate
