// Lowers stochastic-convert: the magnitude rounds up if the random bits are below its fraction.

#include <cmath>

#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// The last convert stops at the ends of the type, and gives 0 for NaN.
Value DecomposeStochasticConvert(const Instruction& convert) {
  const ElementType type = convert.element_type();
  if (!IsSigned(type))
    return Invalid("stochastic-convert is defined for signed integers, not ", type);
  const Value random = convert.operand(1);
  const Value x = Convert(convert.operand(0),
                          BitWidth(random.type()) == 64 ? ElementType::kF64 : ElementType::kF32);
  const Value size = Abs(x);
  const Value whole = Floor(size);
  const Value threshold =
      Convert((size - whole) * std::ldexp(1.0, BitWidth(random.type())), random.type());
  const Value rounded = Select(random < threshold, whole + 1, whole);
  return Convert(Select(x < 0, -rounded, rounded), type);
}

PassResult RunStochasticConvertDecomposer(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kStochasticConvert}, DecomposeStochasticConvert);
}

}  // namespace

PassInfo DescribeStochasticConvertDecomposer() {
  return DescribePass("stochastic_convert_decomposer",
                      "Lowers stochastic-convert to comparisons and selects.",
                      RunStochasticConvertDecomposer)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
