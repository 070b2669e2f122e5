// Writes an HloInstructionProto.

#pragma once

#include <cstdint>
#include <vector>

#include "lib/ir/module.h"
#include "parser/proto/instruction.pb.h"

namespace hlo::proto {

// The ids in a written proto. They follow from the module alone, and not from a proto that it came
// from. Those of instructions rise in the order of creation, which a reader restores from them.
class Ids {
 public:
  // `order` has all computations of `module`.
  Ids(const Module& module, const std::vector<Computation*>& order);

  int64_t Of(const Computation& computation) const { return computations_[computation.id()]; }
  int64_t Of(const Instruction& instruction) const {
    return Of(*instruction.parent()) << 32 | instruction.id();
  }

 private:
  std::vector<int64_t> computations_;
};

// `proto` is empty. It throws a SyntaxError at the instruction's location.
void WriteInstruction(const Instruction& instruction, const Ids& ids,
                      pb::HloInstructionProto& proto);

}  // namespace hlo::proto
