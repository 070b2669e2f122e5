// Remembers what a piece of text was read as. A dump repeats a few hundred shapes, attributes and
// shardings over and over, and a repeat then costs a hash and a comparison.

#pragma once

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/ir/annotations.h"
#include "lib/support/text_hash.h"
#include "parser/scanner.h"

namespace hlo {

// A newer spelling overwrites an older one with the same hash, so the size is bounded.
template <typename T>
class SpellingCache {
 public:
  // Reads `spelling`, which is next, or gives what it was read as before in this `context`. An
  // empty one, or one that `read` does not take exactly, is not remembered.
  template <typename Read>
  [[gnu::always_inline]] T Get(Scanner& in, std::string_view spelling, uint64_t context,
                               Read read) {
    if (const T* known = Take(in, spelling, context)) return *known;
    T value = read();
    Remember(in, spelling, context, value);
    return value;
  }

  // The two halves of Get.
  [[gnu::always_inline]] T* Take(Scanner& in, std::string_view spelling, uint64_t context) {
    if (spelling.empty() || slots_.empty()) return nullptr;
    Slot& slot = SlotOf(spelling, context);
    if (slot.context != context || !SameText(slot.spelling, spelling)) return nullptr;
    in.Skip(spelling);
    return &slot.value;
  }
  [[gnu::noinline]] void Remember(const Scanner& in, std::string_view spelling, uint64_t context,
                                  const T& value) {
    if (spelling.empty() || in.position() != spelling.data() + spelling.size()) return;
    if (++misses_ > slots_.size() / 2 && slots_.size() < kMostSlots) Grow();
    SlotOf(spelling, context) = {spelling, context, value};
  }

 private:
  static constexpr size_t kFewestSlots = 16;
  static constexpr size_t kMostSlots = 1024;

  struct Slot {
    std::string_view spelling;
    uint64_t context = 0;
    T value = {};
  };

  [[gnu::always_inline]] Slot& SlotOf(std::string_view spelling, uint64_t context) {
    return slots_[HashText(spelling, context) & (slots_.size() - 1)];
  }

  void Grow() {
    std::vector<Slot> larger(std::max(4 * slots_.size(), kFewestSlots));
    for (const Slot& slot : std::exchange(slots_, std::move(larger))) {
      if (!slot.spelling.empty()) SlotOf(slot.spelling, slot.context) = slot;
    }
  }

  std::vector<Slot> slots_;
  size_t misses_ = 0;
};

// The list in braces that is next, or "" for any other value.
inline std::string_view PeekListSpelling(Scanner& in) {
  constexpr size_t kLongest = 16384;
  in.Peek();
  const std::string_view rest = std::string_view(in.position(), in.end()).substr(0, kLongest);
  return rest.substr(0, RawDictionaryLength(rest));
}

}  // namespace hlo
