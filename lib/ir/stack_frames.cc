#include "lib/ir/stack_frames.h"

#include <utility>

namespace hlo {

int32_t StackFrames::FrameTable::Add(Frame frame) {
  const auto new_id = static_cast<int32_t>(relatives_.size());
  const uint64_t bit = uint64_t{1} << (frame.location_id & 63);
  const bool has_parent = frame.parent_id >= 0 && frame.parent_id < new_id;
  Relatives* const parent = has_parent ? &relatives_[frame.parent_id] : nullptr;
  Relatives own;
  if (has_parent && (parent->listed_locations & bit) == 0) {
    parent->listed_locations |= bit;
    own.older_sibling = std::exchange(parent->last_child, new_id);
  } else {
    for (int32_t id = has_parent ? parent->last_child : 0; id != 0;
         id = relatives_[id].older_sibling) {
      if ((*this)[id] == frame) return id;
    }
    const auto [entry, is_new] = unlisted_ids_.try_emplace(frame, new_id);
    if (!is_new) return entry->second;
  }
  rows_.push_back(frame);
  relatives_.push_back(own);
  return new_id;
}

}  // namespace hlo
