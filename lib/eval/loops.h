// The inner loops of elementwise operations: one for each opcode and compute type.

#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "lib/ir/opcode.h"
#include "lib/types/element_type.h"

namespace hlo::eval {

// How two numbers compare, as one bit of a set.
enum Ordering : uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

// What a loop needs to know beyond its opcode.
struct LoopOptions {
  int bits = 0;           // Of the first operand's type, before it was widened.
  uint8_t true_for = 0;   // compare: a set of Orderings.
  int exponent_bits = 0;  // reduce-precision.
  int mantissa_bits = 0;
};

using Loop = void (*)(LoopOptions options, const void* const* operands, void* result,
                      int64_t count);

// Each is null if the opcode has no meaning for the compute type.
Loop IntegerLoop(Opcode opcode, ElementType type);
Loop FloatLoop(Opcode opcode, ElementType type);
Loop ComplexLoop(Opcode opcode, ElementType type);
Loop TotalOrderLoop(ElementType type);
// From f64 and u64, to a whole f64.
Loop StochasticRoundingLoop();

// A number that orders floats as `type=TOTALORDER` does.
int64_t TotalOrderKey(float x);
int64_t TotalOrderKey(double x);

// A NaN wins, and -0 is below +0, as in IEEE 754 and in XLA's compiled code.
template <typename T>
T Maximum(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    if (a == b) return std::signbit(a) ? b : a;
  }
  return a > b || std::isnan(a) ? a : b;
}
template <typename T>
T Minimum(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    if (a == b) return std::signbit(a) ? a : b;
  }
  return a < b || std::isnan(a) ? a : b;
}

template <typename T>
bool Compare(T a, T b, LoopOptions options) {
  const Ordering ordering = a < b ? kLess : a == b ? kEqual : a > b ? kGreater : kUnordered;
  return (ordering & options.true_for) != 0;
}

// Calls a lambda without captures, with the options last if it takes them.
template <typename Function, typename... T>
auto CallElementFunction(LoopOptions options, T... x) {
  if constexpr (std::is_invocable_v<Function, T...>) {
    return Function()(x...);
  } else {
    return Function()(x..., options);
  }
}

// These make a loop from a lambda on elements. Its result type is that of the loop.
template <typename T, typename Function>
Loop UnaryLoop(Function /*function*/) {
  return [](LoopOptions options, const void* const* operands, void* result, int64_t count) {
    const T* x = static_cast<const T*>(operands[0]);
    auto* out = static_cast<decltype(CallElementFunction<Function>(options, *x))*>(result);
    for (int64_t i = 0; i < count; ++i) out[i] = CallElementFunction<Function>(options, x[i]);
  };
}

template <typename T, typename U = T, typename Function>
Loop BinaryLoop(Function /*function*/) {
  return [](LoopOptions options, const void* const* operands, void* result, int64_t count) {
    const T* a = static_cast<const T*>(operands[0]);
    const U* b = static_cast<const U*>(operands[1]);
    auto* out = static_cast<decltype(CallElementFunction<Function>(options, *a, *b))*>(result);
    for (int64_t i = 0; i < count; ++i) out[i] = CallElementFunction<Function>(options, a[i], b[i]);
  };
}

template <typename T>
void ClampLoop(LoopOptions /*options*/, const void* const* operands, void* result, int64_t count) {
  const T* low = static_cast<const T*>(operands[0]);
  const T* x = static_cast<const T*>(operands[1]);
  const T* high = static_cast<const T*>(operands[2]);
  for (int64_t i = 0; i < count; ++i) {
    const T raised = std::isnan(low[i]) ? low[i] : Maximum(x[i], low[i]);
    static_cast<T*>(result)[i] = std::isnan(raised) ? raised : Minimum(high[i], raised);
  }
}

// The opcodes that only need an order, for integers and floats.
template <typename T>
Loop OrderLoop(Opcode opcode) {
  switch (opcode) {
    case Opcode::kMaximum:
      return BinaryLoop<T>([](T a, T b) { return Maximum(a, b); });
    case Opcode::kMinimum:
      return BinaryLoop<T>([](T a, T b) { return Minimum(a, b); });
    case Opcode::kCompare:
      return BinaryLoop<T>([](T a, T b, LoopOptions options) { return Compare(a, b, options); });
    case Opcode::kClamp:
      return ClampLoop<T>;
    default:
      return nullptr;
  }
}

}  // namespace hlo::eval
