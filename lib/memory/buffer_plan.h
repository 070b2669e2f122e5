// The arrays that one computation holds in memory, and from when to when.
//
// A plan sums up its callees' plans instead of inlining them, so a module takes linear time however
// often its computations are called.

#pragma once

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/analysis/device_view.h"
#include "lib/ir/module.h"

namespace hlo {

// Who owns a computation's parameters.
enum class PlanRole : uint8_t {
  kEntry,     // They live throughout, unless they are donated.
  kLoopBody,  // It owns those that it changes, and borrows the others.
  kCallee,    // It borrows them, except for those that a loop changes into a result.
};

enum class BufferKind : uint8_t { kArgument, kConstant, kTemporary, kBorrowed };

// One array. Times are positions in the plan's sequence.
struct Buffer {
  static constexpr int32_t kNone = -1;

  // Constants are there all along, and what is borrowed counts in the caller.
  double counted_bytes() const {
    return kind == BufferKind::kArgument || kind == BufferKind::kTemporary ? bytes : 0;
  }

  const Instruction* source = nullptr;
  ShapeIndex index;  // In the shape of `source`.
  Shape shape;
  double bytes = 0;  // 0 in another memory space than the plan's.
  int32_t first = 0;
  int32_t last = 0;
  BufferKind kind = BufferKind::kTemporary;
  bool is_result = false;
  // While `source` runs, its callee counts this buffer.
  bool is_held_by_callee = false;
  // The buffer of a parameter whose memory this one has. Those come first, leaf by leaf.
  int32_t home = kNone;
};

struct BufferPlan {
  // The run of one callee.
  struct Visit {
    int32_t time = 0;
    const BufferPlan* plan = nullptr;
    double shards = 1;          // See DeviceView.
    bool holds_results = true;  // False for a loop's condition.
    bool is_loop_body = false;
    // By leaf of the callee's parameters: the caller's buffer that it turns into, or kNone.
    std::vector<int32_t> state = {};
  };

  std::vector<Instruction*> sequence;
  std::vector<Buffer> buffers;
  std::vector<int32_t> results;  // The buffer of each leaf of the root.
  std::vector<Visit> visits;     // By time.

  double peak_bytes = 0;  // Of counted bytes, with those of callees.
  int32_t peak_time = 0;
  int32_t peak_visit = Buffer::kNone;  // If the peak lies inside one.
};

struct PlanOptions {
  PlanRole role = PlanRole::kEntry;
  int8_t memory_space = 0;
};

// Gives the plan of callee `slot` of a call, conditional or while.
using CalleePlans = absl::FunctionRef<const BufferPlan&(const Instruction& caller, size_t slot)>;

// `sequence` is a whole computation of a valid module.
BufferPlan PlanBuffers(std::vector<Instruction*> sequence, const PlanOptions& options,
                       const DeviceView& devices, CalleePlans callee_plans);

}  // namespace hlo
