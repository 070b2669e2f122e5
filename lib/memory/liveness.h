// What a run of a module holds in memory at each step.

#pragma once

#include <cstdint>
#include <deque>
#include <set>
#include <vector>

#include "lib/analysis/device_view.h"
#include "lib/ir/module.h"
#include "lib/memory/buffer_plan.h"

namespace hlo {

// Follows the schedule, or without one the order that LowMemoryOrder gives. A snapshot of a valid
// module, which it points into.
class Liveness {
 public:
  // Only the arrays in `memory_space` have a size.
  Liveness(const Module& module, const DeviceView& devices, int8_t memory_space = 0);

  const BufferPlan& entry() const { return plans_.back(); }
  // Of all computations that have a plan. They are in memory for the whole run.
  const std::vector<const Buffer*>& constants() const { return constants_; }
  double constant_bytes() const { return constant_bytes_; }
  double peak_bytes() const { return entry().peak_bytes + constant_bytes_; }
  // The other memory spaces that an array is in.
  const std::set<int8_t>& other_spaces() const { return other_spaces_; }

 private:
  void TakeNote(const BufferPlan& plan);

  int8_t memory_space_;
  std::deque<BufferPlan> plans_;
  std::vector<const Buffer*> constants_;
  double constant_bytes_ = 0;
  std::set<int8_t> other_spaces_;
};

}  // namespace hlo
