// The forms in which a module itself is written: HLO text, and the two of a proto.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "lib/ir/module.h"
#include "lib/support/status.h"

namespace hlo {

enum class ModuleFormat : uint8_t { kHlo, kBinaryProto, kTextProto };

// What the extension of `path` asks for. All but those of protos stand for HLO text.
ModuleFormat FormatOfPath(std::string_view path);

// The name of the file for the module in `input_name`. It has one more extension if `format` would
// not fit the name, and none for gzip, since no output is compressed.
std::string ModuleFileName(std::string_view input_name, std::optional<ModuleFormat> format);

// Fails if the module's text would not read back as the module. That takes a proto or a pass: it
// never holds for a module as it was read from text.
absl::Status CheckTextCanHold(const Module& module);

}  // namespace hlo
