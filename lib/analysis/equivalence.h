// Two senses in which computations can be equal. Each costs time linear in the computations asked
// about, and never compares them pairwise.

#pragma once

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/analysis/numbering.h"
#include "lib/ir/module.h"

namespace hlo {

// Whether an instruction is a function of its operands alone, so that two that look the same give
// the same value. Its callees are not considered.
bool IsFunctionOfOperands(const Instruction& instruction);

// Computations that return the same value: they have the same thread and number of parameters, and
// their roots unfold to the same expression. Shardings and whatever the root does not depend on are
// not looked at, so the caller must rule out side effects.
class ValueClasses {
 public:
  // Remembered, so edits between calls must keep the value of each computation. They may drop
  // parameters.
  uint32_t Of(const Computation& computation);

 private:
  struct Entry {
    uint32_t number = 0;
    int64_t parameter_count = -1;
  };

  bool IsKnown(const Computation& computation) const;
  void Classify(const Computation& computation);
  uint32_t NumberOf(const Instruction& instruction);

  Numbering numbering_;
  Words words_;
  std::vector<Entry> entries_;    // By computation id.
  std::vector<uint32_t> values_;  // By instruction id, for the computation in hand.
  std::vector<const Computation*> pending_;
};

struct Structure {
  // Equal for computations that differ at most in callees, control edges, and the values of
  // constants that XLA deems inessential. Its deduplicator keeps one candidate for each outline.
  uint32_t outline = 0;
  // Equal for computations that differ at most in names, metadata, statistics and schedule.
  uint32_t whole = 0;
};

// Computations of which one can stand for the other, dead code and side effects included.
class StructureClasses {
 public:
  // Callees count as equal if `callee_class` gives them the same number.
  Structure Of(const Computation& computation,
               absl::FunctionRef<uint32_t(const Computation&)> callee_class);

 private:
  void AddToOutline(const Instruction& instruction);

  Numbering numbering_;
  Words outline_;
  Words details_;
  std::vector<uint32_t> positions_;  // By instruction id.
};

}  // namespace hlo
