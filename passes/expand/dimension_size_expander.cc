// Lowers get-dimension-size to a constant, unless a size of its array is set at run time.

#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

PassResult RunDimensionSizeExpander(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kGetDimensionSize}, [](Instruction& query) {
    const int64_t size = query.operand(0)->shape().dimension(query.Get(attr::kDimensions)[0]);
    if (size > INT32_MAX) return Unsupported("the size does not fit an s32");
    return Scalar(query.element_type(), size);
  });
}

}  // namespace

PassInfo DescribeDimensionSizeExpander() {
  return DescribePass("dimension-size-expander", "Lowers get-dimension-size to a constant.",
                      RunDimensionSizeExpander)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
