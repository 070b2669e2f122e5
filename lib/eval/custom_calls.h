// The custom calls whose meaning XLA fixes, and which the interpreter therefore evaluates.

#pragma once

#include "lib/ir/module.h"

namespace hlo {

// Whether it is a custom call that only says something about its operands, as `Sharding` and
// `MoveToHost` do, and passes them on. A call that also changes their shapes, by cutting them into
// one device's part, is none.
bool IsAnnotatingCall(const Instruction& instruction);

// Whether it is such an annotation, or a well-formed call of `Qr`, `Eigh`, `TopK` or
// `ProductOfElementaryHouseholderReflectors`.
bool IsKnownCustomCall(const Instruction& instruction);

// The backend config of an `Eigh`.
struct EighConfig {
  int lower = 0;
  int sorts = 0;
  int64_t sweeps = 0;
  double tolerance = 0;
};

absl::StatusOr<EighConfig> ReadEighConfig(const Instruction& call);

}  // namespace hlo
