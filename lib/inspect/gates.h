// Rules that a module has to keep, so that CI can stop a change that breaks one.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/inspect/condition.h"
#include "lib/inspect/place.h"

namespace hlo {

// A required condition on instructions that names a kind, such as `opcode==dot`, must hold for at
// least one. Any other, such as `result_bytes<1G`, must hold for all.
struct Gate {
  enum class Kind : uint8_t { kForbid, kRequire };

  Kind kind = Kind::kForbid;
  Condition condition;
};

struct Finding {
  size_t gate = 0;
  const Instruction* instruction = nullptr;  // Null if it is about the module.
  std::string message;
  Place place = {};
};

// Gate by gate, and each instruction once for a gate. It looks at all that the entry reaches,
// fusions and reducers included. Instructions that compute come first, in the order of the run.
// A gate on lines or scopes fails if there is no metadata at all. The module must be valid.
std::vector<Finding> CheckGates(const Module& module, const std::vector<Gate>& gates,
                                const CallFlops& call_flops = nullptr);

// An error with the line of the HLO and of the user's program, for the first few lines of each
// gate. OK if there are no findings.
absl::Status FindingsToStatus(const Module& module, const std::vector<Finding>& findings);

}  // namespace hlo
