// What all the checks of one change share.

#pragma once

#include <cstdint>

#include "absl/container/flat_hash_set.h"
#include "lib/validate/signatures.h"
#include "lib/validate/validation.h"

namespace hlo::validate {

// Whether instructions that have one name in both modules are meant to have one value.
enum class Kinship : uint8_t { kVersions, kUnrelated };

struct Comparison {
  Comparison(const Module& old_module, const Module& new_module, ValidationOptions given_options,
             Keeps promise, Kinship given_kinship);

  // An unknown custom call or opcode that only one of the modules has. Nothing says what it may
  // stand for, so a difference that it causes is no fault.
  bool IsNewCall(const Instruction& instruction);
  bool IsLostCall(const Instruction& instruction);

  const Module& before;
  const Module& after;
  ValidationOptions options;
  Keeps keeps;
  Kinship kinship;
  Signatures signatures;
  absl::flat_hash_set<uint64_t> new_calls;  // By signature.
  absl::flat_hash_set<uint64_t> lost_calls;
};

}  // namespace hlo::validate
