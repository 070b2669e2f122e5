// Expands passes.def. The table is explicit because the linker drops a pass that only registers
// itself.

#include <vector>

#include "passes/pass_info.h"
#include "passes/pipeline.h"

namespace hlo {

#define HLO_FAMILY(name, purpose)
#define HLO_PASS(describe) PassInfo describe();
#include "passes/passes.def"

std::vector<PassInfo> BuiltInPasses() {
  std::vector<PassInfo> passes;
  PassFamily family;
#define HLO_FAMILY(name, purpose) family = {#name, purpose};
#define HLO_PASS(describe) passes.emplace_back(describe()).family = family;
#include "passes/passes.def"
  return passes;
}

}  // namespace hlo
