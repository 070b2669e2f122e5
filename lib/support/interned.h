// Interning for any type that can be printed: two values are the same if their text forms are.
// intern_table.h says how long they live.

#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "lib/support/intern_table.h"
#include "lib/support/output.h"
#include "lib/support/text_hash.h"

namespace hlo {

// A nullable handle to an interned T: pass it by value.
template <typename T>
class Interned {
 public:
  // What a handle points at. Containers of values of several types hold it as its base.
  struct Box : internal::InternedNode {
    Box(std::string_view printed, T boxed) : text(printed), value(std::move(boxed)) {}

    std::string text;
    T value;
  };

  Interned() = default;
  explicit Interned(T value) : ref_(Intern(value)) {}

  explicit operator bool() const { return ref_.get() != nullptr; }
  const T& operator*() const { return box().value; }
  const T* operator->() const { return &box().value; }
  std::string_view text() const { return box().text; }
  // A word that no other value has for as long as this one lives.
  uint64_t identity() const { return ref_.identity(); }
  const internal::InternedRef& erased() const { return ref_; }

  friend bool operator==(const Interned&, const Interned&) = default;
  template <typename H>
  friend H AbslHashValue(H state, const Interned& handle) {
    return H::combine(std::move(state), handle.ref_.get());
  }

 private:
  static internal::InternedRef Intern(T& value) {
    Output out;
    if constexpr (std::is_same_v<T, std::string>) {
      out << Quoted{value};
    } else {
      out << value;
    }
    return internal::InternedRef::Intern<Box>(
        HashText(out.text()), [&](const Box& known) { return known.text == out.text(); },
        [&] { return std::make_unique<Box>(out.text(), std::move(value)); });
  }

  const Box& box() const { return *static_cast<const Box*>(ref_.get()); }

  internal::InternedRef ref_;
};

template <typename T>
void Print(const Interned<T>& handle, Output& out) {
  out << handle.text();
}

}  // namespace hlo
