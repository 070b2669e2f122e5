// Finds instructions by their ids in a proto, which have gaps and may be of any size.

#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "parser/proto/wire.h"

namespace hlo::proto {

// The ids of one computation, each with its position in the file. Those near the first one, which
// are mostly all, index a table.
class IdIndex {
 public:
  static constexpr uint32_t kAbsent = UINT32_MAX;

  // The high half of an id repeats that of the computation, or in old files is zero.
  static uint32_t LocalPart(int64_t id) { return static_cast<uint32_t>(id); }

  // Starts a computation of `count` instructions.
  void Reset(size_t count) {
    ids_.clear();
    ids_.reserve(count);
    near_.assign(2 * count, kAbsent);
    if (!far_.empty()) far_ = {};
  }

  // Gives `id` the next position.
  void Add(int64_t id) {
    const uint32_t local = LocalPart(id);
    if (id < 0 || local > INT32_MAX) Refuse("the id ", id, " is out of range");
    if (ids_.empty()) least_near_ = local - std::min<uint32_t>(local, near_.size() / 2);
    const uint32_t slot = local - least_near_;
    uint32_t& position = slot < near_.size() ? near_[slot] : AddFar(local);
    if (position != kAbsent) Refuse("an earlier instruction has the id ", id, " too");
    position = ids_.size();
    ids_.push_back(local);
  }

  uint32_t Find(int64_t id) const {
    const uint32_t slot = LocalPart(id) - least_near_;
    return slot < near_.size() ? near_[slot] : FindFar(LocalPart(id));
  }

  // By position.
  const std::vector<uint32_t>& local_ids() const { return ids_; }

 private:
  [[gnu::noinline]] uint32_t& AddFar(uint32_t local) {
    return far_.try_emplace(local, kAbsent).first->second;
  }
  [[gnu::noinline]] uint32_t FindFar(uint32_t local) const {
    const auto found = far_.find(local);
    return found != far_.end() ? found->second : kAbsent;
  }

  std::vector<uint32_t> ids_;
  uint32_t least_near_ = 0;
  std::vector<uint32_t> near_;
  absl::flat_hash_map<uint32_t, uint32_t> far_;
};

}  // namespace hlo::proto
