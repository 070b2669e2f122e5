// Applies the patterns that the context points to.

#include "lib/patterns/pattern_set.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

PassResult RunRewrite(Module& module, const PassContext& context) {
  return context.patterns != nullptr ? context.patterns->Apply(module, context) : false;
}

}  // namespace

PassInfo DescribeRewrite() {
  return DescribePass("rewrite", "Applies the rewrites of --patterns.", RunRewrite)
      .Keeping(+[](const PassContext& context) {
        return context.math == MathMode::kFast ? Keeps::kOrdinaryValue : Keeps::kValueUpToRounding;
      });
}

}  // namespace hlo
