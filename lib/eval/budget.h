// The interpreter's account of memory and work.

#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/container/flat_hash_map.h"
#include "lib/support/status.h"
#include "lib/types/literal.h"

namespace hlo::eval {

// The work of starting one instruction, or one strided loop. A step is roughly a nanosecond.
inline constexpr double kStartupWork = 200;

// In double, so that products of sizes from the input cannot overflow.
struct Cost {
  double work = 0;
  double bytes = 0;  // Needed for a moment, beside the values that are held.
};

// The elements in all arrays of `shape`.
double ElementCount(Shape shape);

class Budget {
 public:
  Budget(int64_t max_memory, int64_t max_work) : max_memory_(max_memory), max_work_(max_work) {}

  // Takes nothing if it fails.
  absl::Status Spend(Cost cost);

  // Counts a value as alive, until as many calls of Release. Shared data counts once.
  void Hold(const Literal& value) { Count(value, 1); }
  void Release(const Literal& value) { Count(value, -1); }

  int64_t work_done() const { return work_done_; }

 private:
  void Count(const Literal& value, int change);

  int64_t max_memory_;
  int64_t max_work_;
  int64_t bytes_held_ = 0;
  int64_t work_done_ = 0;
  absl::flat_hash_map<const std::byte*, int64_t> holders_;
};

}  // namespace hlo::eval
