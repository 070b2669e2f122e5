// Moves uses from one value to another, and edits parameter lists together with their callers.
//
// The two belong together: a fusion that gets a new operand has its repeated operands merged, and a
// parameter is renumbered by redirecting it to a new one.

#pragma once

#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/ir/module.h"

namespace hlo {

class Redirector {
 public:
  // See Rewriter::Redirect.
  void Redirect(Instruction& old_value, Instruction& replacement);

  // Removes `dead`, which are parameters of one computation, and makes the later ones anew. Its
  // callers, which are calls, fusions or async starts, lose those operands. Returns the operands.
  std::vector<Instruction*> DropParameters(InstructionSpan dead);

 private:
  bool MayHaveRepeats(const Instruction& fusion, const Instruction& new_operand);
  bool MayMerge(const Instruction& fusion, int64_t first_repeat) const;
  void MergeRepeatedOperands(Instruction& fusion);
  void CloseParameterGaps(Computation& computation, InstructionSpan dead);

  // Fusions with many operands that have been searched for repeats.
  absl::flat_hash_set<const Instruction*> searched_;
  int merge_depth_ = 0;
  bool dropping_ = false;
};

}  // namespace hlo
