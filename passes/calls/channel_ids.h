// Gives collectives and transfers channel ids that nothing else in the module has.

#pragma once

#include <cstdint>

#include "lib/ir/module.h"
#include "lib/support/status.h"

namespace hlo {

// One counter for a module, which starts above its highest id.
class ChannelIds {
 public:
  explicit ChannelIds(const Module& module);

  // Renumbers, in creation order, what has an id in `computation` and in its fusions and async
  // wrappers. A `send` or `recv` shares one with its `-done`. Host transfers keep theirs, by which
  // the host knows them. Fails if the ids run out.
  absl::Status Renumber(Computation& computation);
  // The same for one instruction, without what it calls.
  absl::Status Renumber(Instruction& instruction);

 private:
  int64_t last_ = 0;
};

}  // namespace hlo
