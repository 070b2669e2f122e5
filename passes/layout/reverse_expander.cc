// Lowers reverse to slices and concatenations.

#include <bit>

#include "lib/build/windows.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// With a power of two for a length, reversing flips each bit of an element's place. A round deals
// the two halves into each other, the second first: that flips the top bit and makes it the lowest.
Value ReverseByShuffles(const Value& x, int64_t d) {
  const int64_t n = x.size(d);
  const int rounds = std::bit_width<uint64_t>(n - 1);
  const int64_t half = int64_t{1} << (rounds - 1);
  const Value shuffled =
      For(rounds, PadIn(x, 0, d, {.low = half - (n - half)}), [&](Value, Value y) {
        const Value first = ExpandDim(SliceIn(y, d, {0, half}), d + 1);
        const Value second = ExpandDim(SliceIn(y, d, {half, 2 * half}), d + 1);
        return Reshape(Concatenate({second, first}, d + 1), y.sizes());
      });
  return SliceIn(shuffled, d, {0, n});
}

Value ReverseBySlices(const Value& x, int64_t d) {
  Values slices;
  for (int64_t i = x.size(d); i > 0; --i) slices.push_back(SliceIn(x, d, {i - 1, i}));
  return Concatenate(slices, d);
}

Value ExpandReverse(const Instruction& reverse) {
  Value x = reverse.operand(0);
  if (x.shape().element_count() == 0) return x;
  for (const int64_t d : reverse.Get(attr::kDimensions)) {
    if (x.ok()) x = x.size(d) > kMaxUnrolled ? ReverseByShuffles(x, d) : ReverseBySlices(x, d);
  }
  return x;
}

PassResult RunReverseExpander(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kReverse}, ExpandReverse);
}

}  // namespace

PassInfo DescribeReverseExpander() {
  return DescribePass("reverse-expander", "Lowers reverse to slices and concatenations.",
                      RunReverseExpander)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
