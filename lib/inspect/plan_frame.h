// A BufferPlan as reached from the entry, which settles what its buffers are to the user.

#pragma once

#include <vector>

#include "lib/analysis/source_map.h"
#include "lib/memory/buffer_plan.h"
#include "lib/memory/sizes.h"

namespace hlo {

struct PlanFrame {
  PlanFrame Enter(const BufferPlan::Visit& visit, SourceMap& sources) const;

  double BytesOf(const Buffer& buffer) const { return Capped(shards * buffer.counted_bytes()); }

  BufferKind KindOf(const Buffer& buffer) const {
    const bool is_state = buffer.home != Buffer::kNone && buffer.home < std::ssize(state_kinds);
    return is_state ? state_kinds[buffer.home] : buffer.kind;
  }

  // What a loop stacks up or a call returns belongs to what computes it, and not to the loop.
  Provenance ProvenanceOf(const Buffer& buffer, SourceMap& sources) const;

  const BufferPlan* plan;
  SourceMap::Context context = {};
  double shards = 1;
  bool is_loop_body = false;
  std::vector<BufferKind> state_kinds = {};  // Of the visit's `state`.
};

}  // namespace hlo
