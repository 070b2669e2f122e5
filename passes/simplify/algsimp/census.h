// Tells how many instructions a rewrite would free, without making it.

#pragma once

#include <cstdint>
#include <vector>

#include "lib/ir/module.h"
#include "passes/simplify/sparse_table.h"

namespace hlo::algsimp {

// One census serves any number of counts, each in time linear in what it looks at.
class Census {
 public:
  // Starts a count in `computation`.
  void Begin(const Computation& computation);
  // Notes that the rewrite gives `instruction` a new user.
  void Keep(const Instruction& instruction) { entries_[instruction].kept = true; }
  // Calls `visit` on `root` and on all that dies with it, until that returns false.
  void ForEachFreed(const Instruction& root, absl::FunctionRef<bool(const Instruction&)> visit);

 private:
  struct Entry {
    const Instruction* last_lost_user = nullptr;
    uint32_t lost_users = 0;
    bool kept = false;
  };

  SparseTable<Entry> entries_;
  std::vector<const Instruction*> dying_;
};

}  // namespace hlo::algsimp
