// Finds the module in a binary file, which does not say what message it holds, and reads what the
// messages around the module add.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/ir/module_config.h"
#include "lib/ir/proto_remains.h"

namespace hlo::proto {

struct Wrapping {
  enum class Kind : uint8_t {
    kBare,
    kHloProto,  // Or HloUnoptimizedSnapshot or HloModuleProtoWithConfig, which begin alike.
    kSnapshot,
    kStreamed,
  };

  Kind kind = Kind::kBare;
  std::string_view outer;   // The outermost message.
  std::string_view module;  // As much of it as there is.
  std::string_view stream;  // kStreamed: what follows the message.
};

// Nothing if `file` holds no module, nor the start of one.
std::optional<Wrapping> FindModule(std::string_view file);

// Refuses a file that is cut off, and says where it ends.
void RequireWhole(const Wrapping& wrapping);

struct WrapperContents {
  std::optional<RecordedRun> run;
  // What it holds that a module written alone will lack, as parts of a sentence.
  std::vector<std::string> extras;
};

// Adds to `config` what a configuration beside the module says.
WrapperContents ReadWrapper(const Wrapping& wrapping, ModuleConfig& config);

}  // namespace hlo::proto
