// Messages that point into the input:
//
//   model.hlo:7:8: error: add needs operands of one shape, but got f32[8] and f32[4]
//     ROOT sum = f32[8] add(a, b)
//          ^~~
//   model.hlo:6:3: note: 'b' is defined here as f32[4]

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "lib/support/source.h"

namespace hlo {

struct Diagnostic {
  struct Note {
    Location location;
    std::string message;
  };

  Location location;
  std::string message;
  std::vector<Note> notes = {};
};

// One error made of all `diagnostics`; OK if there are none. `source` may be null.
absl::Status ToStatus(const Source* source, absl::Span<const Diagnostic> diagnostics);

// One message of any severity ("error", "warning", "note"), without a final newline.
std::string RenderMessage(const Source* source, Location location, std::string_view severity,
                          std::string_view message);

// Whether `status` came from ToStatus, and so starts with a position and a severity.
bool IsRendered(const absl::Status& status);

// `status` with one more line, such as a note that names the pass at fault.
absl::Status WithLine(const absl::Status& status, std::string_view line);

// The same message under another code.
absl::Status WithCode(const absl::Status& status, absl::StatusCode code);

// Rendered messages with terminal colours added.
std::string Colorize(std::string_view messages);

}  // namespace hlo
