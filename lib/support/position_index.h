// A hash index over a list that its owner keeps and only appends to.

#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace hlo {

// It holds no keys, only eight bytes for each entry. So it takes a third of the memory of a general
// hash map, and growing it touches none of the keys. The tables of names depend on both.
class PositionIndex {
 public:
  static constexpr uint32_t kAbsent = UINT32_MAX;

  PositionIndex() { Clear(); }

  void Clear() {
    slots_.assign(kFewestSlots, Slot());
    size_ = 0;
  }

  // The position of the entry with this hash for which `matches(position)` holds, or kAbsent.
  template <typename Matches>
  [[gnu::always_inline]] uint32_t Find(uint32_t hash, Matches matches) const {
    return slots_[Probe(hash, matches)].position;
  }

  // As Find, but an absent entry gets the next position, where the owner must then append it.
  template <typename Matches>
  [[gnu::always_inline]] uint32_t FindOrAdd(uint32_t hash, Matches matches) {
    return FindOrAddAt(static_cast<uint32_t>(size_), hash, matches);
  }
  // For a list of which only some entries are indexed.
  template <typename Matches>
  [[gnu::always_inline]] uint32_t FindOrAddAt(uint32_t position, uint32_t hash, Matches matches) {
    // A small table grows faster, since each step costs the same for each entry.
    if (3 * size_ >= 2 * slots_.size()) [[unlikely]]
      Resize(slots_.size() * (slots_.size() <= 8192 ? 4 : 2));
    Slot& slot = slots_[Probe(hash, matches)];
    if (slot.position == kAbsent) {
      slot = {hash, position};
      ++size_;
    }
    return slot.position;
  }

  void Reserve(size_t count) {
    if (3 * count >= 2 * slots_.size()) Resize(std::bit_ceil(count * 3 / 2 + 1));
  }

  // Starts to load what a search for `hash` will look at.
  void Prefetch(uint32_t hash) const { __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]); }

 private:
  static constexpr size_t kFewestSlots = 32;

  struct Slot {
    uint32_t hash = 0;
    uint32_t position = kAbsent;
  };

  // The slot that has the entry, or the empty one where it belongs.
  template <typename Matches>
  [[gnu::always_inline]] size_t Probe(uint32_t hash, Matches matches) const {
    const size_t mask = slots_.size() - 1;
    for (size_t i = hash & mask;; i = (i + 1) & mask) {
      const Slot slot = slots_[i];
      if (slot.position == kAbsent || (slot.hash == hash && matches(slot.position))) return i;
    }
  }

  [[gnu::noinline]] void Resize(size_t slot_count) {
    for (const Slot slot : std::exchange(slots_, std::vector<Slot>(slot_count))) {
      if (slot.position == kAbsent) continue;
      slots_[Probe(slot.hash, [](uint32_t) { return false; })] = slot;
    }
  }

  std::vector<Slot> slots_;
  size_t size_ = 0;
};

}  // namespace hlo
