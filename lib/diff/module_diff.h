// Compares two modules as programs. Names, order and metadata do not count, and an instruction is
// not changed just because something that feeds it is.

#pragma once

#include <string>
#include <utility>
#include <vector>

#include "lib/ir/module.h"
#include "lib/support/output.h"

namespace hlo {

// Points into both modules. A null `before` means added, and a null `after` removed.
struct ModuleDiff {
  struct Setting {
    std::string name;
    std::string before;
    std::string after;
  };

  struct InstructionChange {
    const Instruction* before = nullptr;
    const Instruction* after = nullptr;
    std::vector<std::string> aspects = {};  // What differs, such as "shape" or "dimensions".
    // The old and the new operand, where they differ under one name.
    std::vector<std::pair<const Instruction*, const Instruction*>> namesakes = {};
  };

  struct ComputationChange {
    const Computation* before = nullptr;
    const Computation* after = nullptr;
    std::vector<Setting> settings = {};
    std::vector<InstructionChange> instructions = {};
  };

  bool empty() const { return header.empty() && computations.empty(); }

  std::vector<Setting> header;
  std::vector<ComputationChange> computations;
  // Pairs of constants that may differ or not, since at least one is `{...}`. They are no change.
  std::vector<std::pair<const Instruction*, const Instruction*>> elided = {};
};

// Takes linear time. The modules need not be valid.
ModuleDiff DiffModules(const Module& before, const Module& after);

// Each change with its file and line, and then a count. Nothing if there is no change.
void Print(const ModuleDiff& diff, Output& out);

}  // namespace hlo
