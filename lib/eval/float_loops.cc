// Elementwise operations on real and complex floats, in single or double precision.

#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "lib/eval/loops.h"

namespace hlo::eval {
namespace {

template <typename T>
T ReducePrecision(T x, LoopOptions options) {
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  constexpr int kFractionBits = std::numeric_limits<T>::digits - 1;
  constexpr int kExponentBits = sizeof(T) * 8 - 1 - kFractionBits;
  constexpr T kInfinity = std::numeric_limits<T>::infinity();
  if (std::isnan(x)) return x;
  if (options.mantissa_bits < kFractionBits) {
    const Bits last_kept = Bits{1} << (kFractionBits - options.mantissa_bits);
    const Bits bits = std::bit_cast<Bits>(x);
    const Bits rounding = last_kept / 2 - ((bits & last_kept) != 0 ? 0 : 1);
    x = std::bit_cast<T>((bits + rounding) & ~(last_kept - 1));
  }
  if (options.exponent_bits >= kExponentBits || x == 0) return x;
  const int bias = (1 << (options.exponent_bits - 1)) - 1;
  const int exponent = std::ilogb(x);
  if (exponent > bias) return std::copysign(kInfinity, x);
  return exponent <= -bias ? std::copysign(T{0}, x) : x;
}

double RoundStochastically(double x, uint64_t random, LoopOptions options) {
  if (!std::isfinite(x)) return x;
  double whole = 0;
  const double fraction = std::modf(std::abs(x), &whole);
  const auto threshold = static_cast<uint64_t>(std::ldexp(fraction, options.bits));
  return std::copysign(random < threshold ? whole + 1 : whole, x);
}

template <typename T>
std::complex<T> ComplexPower(std::complex<T> base, std::complex<T> exponent) {
  if (base == T{1} || exponent == T{0}) return 1;
  if (base == std::numeric_limits<T>::infinity() && exponent.imag() == 0) {
    if (exponent.real() > 0) return base;
    if (exponent.real() < 0) return 0;
  }
  return std::pow(base, exponent);
}

template <typename T>
std::complex<T> ComplexAtan2(std::complex<T> y, std::complex<T> x) {
  const std::complex<T> i(0, 1);
  return -i * std::log((x + i * y) / std::sqrt(x * x + y * y));
}

// Near 0, these two use forms in which nothing cancels.
template <typename T>
std::complex<T> ComplexExpm1(std::complex<T> z) {
  if (std::abs(z) < 1) return T{2} * std::exp(z / T{2}) * std::sinh(z / T{2});
  return std::exp(z) - T{1};
}

template <typename T>
std::complex<T> ComplexLog1p(std::complex<T> z) {
  if (std::abs(z) < T{0.5}) return T{2} * std::atanh(z / (z + T{2}));
  return std::log(z + T{1});
}

// Outside their domains, log, asin and acos give XLA a positive NaN. The C library's choice depends
// on how it is linked.
template <typename T>
T WithPositiveNan(T x, T value) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(value) && !std::isnan(x)) return std::numeric_limits<T>::quiet_NaN();
  }
  return value;
}

// The opcodes that are written alike for real and complex numbers.
template <typename T>
Loop AnalyticLoop(Opcode opcode) {
  switch (opcode) {
    case Opcode::kAbs:
      return UnaryLoop<T>([](T x) { return std::abs(x); });
    case Opcode::kNegate:
      return UnaryLoop<T>([](T x) { return -x; });
    case Opcode::kReal:
      return UnaryLoop<T>([](T x) { return std::real(x); });
    case Opcode::kImag:
      return UnaryLoop<T>([](T x) { return std::imag(x); });
    case Opcode::kAcos:
      return UnaryLoop<T>([](T x) { return WithPositiveNan(x, std::acos(x)); });
    case Opcode::kAcosh:
      return UnaryLoop<T>([](T x) { return std::acosh(x); });
    case Opcode::kAsin:
      return UnaryLoop<T>([](T x) { return WithPositiveNan(x, std::asin(x)); });
    case Opcode::kAsinh:
      return UnaryLoop<T>([](T x) { return std::asinh(x); });
    case Opcode::kAtanh:
      return UnaryLoop<T>([](T x) { return std::atanh(x); });
    case Opcode::kCos:
      return UnaryLoop<T>([](T x) { return std::cos(x); });
    case Opcode::kCosh:
      return UnaryLoop<T>([](T x) { return std::cosh(x); });
    case Opcode::kExp:
      return UnaryLoop<T>([](T x) { return std::exp(x); });
    case Opcode::kLog:
      return UnaryLoop<T>([](T x) { return WithPositiveNan(x, std::log(x)); });
    case Opcode::kSin:
      return UnaryLoop<T>([](T x) { return std::sin(x); });
    case Opcode::kSinh:
      return UnaryLoop<T>([](T x) { return std::sinh(x); });
    case Opcode::kSqrt:
      return UnaryLoop<T>([](T x) { return std::sqrt(x); });
    case Opcode::kTan:
      return UnaryLoop<T>([](T x) { return std::tan(x); });
    case Opcode::kTanh:
      return UnaryLoop<T>([](T x) { return std::tanh(x); });
    case Opcode::kRsqrt:
      return UnaryLoop<T>([](T x) { return T{1} / std::sqrt(x); });
    case Opcode::kLogistic:
      return UnaryLoop<T>([](T x) { return T{1} / (T{1} + std::exp(-x)); });
    case Opcode::kAdd:
      return BinaryLoop<T>([](T a, T b) { return a + b; });
    case Opcode::kSubtract:
      return BinaryLoop<T>([](T a, T b) { return a - b; });
    case Opcode::kMultiply:
      return BinaryLoop<T>([](T a, T b) { return a * b; });
    case Opcode::kDivide:
      return BinaryLoop<T>([](T a, T b) { return a / b; });
    default:
      return nullptr;
  }
}

