// Lowers rng to Philox bits, from a counter that rng-get-and-update-state hands out.

#include <cmath>
#include <numbers>

#include "lib/types/float_format.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"
#include "passes/random/ciphers.h"

namespace hlo {
namespace {

// Fresh bits of 32 or 64 each. An instruction keeps its key, and gets a new counter each time it
// runs.
Value DrawBits(uint64_t key, IntSpan sizes, int width) {
  const Value counter = Apply(Opcode::kRngGetAndUpdateState, {},
                              Attributes().With(attr::kDelta, Product(sizes) * (width / 32)));
  const auto half = [&](int64_t i) { return Reshape(SliceIn(counter, 0, {i, i + 1}), {}); };
  return PhiloxBits(Scalar(ElementType::kU64, key), half(0), half(1), sizes, width).bits;
}

// In [0, 1), from the top bits.
Value DrawFraction(uint64_t key, IntSpan sizes, ElementType type) {
  const int digits = FormatOf(type).fraction_bits;
  const Value bits = DrawBits(key, sizes, BitWidth(type)) >> (BitWidth(type) - digits);
  return Convert(bits, type) * std::ldexp(1.0, -digits);
}

Value ExpandRng(const Instruction& rng, uint64_t key) {
  const ElementType type = rng.element_type();
  const IntSpan sizes = rng.shape().dimensions();
  const int width = BitWidth(type) == 64 ? 64 : 32;
  const ElementType wide = !IsFloat(type) ? UnsignedType(width)
                           : width == 64  ? type
                                          : ElementType::kF32;
  const Value a = Convert(rng.operand(0), wide);
  const Value b = Convert(rng.operand(1), wide);
  if (!IsFloat(type)) return Convert(a + DrawBits(key, sizes, width) % (b - a), type);

  if (rng.Get(attr::kDistribution) == Distribution::kNormal) {
    const Value u = DrawFraction(key, Concatenated({2}, sizes), wide);
    const Value radius = Sqrt(-2 * Log(1 - Squeeze(SliceIn(u, 0, {0, 1}), 0)));
    const Value angle = 2 * std::numbers::pi * Squeeze(SliceIn(u, 0, {1, 2}), 0);
    return Convert(a + b * radius * Cos(angle), type);
  }
  // Rounding may reach the end, which is excluded.
  const Value x = Convert(a + DrawFraction(key, sizes, wide) * (b - a), type);
  return Select(x < b, x, Convert(a, type));
}

PassResult RunRngExpander(Module& module, const PassContext& context) {
  uint64_t key = 0;
  return Lower(module, context, {Opcode::kRng},
               [&](Instruction& rng) { return ExpandRng(rng, key += 0x9e3779b97f4a7c15); });
}

}  // namespace

PassInfo DescribeRngExpander() {
  return DescribePass("rng-expander", "Lowers rng to Philox arithmetic on a global counter.",
                      RunRngExpander)
      .Keeping(Keeps::kDistribution);
}

}  // namespace hlo
