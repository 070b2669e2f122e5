// What a module has that a target lacks: what is behind --check-target.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/analysis/target.h"

namespace hlo {

// One opcode, custom call or element type.
struct Lack {
  std::string what;  // Such as `sort`, `the custom call "Qr"` or `the type f64`.
  int64_t count = 0;
  const Instruction* first = nullptr;  // In the input's text.
  std::string reason;                  // What would lower that one, or why nothing does.
};

// In the order of their first instructions. `module` must be valid. To learn the reasons, it tries
// the lowerings on a copy.
std::vector<Lack> FindLacks(const Module& module, const Target& target);

// One error that lists them all, each with its lines of HLO and of Python. OK if there is none.
absl::Status CheckTarget(const Module& module, const Target& target);

}  // namespace hlo
