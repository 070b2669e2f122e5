// Finds instructions by their ids in a proto, which have gaps and may be of any size.

#pragma once

#include <cstdint>
#include <vector>

#include "lib/support/position_index.h"
#include "parser/proto/wire.h"

namespace hlo::proto {

// The ids of one computation, each with its position in the file.
class IdIndex {
 public:
  static constexpr uint32_t kAbsent = PositionIndex::kAbsent;

  // The high half of an id repeats that of the computation, or in old files is zero.
  static uint32_t LocalPart(int64_t id) { return static_cast<uint32_t>(id); }

  void Clear() {
    ids_.clear();
    index_.Clear();
  }

  // Gives `id` the next position.
  void Add(int64_t id) {
    const uint32_t local = LocalPart(id);
    if (id < 0 || local > INT32_MAX) Refuse("the id ", id, " is out of range");
    const auto is_it = [&](uint32_t position) { return ids_[position] == local; };
    if (index_.FindOrAdd(MixWords(local, 0), is_it) != ids_.size()) {
      Refuse("an earlier instruction has the id ", id, " too");
    }
    ids_.push_back(local);
  }

  uint32_t Find(int64_t id) const {
    const uint32_t local = LocalPart(id);
    return index_.Find(MixWords(local, 0),
                       [&](uint32_t position) { return ids_[position] == local; });
  }

  // By position.
  const std::vector<uint32_t>& local_ids() const { return ids_; }

 private:
  std::vector<uint32_t> ids_;
  PositionIndex index_;
};

}  // namespace hlo::proto
