#include "lib/validate/tolerance.h"

#include <cmath>
#include <limits>
#include <vector>

#include "lib/types/float_format.h"
#include "lib/validate/values.h"

namespace hlo::validate {
namespace {

// Relative, then absolute.
std::pair<double, double> DefaultTolerance(ElementType type) {
  switch (ComponentType(type)) {
    case ElementType::kF64:
      return {1e-10, 1e-12};
    case ElementType::kF32:
      return {1e-4, 1e-5};
    case ElementType::kF16:
      return {1e-2, 2e-3};
    case ElementType::kBF16:
      return {4e-2, 1e-2};
    default:
      return {Epsilon(type), Epsilon(type) / 2};
  }
}

template <typename Differs>
std::optional<Place> FindPlace(const Literal& before, const Literal& after, Differs differs) {
  const std::vector<Literal> old_arrays = LiveArrays(before);
  const std::vector<Literal> new_arrays = LiveArrays(after);
  for (size_t a = 0; a < old_arrays.size(); ++a) {
    const Literal& x = old_arrays[a];
    const Literal& y = new_arrays[a];
    if (!Compatible(x.shape(), y.shape())) return Place{a, -1};
    if (x.IsIdentical(y)) continue;
    for (int64_t i = 0; i < x.shape().element_count(); ++i) {
      if (differs(x, y, i)) return Place{a, i};
    }
  }
  return std::nullopt;
}

}  // namespace

double Epsilon(ElementType type) {
  return std::ldexp(1.0, -FormatOf(ComponentType(type)).fraction_bits);
}

Tolerance::Tolerance(ElementType type, const ValidationOptions& options) {
  if (!IsInexact(type)) return;
  relative = options.rtol.value_or(DefaultTolerance(type).first);
  absolute = options.atol.value_or(DefaultTolerance(type).second);
}

double Tolerance::Excess(const Literal& before, const Literal& after, int64_t i) const {
  constexpr double kUnrelated = std::numeric_limits<double>::infinity();
  const ElementType type = before.shape().element_type();
  if (!IsInexact(type)) return before.GetInt(i) == after.GetInt(i) ? 0 : kUnrelated;
  const std::complex<double> x = before.GetComplex(i);
  const std::complex<double> y = after.GetComplex(i);
  if (x == y) return 0;
  const double size = std::abs(x);
  if (std::isfinite(size) != std::isfinite(std::abs(y))) return kUnrelated;
  if (std::isfinite(size)) return std::max(0.0, std::abs(x - y) - absolute - relative * size);
  // Complex arithmetic does not keep infinities and NaNs apart.
  return IsComplex(type) || (std::isnan(x.real()) && std::isnan(y.real())) ? 0 : kUnrelated;
}

std::optional<Place> FindDifference(const Literal& before, const Literal& after,
                                    const ValidationOptions& options) {
  return FindPlace(before, after, [&](const Literal& x, const Literal& y, int64_t i) {
    return Tolerance(x.shape().element_type(), options).Excess(x, y, i) > 0;
  });
}

bool DifferByRounding(const Literal& before, const Literal& after,
                      const ValidationOptions& options) {
  const auto is_rounded = [&](const Literal& x, const Literal& y, int64_t i) {
    return std::abs(x.GetComplex(i) - y.GetComplex(i)) > 0 &&
           Tolerance(x.shape().element_type(), options).Excess(x, y, i) == 0;
  };
  return FindPlace(before, after, is_rounded).has_value();
}

}  // namespace hlo::validate
