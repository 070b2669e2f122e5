// Lets the parser register each name while it is still in the cache, and not all of them at the end
// of a long computation. The names come out as Module::AddComputation alone would make them.

#pragma once

#include <cstdint>

#include "lib/ir/module.h"

namespace hlo::internal {

// While it is in use, nothing else may give names in the module.
class EarlyNames {
 public:
  explicit EarlyNames(Module& module) : module_(module) {}

  // Call this for each new instruction of a computation that has not joined the module yet.
  void Take(const Instruction& newest);
  Computation* AddComputation(Computation* computation);

 private:
  Module& module_;
  // The first `count_` instructions of `computation_` have their names.
  const Computation* computation_ = nullptr;
  uint32_t count_ = 0;
};

}  // namespace hlo::internal
