// Reads an HloModuleProto.

#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "lib/ir/module.h"

namespace hlo::proto {

struct ModuleAndRest {
  std::unique_ptr<Module> module;
  // The fields for which a module has no place, serialized.
  std::string other_fields;
};

// `bytes` lie in `source`. It throws a SyntaxError.
ModuleAndRest ReadModuleProto(std::string_view bytes, const std::shared_ptr<const Source>& source);

}  // namespace hlo::proto
