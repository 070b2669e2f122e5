// The forms in which a module itself is written: HLO text, and the two of a proto.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tools/hlo-opt/feature.h"

namespace hlo {

// What the extension of `path` asks for. All but those of protos stand for HLO text.
ModuleFormat FormatOfPath(std::string_view path);

// The name of the file for the module in `input_name`. It has one more extension if `format` would
// not fit the name, and none for gzip, since no output is compressed.
std::string ModuleFileName(std::string_view input_name, std::optional<ModuleFormat> format);

// Writes `module` as a proto to the job's output, and warns of all that the proto lacks.
absl::Status WriteProto(const Module& module, ModuleFormat format, Job& job);

}  // namespace hlo
