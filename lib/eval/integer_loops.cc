// Elementwise operations on integers and pred, widened to 64 bits. Nothing traps, and the caller
// wraps the results to their type.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "lib/eval/loops.h"

namespace hlo::eval {
namespace {

uint64_t LowBits(uint64_t x, int bits) { return x & (UINT64_MAX >> (64 - bits)); }

template <typename T>
T WrappingNegate(T x) {
  return static_cast<T>(0 - static_cast<uint64_t>(x));
}

template <typename T>
bool IsMinusOne(T x) {
  return std::is_signed_v<T> && x == static_cast<T>(-1);
}

template <typename T>
T IntegerPower(T base, T exponent) {
  const bool is_negative = std::is_signed_v<T> && static_cast<int64_t>(exponent) < 0;
  if (is_negative && base != 1 && !IsMinusOne(base)) return 0;
  uint64_t result = 1;
  for (uint64_t square = base, rest = exponent; rest != 0; square *= square, rest >>= 1) {
    if ((rest & 1) != 0) result *= square;
  }
  return static_cast<T>(result);
}

// The opcodes that give the same low bits whatever the signedness.
Loop SignlessLoop(Opcode opcode) {
  using T = uint64_t;
  switch (opcode) {
    case Opcode::kNegate:
      return UnaryLoop<T>([](T x) { return WrappingNegate(x); });
    case Opcode::kNot:
      return UnaryLoop<T>([](T x, LoopOptions options) { return LowBits(~x, options.bits); });
    case Opcode::kClz:
      return UnaryLoop<T>([](T x, LoopOptions options) -> T {
        return std::countl_zero(LowBits(x, options.bits)) - (64 - options.bits);
      });
    case Opcode::kPopulationCount:
      return UnaryLoop<T>(
          [](T x, LoopOptions options) -> T { return std::popcount(LowBits(x, options.bits)); });
    case Opcode::kAdd:
      return BinaryLoop<T>([](T a, T b) { return a + b; });
    case Opcode::kSubtract:
      return BinaryLoop<T>([](T a, T b) { return a - b; });
    case Opcode::kMultiply:
      return BinaryLoop<T>([](T a, T b) { return a * b; });
    case Opcode::kAnd:
      return BinaryLoop<T>([](T a, T b) { return a & b; });
    case Opcode::kOr:
      return BinaryLoop<T>([](T a, T b) { return a | b; });
    case Opcode::kXor:
      return BinaryLoop<T>([](T a, T b) { return a ^ b; });
    case Opcode::kShiftLeft:
      return BinaryLoop<T>([](T a, T b, LoopOptions options) -> T {
        return b < static_cast<T>(options.bits) ? a << b : 0;
      });
    case Opcode::kShiftRightLogical:
      return BinaryLoop<T>([](T a, T b, LoopOptions options) -> T {
        return b < static_cast<T>(options.bits) ? LowBits(a, options.bits) >> b : 0;
      });
    case Opcode::kShiftRightArithmetic:
      return BinaryLoop<T>([](T a, T b, LoopOptions options) -> T {
        const int spare = 64 - options.bits;
        return (static_cast<int64_t>(a << spare) >> spare) >> std::min<T>(b, 63);
      });
    default:
      return nullptr;
  }
}

template <typename T>
Loop SignAwareLoop(Opcode opcode) {
  using Wide = std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>;
  switch (opcode) {
    case Opcode::kAbs:
      return UnaryLoop<T>([](T x) { return x > 0 ? x : WrappingNegate(x); });
    case Opcode::kSign:
      return UnaryLoop<T>([](T x) { return static_cast<T>(x > 0 ? 1 : x == 0 ? 0 : -1); });
    case Opcode::kDivide:
      return BinaryLoop<T>([](T a, T b) {
        if (b == 0) return static_cast<T>(-1);
        return IsMinusOne(b) ? WrappingNegate(a) : a / b;
      });
    case Opcode::kRemainder:
      return BinaryLoop<T>([](T a, T b) -> T { return b == 0 ? a : IsMinusOne(b) ? 0 : a % b; });
    case Opcode::kPower:
      return BinaryLoop<T>([](T a, T b) { return IntegerPower(a, b); });
    case Opcode::kMulhi:
      return BinaryLoop<T>([](T a, T b, LoopOptions options) {
        return static_cast<T>((static_cast<Wide>(a) * b) >> options.bits);
      });
    default:
      return OrderLoop<T>(opcode);
  }
}

}  // namespace

Loop IntegerLoop(Opcode opcode, ElementType type) {
  if (const Loop loop = SignlessLoop(opcode)) return loop;
  return IsSigned(type) ? SignAwareLoop<int64_t>(opcode) : SignAwareLoop<uint64_t>(opcode);
}

}  // namespace hlo::eval
