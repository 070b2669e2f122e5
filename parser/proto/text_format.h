// Protobuf's text format, which is turned into the binary one and back.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lib/support/source.h"

namespace hlo::proto {

// Whether `text` opens with a field of a module, or of a message around one.
bool LooksLikeTextFormat(std::string_view text);

struct BinaryFromText {
  std::string bytes;
  // The fields that our schema lacks, as parts of a sentence.
  std::vector<std::string> skipped;
};

// It throws a SyntaxError with a location in `source`.
BinaryFromText FromTextFormat(const Source& source);

// An HloProto around the HloModuleProto `module`, without its unknown fields.
std::string ToTextFormat(std::string_view module);

}  // namespace hlo::proto
