// The operands or the callees of an Operation.

#pragma once

#include <array>
#include <functional>
#include <initializer_list>
#include <memory>
#include <type_traits>
#include <utility>

#include "absl/types/span.h"

namespace hlo {

// A span with its own copy of the pointers, so that it may outlive the list that it was made from.
// A short copy lies in the object itself.
template <typename T>
class PointerList : public absl::Span<T* const> {
 public:
  using View = absl::Span<T* const>;

  // NOLINTNEXTLINE(modernize-use-equals-default): that would fill `few_` with zeros.
  PointerList() {}
  PointerList(std::initializer_list<T*> items) { Assign({items.begin(), items.size()}); }
  PointerList(T* const* items, size_t count) { Assign({items, count}); }
  template <typename List>
  // NOLINTNEXTLINE(google-explicit-constructor): it stands for a span.
  requires std::is_convertible_v<const List&, View> PointerList(const List& items) {
    Assign(items);
  }
  PointerList(const PointerList& other) : View() { Assign(other); }
  PointerList(PointerList&& other) noexcept : View() { Take(other); }
  PointerList& operator=(const PointerList& other) {
    if (this != &other) *this = PointerList(other);
    return *this;
  }
  PointerList& operator=(PointerList&& other) noexcept {
    if (this != &other) Take(other);
    return *this;
  }
  ~PointerList() = default;

  // Without a copy, for `items` that outlive the result.
  static PointerList Borrow(View items) {
    PointerList list;
    list.view() = items;
    return list;
  }

 private:
  View& view() { return *this; }

  void Assign(View items) {
    if (items.size() > few_.size()) many_.reset(new T*[items.size()]);
    T** const copy = items.size() > few_.size() ? many_.get() : few_.data();
    for (size_t i = 0; i < items.size(); ++i) copy[i] = items[i];
    view() = View(copy, items.size());
  }

  void Take(PointerList& other) {
    view() = std::exchange(other.view(), {});
    many_ = std::move(other.many_);
    const std::less_equal<> in_order;
    if (in_order(other.few_.data(), this->data()) &&
        in_order(this->end(), other.few_.data() + other.few_.size())) {
      Assign(*this);
    }
  }

  std::array<T*, 3> few_;
  std::unique_ptr<T*[]> many_;
};

}  // namespace hlo
