// Expands passes.def. The table is explicit because the linker drops a pass that only registers
// itself.

#include <utility>
#include <vector>

#include "passes/pass_info.h"
#include "passes/pipeline.h"

namespace hlo {

#define HLO_FAMILY(name, purpose)
#define HLO_PASS(describe) PassInfo describe();
#define HLO_PASSES(describe) std::vector<PassInfo> describe();
#include "passes/passes.def"

std::vector<PassInfo> BuiltInPasses() {
  std::vector<PassInfo> passes;
  PassFamily family;
#define HLO_FAMILY(name, purpose) family = {#name, purpose};
#define HLO_PASS(describe) passes.emplace_back(describe()).family = family;
#define HLO_PASSES(describe) \
  for (PassInfo & pass : describe()) passes.emplace_back(std::move(pass)).family = family;
#include "passes/passes.def"
  for (PassInfo& info : passes) {
    info.configure = [configure = std::move(info.configure)](const auto& settings) {
      absl::StatusOr<Pass> pass = configure(settings);
      if (pass.ok()) pass->is_built_in = true;
      return pass;
    };
  }
  return passes;
}

}  // namespace hlo
