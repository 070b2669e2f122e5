// Finds which computations and instructions of two modules stand for each other.

#pragma once

#include <vector>

#include "lib/diff/fingerprints.h"
#include "lib/diff/pairing.h"
#include "lib/ir/module.h"

namespace hlo {

struct ModuleMatch {
  bool HaveSameContent(BothSides<const Computation*> pair) const {
    return fingerprints[kOldSide].Of(*pair[kOldSide]) == fingerprints[kNewSide].Of(*pair[kNewSide]);
  }

  BothSides<Fingerprints> fingerprints;
  Pairing<Computation> computations;
  // One for each of computations.pairs().
  std::vector<Pairing<Instruction>> instructions;
};

// Whether it is a constant that was written as `{...}`.
inline bool IsElided(const Instruction& instruction) {
  return instruction.Is(Opcode::kConstant) && !instruction.literal().is_known();
}

ElidedShapes ElidedShapesOf(BothSides<const Module*> modules);

// Linear. Names and metadata have no say, and order only settles ties.
ModuleMatch MatchModules(const Module& old_module, const Module& new_module);

}  // namespace hlo
