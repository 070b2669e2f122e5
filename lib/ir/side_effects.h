// Which instructions must not be dropped, merged or copied.

#pragma once

#include <cstdint>
#include <vector>

#include "lib/ir/module.h"

namespace hlo {

// Remembers the answer for each computation that it has looked into, so make one for each run of a
// pass. It stays right while edits add no side effect to a computation that had none.
class SideEffects {
 public:
  // Its own, or that of anything in its callees at any depth, dead or not.
  bool Has(const Instruction& instruction);
  bool Has(const Computation& computation);

 private:
  enum class Answer : uint8_t { kUnknown, kNo, kYes };

  Answer& AnswerFor(const Computation& computation);

  std::vector<Answer> answers_;  // By computation id.
};

}  // namespace hlo
