// Makes the start and the done of each collective one operation.

#include "lib/analysis/target.h"
#include "lib/rewrite/editor.h"
#include "passes/collectives/async_pairs.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

PassResult RunAsyncCollectiveReplacer(Module& module, const PassContext& context,
                                      const CollectiveKinds& kinds) {
  const auto is_chosen = [&](const Instruction& done) {
    if (context.target != nullptr && context.target->HasOperation(done)) return false;
    return kinds.Has(CollectiveEndedBy(done).value_or(Opcode::kUnknown));
  };
  Editor editor(module, context);
  editor.ForEach({}, is_chosen, [&](Instruction& done) { MakeSynchronous(done, editor); });
  return editor.Finish();
}

}  // namespace

PassInfo DescribeAsyncCollectiveReplacer() {
  return DescribePass<CollectiveKinds>("async-collective-replacer",
                                       "Makes asynchronous collectives synchronous.",
                                       RunAsyncCollectiveReplacer, CollectiveKinds::Options())
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
