// In a scheduled module, makes synchronous the collectives that overlap with nothing but each
// other.

#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/rewrite/editor.h"
#include "passes/collectives/async_pairs.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

std::vector<Instruction*> FindIdleDones(const Computation& computation) {
  std::vector<Instruction*> dones;
  absl::flat_hash_set<const Instruction*> in_flight;  // Started since the last other work.
  for (Instruction* x : computation.schedule()) {
    if (CollectiveStartedBy(*x)) {
      in_flight.insert(x);
    } else if (!CollectiveEndedBy(*x)) {
      in_flight.clear();
    } else if (in_flight.contains(x->operand(0))) {
      dones.push_back(x);
    }
  }
  return dones;
}

PassResult RunConvertAsyncCollectivesToSync(Module& module, const PassContext& context) {
  Editor editor(module, context);
  editor.ForEachComputation({}, [&](Computation& computation) {
    for (Instruction* done : FindIdleDones(computation)) MakeSynchronous(*done, editor);
  });
  return editor.Finish();
}

}  // namespace

PassInfo DescribeConvertAsyncCollectivesToSync() {
  return DescribePass("convert-async-collectives-to-sync",
                      "Makes collectives synchronous that overlap with no other work.",
                      RunConvertAsyncCollectivesToSync)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
