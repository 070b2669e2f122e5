// The operands or the callees of an Operation.

#pragma once

#include <algorithm>
#include <initializer_list>
#include <memory>
#include <type_traits>
#include <utility>

#include "absl/types/span.h"

namespace hlo {

// A span with its own copy of the pointers, so that it may outlive the list that it was made from.
template <typename T>
class PointerList : public absl::Span<T* const> {
 public:
  using View = absl::Span<T* const>;

  PointerList() = default;
  PointerList(std::initializer_list<T*> items) { Assign({items.begin(), items.size()}); }
  PointerList(T* const* items, size_t count) { Assign({items, count}); }
  template <typename List>
  // NOLINTNEXTLINE(google-explicit-constructor): it stands for a span.
  requires std::is_convertible_v<const List&, View> PointerList(const List& items) {
    Assign(items);
  }
  PointerList(const PointerList& other) : View() { Assign(other); }
  PointerList(PointerList&& other) noexcept
      : View(std::exchange<View>(other, {})), copy_(std::move(other.copy_)) {}
  PointerList& operator=(PointerList other) noexcept {
    std::swap<View>(*this, other);
    copy_.swap(other.copy_);
    return *this;
  }
  ~PointerList() = default;

  // Without a copy, for `items` that outlive the result.
  static PointerList Borrow(View items) {
    PointerList list;
    static_cast<View&>(list) = items;
    return list;
  }

 private:
  void Assign(View items) {
    if (items.empty()) return;
    copy_.reset(new T*[items.size()]);
    std::copy(items.begin(), items.end(), copy_.get());
    static_cast<View&>(*this) = View(copy_.get(), items.size());
  }

  std::unique_ptr<T*[]> copy_;
};

}  // namespace hlo
