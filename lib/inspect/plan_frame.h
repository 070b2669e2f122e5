// A BufferPlan as reached from the entry, which settles what its buffers are to the user.

#pragma once

#include <vector>

#include "lib/analysis/source_map.h"
#include "lib/memory/buffer_plan.h"
#include "lib/memory/sizes.h"

namespace hlo {

struct PlanFrame {
  PlanFrame Enter(const BufferPlan::Visit& visit, SourceMap& sources) const {
    PlanFrame inner = {visit.plan, sources.Enter(*plan->sequence[visit.time], context),
                       Capped(shards * visit.shards)};
    for (const int32_t id : visit.state) inner.state_kinds.push_back(KindOf(plan->buffers[id]));
    return inner;
  }

  double BytesOf(const Buffer& buffer) const { return Capped(shards * buffer.counted_bytes()); }

  BufferKind KindOf(const Buffer& buffer) const {
    const bool is_state = buffer.home != Buffer::kNone && !state_kinds.empty();
    return is_state ? state_kinds[buffer.home] : buffer.kind;
  }

  // A loop's state belongs to what computes it, and not to the loop.
  Provenance ProvenanceOf(const Buffer& buffer, SourceMap& sources) const {
    if (buffer.writer == nullptr) return sources.Of(*buffer.source, context);
    const bool is_inside = buffer.source->Is(Opcode::kParameter);
    return sources.Of(*buffer.writer, is_inside ? context : sources.Enter(*buffer.source, context));
  }

  const BufferPlan* plan;
  SourceMap::Context context = {};
  double shards = 1;
  std::vector<BufferKind> state_kinds = {};  // In the body of a loop: by leaf.
};

}  // namespace hlo
