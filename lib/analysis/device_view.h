// Whether the shapes of a module are those of one device, or of all devices together.

#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "lib/ir/module.h"

namespace hlo {

// A sharded module is global until a partitioner has worked on it. Any other is per device.
enum class FigureView : uint8_t { kPerDevice, kGlobal };

// `per-device` or `global`.
std::string_view NameOf(FigureView view);

// A custom call that only says something about its operand, such as its sharding, and does no work.
bool IsMarkerCall(const Instruction& instruction);

// A snapshot, made in linear time.
class DeviceView {
 public:
  explicit DeviceView(const Module& module);

  FigureView view() const { return view_; }
  // What turns the instruction's own figures into those of the view. It is 1 but inside a
  // `shard_map` of a global module, where it is the number of shards. The instruction's callees
  // are multiplied by it too, so it counts from the start of its own computation.
  double Shards(const Instruction& instruction) const {
    const std::vector<double>& shards = shards_[instruction.parent()->id()];
    return shards.empty() ? 1 : shards[instruction.id()];
  }

 private:
  void FollowManualRegions(const Computation& computation, double devices);

  FigureView view_ = FigureView::kPerDevice;
  std::vector<std::vector<double>> shards_;  // By computation and instruction id; empty for all 1.
};

}  // namespace hlo
