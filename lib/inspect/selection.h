// Chooses the instructions that an extract keeps.

#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "lib/ir/module.h"

namespace hlo {

// A part of one computation.
struct Selection {
  enum class Fate : uint8_t { kLeftOut, kCopied, kInput };

  const Computation* computation = nullptr;
  std::vector<Fate> fates;  // By id.
  std::vector<const Instruction*> results;
};

Selection SelectWhole(const Computation& computation);

// `target`, with so many levels of its operands and of its users.
Selection SelectAround(const Instruction& target, int64_t height, int64_t users);

// Likewise the instructions of a scope, in each loop or function that has any. Empty if none has.
std::vector<Selection> SelectScope(const Module& module, std::string_view scope, int64_t height,
                                   int64_t users);

}  // namespace hlo
