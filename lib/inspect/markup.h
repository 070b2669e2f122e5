// Users' text inside the files that other programs draw, where it must stay text.

#pragma once

#include <cstddef>
#include <string_view>

#include "lib/support/output.h"

namespace hlo {

// Each is cut after `max_bytes`, and has `?` for a control character and U+FFFD for a byte that is
// not UTF-8.

// Inside a quoted DOT label.
struct DotText {
  std::string_view text;
  size_t max_bytes = 48;
};
void Print(DotText dot, Output& out);

// Inside a quoted DOT tooltip, from which Graphviz strips backslashes twice.
struct DotTooltip {
  std::string_view text;
  size_t max_bytes = 400;
};
void Print(DotTooltip tooltip, Output& out);

// Inside an XML element or attribute.
struct XmlText {
  std::string_view text;
  size_t max_bytes = 400;
};
void Print(XmlText xml, Output& out);

}  // namespace hlo
