// Bit counts, high products and powers of integers.

#include "passes/elementwise/floats.h"
#include "passes/elementwise/formulas.h"

namespace hlo::formula {
namespace {

Value ShiftInZeros(const Value& x, int count) {
  return Elementwise(Opcode::kShiftRightLogical, {x, count});
}

// The lowest `bits` bits of `x`.
Value LowPart(const Value& x, int bits) {
  return bits < BitWidth(x.type()) ? x & ((uint64_t{1} << bits) - 1) : x;
}

}  // namespace

// Sums of 2, 4 and 8 neighbouring bits. A product then gathers all bytes in the top one.
Value PopulationCount(const Value& x, int bits) {
  const int width = BitWidth(x.type());
  const uint64_t each_byte = (UINT64_MAX >> (64 - width)) / 0xff;
  Value sums = LowPart(x, bits);
  sums = sums - (ShiftInZeros(sums, 1) & (0x55 * each_byte));
  sums = (sums & (0x33 * each_byte)) + (ShiftInZeros(sums, 2) & (0x33 * each_byte));
  sums = (sums + ShiftInZeros(sums, 4)) & (0x0f * each_byte);
  return ShiftInZeros(sums * each_byte, width - 8);
}

// Once the highest one is copied to all places below it, only the leading zeros are left.
Value LeadingZeros(const Value& x, int bits) {
  Value filled = LowPart(x, bits);
  for (int distance = 1; distance < bits; distance *= 2) {
    filled = filled | ShiftInZeros(filled, distance);
  }
  return PopulationCount(~filled, bits);
}

// Long multiplication with two digits, of which the upper one has the sign.
Value HighProduct(const Value& a, const Value& b, int bits) {
  if (bits < BitWidth(a.type())) return (a * b) >> bits;
  const int half = bits / 2;
  const Value a_low = LowPart(a, half);
  const Value b_low = LowPart(b, half);
  const Value a_high = a >> half;
  const Value b_high = b >> half;
  const Value first = a_high * b_low + ShiftInZeros(a_low * b_low, half);
  const Value second = a_low * b_high + LowPart(first, half);
  return a_high * b_high + (first >> half) + (second >> half);
}

// Squares and multiplies, a round for each bit of the largest exponent.
Value IntegerPower(const Value& base, const Value& exponent) {
  const bool is_signed = IsSigned(base.type());
  // Only 1 and -1 have whole reciprocals, and each is its own.
  const Value first = is_signed ? Convert((exponent >= 0) | (base == 1) | (base == -1), base.type())
                                : SplatLike(base, 1);
  const Value steps = is_signed ? Select(exponent < 0, exponent & 1, exponent) : exponent;
  return While(
      Tuple({first, base, steps}), [](const Value& state) { return Anywhere(state[2] > 0); },
      [](const Value& state) {
        const Value product = state[0];
        const Value square = state[1];
        const Value rest = state[2];
        return Tuple(
            {Select((rest & 1) != 0, product * square, product), square * square, rest >> 1});
      })[0];
}

}  // namespace hlo::formula
