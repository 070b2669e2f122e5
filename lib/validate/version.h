// One state of a module, and what has been learned about it.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "lib/ir/module.h"
#include "lib/validate/trial.h"

namespace hlo::validate {

// A hash of each computation's instructions and their names, in module order.
std::vector<uint64_t> Fingerprints(const Module& module);

struct Version {
  explicit Version(const Module& original)
      : module(original.Clone()), fingerprints(Fingerprints(*module)) {}

  std::unique_ptr<Module> module;
  std::vector<uint64_t> fingerprints;  // By computation id.
  std::map<int, Outcome> outcomes;     // By sample number.
  // Why it, or an earlier version, could not be run whole. Finding that out can take long.
  absl::Status obstacle;
};

}  // namespace hlo::validate
