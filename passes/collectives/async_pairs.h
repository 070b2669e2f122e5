// What the passes between synchronous and asynchronous collectives share.

#pragma once

#include <optional>
#include <vector>

#include "lib/rewrite/editor.h"
#include "passes/pass_info.h"

namespace hlo {

// The collectives that have a start and a done of their own. The others are wrapped.
struct AsyncOpcodes {
  Opcode whole;
  Opcode start;
  Opcode done;
};
std::optional<AsyncOpcodes> AsyncOpcodesOf(Opcode any_of_the_three);

// Options that choose among the kinds of collective.
struct CollectiveKinds {
  static std::vector<PassOption<CollectiveKinds>> Options();
  // False for what is no synchronous collective.
  bool Has(Opcode opcode) const;

  bool all_gather = true;
  bool all_reduce = true;
  bool all_to_all = true;
  bool collective_broadcast = true;
  bool collective_permute = true;
  bool ragged_all_to_all = true;
  bool reduce_scatter = true;
};

// The synchronous opcode of the collective that `start` begins, if it begins one.
std::optional<Opcode> CollectiveStartedBy(const Instruction& start);
// The same for the collective that `done` ends, if its operand is the start.
std::optional<Opcode> CollectiveEndedBy(const Instruction& done);

// Replaces such a `done` and its start by one operation, in the place of the start.
void MakeSynchronous(Instruction& done, Editor& editor);

}  // namespace hlo
