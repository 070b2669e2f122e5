// Expands passes.def. The table is explicit because the linker drops a pass that only registers
// itself.

#include <vector>

#include "passes/pass_info.h"
#include "passes/pipeline.h"

namespace hlo {

#define HLO_PASS(describe) PassInfo describe();
#include "passes/passes.def"

std::vector<PassInfo> BuiltInPasses() {
  std::vector<PassInfo> passes;
#define HLO_PASS(describe) passes.push_back(describe());
#include "passes/passes.def"
  return passes;
}

}  // namespace hlo
