// rng, which draws from the interpreter's seeded stream, and the counter that its lowering uses.

#include <cmath>
#include <cstring>
#include <numbers>

#include "lib/eval/arrays.h"
#include "lib/eval/interpreter.h"
#include "lib/eval/kernels.h"

namespace hlo::eval {
namespace {

// By the Box-Muller transform.
double DrawStandardNormal(RandomBits& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.Fraction()));
  return radius * std::cos(2 * std::numbers::pi * random.Fraction());
}

}  // namespace

Result EvaluateRng(const Invocation& call) {
  HLO_RETURN_IF_ERROR(call.Afford({.work = 30 * ElementCount(call.shape)}));
  RandomBits& random = call.interpreter.random();
  const Literal& a = call.operand(0);
  const Literal& b = call.operand(1);
  const bool is_normal = call.Get(attr::kDistribution) == Distribution::kNormal;
  Literal result = Literal::Zeros(call.shape);
  for (int64_t i = 0; i < CountOf(result); ++i) {
    if (is_normal) {
      result.SetDouble(i, a.GetDouble(0) + b.GetDouble(0) * DrawStandardNormal(random));
    } else if (IsFloat(TypeOf(result))) {
      result.SetDouble(i, std::lerp(a.GetDouble(0), b.GetDouble(0), random.Fraction()));
      // Rounding may have reached the end, which is excluded.
      if (result.GetDouble(i) >= b.GetDouble(0)) result.SetDouble(i, a.GetDouble(0));
    } else {
      const auto low = static_cast<uint64_t>(a.GetInt(0));
      result.SetInt(i, static_cast<int64_t>(low + random.Below(b.GetInt(0) - low)));
    }
  }
  return result;
}

Result EvaluateRngGetAndUpdateState(const Invocation& call) {
  __uint128_t& counter = call.interpreter.rng_counter();
  Literal state = Literal::Zeros(call.shape);
  std::memcpy(MutableAddressOf(state), &counter, sizeof(counter));
  counter += call.Get(attr::kDelta);
  return state;
}

}  // namespace hlo::eval
