// Estimates the arithmetic and the memory traffic of one run of a module.
//
// Amounts are doubles, as nested loops soon overflow any integer. They stop at kMaxAmount, so that
// no product of two is infinite.

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/ir/module.h"

namespace hlo {

inline constexpr double kMaxAmount = 1e150;

struct Cost {
  double flops = 0;
  double bytes = 0;  // Read and written.
};

// The module must be valid, and must not change while the model is in use.
class CostModel {
 public:
  explicit CostModel(const Module& module);

  // Of the entry, with all that it calls. A conditional counts as its costliest branch.
  Cost total() const { return total_; }
  // What total() leaves out, and how many instructions of each kind.
  const std::map<std::string, int64_t>& uncounted() const { return uncounted_; }
  // How often it runs if every branch is taken; 0 if the entry does not reach it.
  double runs(const Computation& computation) const { return runs_[computation.id()]; }

  // Without padding; the sum of the leaves for a tuple.
  double BytesOf(Shape shape);
  double OperandBytes(const Instruction& instruction);

 private:
  double CallCount(const Instruction& caller, size_t slot);
  double Trips(const Instruction& loop);
  Cost CostOf(const Instruction& instruction);
  double OwnBytes(const Instruction& instruction);
  double FusionBytes(const Instruction& fusion);

  Cost total_;
  std::vector<Cost> costs_;   // Of one run, by computation id.
  std::vector<double> runs_;  // By computation id.
  std::map<std::string, int64_t> uncounted_;
  absl::flat_hash_map<Shape, double> tuple_bytes_;
  absl::flat_hash_map<const Instruction*, double> trip_counts_;
};

}  // namespace hlo
