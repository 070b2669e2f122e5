// Users' text on one line of a terminal.

#pragma once

#include <string_view>

#include "lib/support/output.h"

namespace hlo {

// Prints as it stands, but with `?` for each control character.
struct Printable {
  std::string_view text;
};

inline void Print(Printable printable, Output& out) {
  for (const char c : printable.text) {
    out << (static_cast<unsigned char>(c) < ' ' || c == '\x7f' ? '?' : c);
  }
}

}  // namespace hlo
