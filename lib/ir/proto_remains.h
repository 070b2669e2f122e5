// What a module that was read from a proto has beyond what HLO text can say.

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lib/types/literal.h"

namespace hlo {

// One run of a module, as a snapshot holds it.
struct RecordedRun {
  std::vector<Literal> arguments;  // Those of the first partition.
  Literal result;                  // Null if none was recorded.
};

struct ProtoRemains {
  std::optional<RecordedRun> run;
  // The fields of the HloModuleProto that nothing here reads, serialized. They are written again.
  std::string module_fields;
  // Lists what else the file held, which is not written again. It goes over the whole file.
  std::function<std::vector<std::string>()> find_unread;
};

}  // namespace hlo
