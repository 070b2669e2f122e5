// Iteration over a list in which removal leaves a null hole.

#pragma once

#include <cstddef>
#include <iterator>
#include <vector>

#include "absl/container/inlined_vector.h"

namespace hlo {

// Most computations are reducers of three instructions.
template <typename T>
using SlotVector = absl::InlinedVector<T*, 3>;

// The entries that are not null, up to the length that the list had when the range was made. The
// list may grow and gain holes meanwhile.
template <typename T>
class LiveRange {
 public:
  class Iterator {
   public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = T*;
    using difference_type = std::ptrdiff_t;
    using pointer = T* const*;
    using reference = T*;

    Iterator() = default;
    Iterator(const SlotVector<T>* slots, size_t index, size_t end)
        : slots_(slots), index_(index), end_(end) {
      SkipHoles(slots->data());
    }

    T* operator*() const { return current_; }
    [[gnu::always_inline]] Iterator& operator++() {
      T* const* const entries = slots_->data();
      ++index_;
      // A long list outgrows the cache, and most loops do too little to hide the wait.
      if (index_ + kLookAhead < end_) {
        const auto* ahead = reinterpret_cast<const char*>(entries[index_ + kLookAhead]);
        __builtin_prefetch(ahead);
        if (ahead != nullptr) __builtin_prefetch(ahead + sizeof(T));
      }
      SkipHoles(entries);
      return *this;
    }
    Iterator operator++(int) {
      Iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const Iterator& other) const { return index_ == other.index_; }

   private:
    static constexpr size_t kLookAhead = 16;

    [[gnu::always_inline]] void SkipHoles(T* const* entries) {
      for (; index_ != end_; ++index_) {
        current_ = entries[index_];
        if (current_ != nullptr) return;
      }
    }

    const SlotVector<T>* slots_ = nullptr;
    T* current_ = nullptr;
    size_t index_ = 0;
    size_t end_ = 0;
  };

  explicit LiveRange(const SlotVector<T>& slots) : slots_(&slots), end_(slots.size()) {}

  Iterator begin() const { return {slots_, 0, end_}; }
  Iterator end() const { return {slots_, end_, end_}; }
  std::vector<T*> ToVector() const { return {begin(), end()}; }

 private:
  const SlotVector<T>* slots_;
  size_t end_;
};

}  // namespace hlo
