// Immutable values that exist once in the process, and so compare and hash as pointers.
//
// Two values are the same if their text forms are. They are never freed: memory grows with the
// number of distinct values, not with the number of modules. Interning is thread-safe.

#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "lib/support/output.h"

namespace hlo {

// The part of an interned value that does not depend on its type.
struct InternedText {
  std::string text;
};

// The value of type `tag` that prints as `text`. If there is none yet, `make` allocates it.
const InternedText* FindOrIntern(const void* tag, std::string_view text,
                                 absl::FunctionRef<InternedText*()> make);

// A nullable handle to an interned T.
template <typename T>
class Interned {
 public:
  Interned() = default;
  explicit Interned(T value) {
    static char tag = 0;
    Output out;
    if constexpr (std::is_same_v<T, std::string>) {
      out << Quoted{value};
    } else {
      out << value;
    }
    box_ = FindOrIntern(&tag, out.text(), [&] {
      return new Box{{std::string(out.text())}, std::move(value)};
    });
  }

  // For containers that hold values of several types. `erased` must come from an Interned<T>.
  static Interned FromErased(const InternedText* erased) {
    Interned handle;
    handle.box_ = erased;
    return handle;
  }
  const InternedText* erased() const { return box_; }

  explicit operator bool() const { return box_ != nullptr; }
  const T& operator*() const { return static_cast<const Box*>(box_)->value; }
  const T* operator->() const { return &**this; }
  std::string_view text() const { return box_->text; }

  friend bool operator==(Interned, Interned) = default;
  template <typename H>
  friend H AbslHashValue(H state, Interned handle) {
    return H::combine(std::move(state), handle.box_);
  }

 private:
  struct Box : InternedText {
    T value;
  };

  const InternedText* box_ = nullptr;
};

template <typename T>
void Print(Interned<T> handle, Output& out) {
  out << handle.text();
}

}  // namespace hlo
