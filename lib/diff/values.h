// Whether two modules compute the same, however they do it.

#pragma once

#include <cstdint>
#include <string>

#include "lib/ir/module.h"
#include "lib/validate/validation.h"

namespace hlo {

struct ValueDiff {
  enum class Answer : uint8_t { kSame, kDifferent, kUnknown };

  Answer answer = Answer::kSame;
  std::string text;  // For people: the difference, or what was checked and what was not.
};

struct ValueDiffOptions {
  ValidationOptions validation;
  // Otherwise a constant that was written as `{...}` leaves the answer unknown.
  bool ignore_elided = false;
};

// The validator's verdict. Both modules must be valid.
ValueDiff DiffValues(const Module& before, const Module& after,
                     const ValueDiffOptions& options = {});

}  // namespace hlo
