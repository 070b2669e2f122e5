// Lowers scan to a loop.

#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

struct ScanExpanderOptions {
  bool associative = true;
};

// The loop's state is the scan's result: the outputs so far, and then the carries.
Value ExpandScan(const Instruction& scan, const ScanExpanderOptions& options) {
  if (!options.associative && scan.Get(attr::kIsAssociative)) return {};
  const int64_t dimension = scan.Get(attr::kDimensions)[0];
  const int64_t carries = scan.Get(attr::kNumCarries);
  const Values operands = OperandsOf(scan);
  const Values inputs(operands.begin(), operands.end() - carries);
  const int64_t outputs = (scan.shape().is_tuple() ? scan.shape().tuple_size() : 1) - carries;
  Values initial;
  for (int64_t k = 0; k < outputs; ++k) {
    initial.push_back(Splat(scan.shape().is_tuple() ? scan.shape().element(k) : scan.shape(), 0));
  }
  const int64_t length = (inputs.empty() ? initial : inputs)[0].size(dimension);
  initial.insert(initial.end(), operands.end() - carries, operands.end());

  return PackLike(scan.shape(), Unpack(For(length, Tuple(initial), [&](Value round, Value state) {
                    const Value i = scan.Get(attr::kIsReverse) ? length - 1 - round : round;
                    Values arguments;
                    for (const Value& x : inputs)
                      arguments.push_back(Squeeze(DynamicSliceIn(x, dimension, i), dimension));
                    for (int64_t k = 0; k < carries; ++k) arguments.push_back(state[outputs + k]);
                    const Value step = Call(scan.callee(), arguments);
                    if (!step.ok()) return step;
                    Values next = Unpack(step);
                    for (int64_t k = 0; k < outputs; ++k) {
                      next[k] = DynamicUpdateSliceIn(state[k], ExpandDim(next[k], dimension),
                                                     dimension, i);
                    }
                    return Tuple(next);
                  })));
}

PassResult RunScanExpander(Module& module, const PassContext& context,
                           const ScanExpanderOptions& options) {
  return Lower(module, context, {Opcode::kScan},
               [&](Instruction& scan) { return ExpandScan(scan, options); });
}

}  // namespace

PassInfo DescribeScanExpander() {
  return DescribePass<ScanExpanderOptions>("scan_expander", "Lowers scan to a loop.",
                                           RunScanExpander,
                                           {{"associative", &ScanExpanderOptions::associative,
                                             "Also take scans that have is_associative=true."}})
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