template <typename T>
Loop RealOnlyLoop(Opcode opcode) {
  switch (opcode) {
    case Opcode::kCbrt:
      return UnaryLoop<T>([](T x) { return std::cbrt(x); });
    case Opcode::kCeil:
      return UnaryLoop<T>([](T x) { return std::ceil(x); });
    case Opcode::kErf:
      return UnaryLoop<T>([](T x) { return std::erf(x); });
    case Opcode::kExpm1:
      return UnaryLoop<T>([](T x) { return std::expm1(x); });
    case Opcode::kFloor:
      return UnaryLoop<T>([](T x) { return std::floor(x); });
    case Opcode::kLog1p:
      return UnaryLoop<T>([](T x) { return std::log1p(x); });
    case Opcode::kRoundNearestAfz:
      return UnaryLoop<T>([](T x) { return std::round(x); });
    case Opcode::kRoundNearestEven:
      return UnaryLoop<T>([](T x) { return std::nearbyint(x); });
    case Opcode::kIsFinite:
      return UnaryLoop<T>([](T x) { return std::isfinite(x); });
    case Opcode::kSign:
      return UnaryLoop<T>([](T x) { return x > 0 ? 1 : x < 0 ? -1 : x; });
    case Opcode::kAtan2:
      return BinaryLoop<T>([](T a, T b) { return std::atan2(a, b); });
    case Opcode::kPower:
      return BinaryLoop<T>([](T a, T b) { return std::pow(a, b); });
    case Opcode::kRemainder:
      return BinaryLoop<T>([](T a, T b) { return std::fmod(a, b); });
    case Opcode::kComplex:
      return BinaryLoop<T>([](T a, T b) { return std::complex<T>(a, b); });
    case Opcode::kReducePrecision:
      return UnaryLoop<T>([](T x, LoopOptions options) { return ReducePrecision(x, options); });
    default:
      return OrderLoop<T>(opcode);
  }
}

template <typename T>
Loop ComplexOnlyLoop(Opcode opcode) {
  switch (opcode) {
    case Opcode::kSign:
      return UnaryLoop<T>([](T x) { return x == T() ? T() : x / std::abs(x); });
    case Opcode::kExpm1:
      return UnaryLoop<T>([](T x) { return ComplexExpm1(x); });
    case Opcode::kLog1p:
      return UnaryLoop<T>([](T x) { return ComplexLog1p(x); });
    case Opcode::kAtan2:
      return BinaryLoop<T>([](T a, T b) { return ComplexAtan2(a, b); });
    case Opcode::kPower:
      return BinaryLoop<T>([](T a, T b) { return ComplexPower(a, b); });
    case Opcode::kCompare:
      return BinaryLoop<T>([](T a, T b, LoopOptions options) {
        return ((a == b ? kEqual : kUnordered) & options.true_for) != 0;
      });
    default:
      return nullptr;
  }
}

template <typename T>
Loop RealLoopOf(Opcode opcode) {
  const Loop loop = AnalyticLoop<T>(opcode);
  return loop != nullptr ? loop : RealOnlyLoop<T>(opcode);
}

template <typename T>
Loop ComplexLoopOf(Opcode opcode) {
  const Loop loop = AnalyticLoop<std::complex<T>>(opcode);
  return loop != nullptr ? loop : ComplexOnlyLoop<std::complex<T>>(opcode);
}

template <typename T>
Loop TotalOrderLoopOf() {
  return BinaryLoop<T>([](T a, T b, LoopOptions options) {
    return Compare(TotalOrderKey(a), TotalOrderKey(b), options);
  });
}

}  // namespace

int64_t TotalOrderKey(float x) {
  const auto bits = std::bit_cast<int32_t>(x);
  return bits < 0 ? bits ^ INT32_MAX : bits;
}

int64_t TotalOrderKey(double x) {
  const auto bits = std::bit_cast<int64_t>(x);
  return bits < 0 ? bits ^ INT64_MAX : bits;
}

Loop FloatLoop(Opcode opcode, ElementType type) {
  return type == ElementType::kF32 ? RealLoopOf<float>(opcode) : RealLoopOf<double>(opcode);
}

Loop ComplexLoop(Opcode opcode, ElementType type) {
  return type == ElementType::kC64 ? ComplexLoopOf<float>(opcode) : ComplexLoopOf<double>(opcode);
}

Loop TotalOrderLoop(ElementType type) {
  return type == ElementType::kF32 ? TotalOrderLoopOf<float>() : TotalOrderLoopOf<double>();
}

Loop StochasticRoundingLoop() {
  return BinaryLoop<double, uint64_t>([](double x, uint64_t random, LoopOptions options) {
    return RoundStochastically(x, random, options);
  });
}

}  // namespace hlo::eval
