// The three batch-norm opcodes, from their definitions and in double precision. They share nothing
// with the pass that expands them, which they are there to check.

#include <cmath>
#include <utility>
#include <vector>

#include "lib/eval/arrays.h"
#include "lib/eval/convert.h"
#include "lib/eval/kernels.h"

namespace hlo::eval {
namespace {

using Doubles = std::vector<double>;

Doubles ToDoubles(const Literal& array) {
  Doubles values(CountOf(array));
  ConvertElements(TypeOf(array), AddressOf(array), ElementType::kF64, values.data(),
                  CountOf(array));
  return values;
}

Literal FromDoubles(const Doubles& values, Shape shape) {
  Literal array = Literal::Zeros(shape);
  ConvertElements(ElementType::kF64, values.data(), TypeOf(array), MutableAddressOf(array),
                  CountOf(array));
  return array;
}

// Tells which feature each element of operand 0 belongs to. The functions that it takes are given
// the position of an element and its feature.
class FeatureAxis {
 public:
  explicit FeatureAxis(const Invocation& call)
      : elements_(CountOf(call.operand(0))),
        features_(SizesOf(call.operand(0))[call.Get(attr::kFeatureIndex)]),
        run_(RowMajorStrides(SizesOf(call.operand(0)))[call.Get(attr::kFeatureIndex)]) {}

  template <typename Function>
  Doubles Map(Function function) const {
    Doubles values(elements_);
    ForEach([&](int64_t i, int64_t feature) { values[i] = function(i, feature); });
    return values;
  }

  template <typename Function>
  Doubles Sum(Function function) const {
    Doubles sums(features_);
    ForEach([&](int64_t i, int64_t feature) { sums[feature] += function(i, feature); });
    return sums;
  }

  template <typename Function>
  Doubles Mean(Function function) const {
    Doubles means = Sum(function);
    for (double& mean : means) mean /= elements_per_feature();
    return means;
  }

  double elements_per_feature() const { return static_cast<double>(elements_) / features_; }

 private:
  template <typename Visit>
  void ForEach(Visit visit) const {
    for (int64_t i = 0, feature = 0; i < elements_; feature = (feature + 1) % features_) {
      for (const int64_t end = i + run_; i < end; ++i) visit(i, feature);
    }
  }

  int64_t elements_;
  int64_t features_;
  int64_t run_;
};

absl::Status AffordBatchNorm(const Invocation& call) {
  if (call.Get(attr::kFeatureIndex) < 0) return Error("its feature_index is negative");
  const Literal& x = call.operand(0);
  return call.Afford({.work = 16.0 * CountOf(x), .bytes = 4 * BytesAs(x, ElementType::kF64)});
}

Doubles InverseDeviations(const Invocation& call, Doubles variances) {
  for (double& value : variances) value = 1 / std::sqrt(value + call.Get(attr::kEpsilon));
  return variances;
}

// Operands 1 and 2 are the scale and the offset.
Literal Normalize(const Invocation& call, const Doubles& x, const Doubles& mean,
                  const Doubles& variance) {
  const Doubles scale = ToDoubles(call.operand(1));
  const Doubles offset = ToDoubles(call.operand(2));
  const Doubles r = InverseDeviations(call, variance);
  const Doubles y = FeatureAxis(call).Map(
      [&](int64_t i, int64_t f) { return (x[i] - mean[f]) * r[f] * scale[f] + offset[f]; });
  return FromDoubles(y, call.first_array());
}

}  // namespace

Result EvaluateBatchNormInference(const Invocation& call) {
  HLO_RETURN_IF_ERROR(AffordBatchNorm(call));
  return Normalize(call, ToDoubles(call.operand(0)), ToDoubles(call.operand(3)),
                   ToDoubles(call.operand(4)));
}

Result EvaluateBatchNormTraining(const Invocation& call) {
  HLO_RETURN_IF_ERROR(AffordBatchNorm(call));
  const FeatureAxis axis(call);
  const Doubles x = ToDoubles(call.operand(0));
  const Doubles mean = axis.Mean([&](int64_t i, int64_t /*f*/) { return x[i]; });
  const Doubles variance =
      axis.Mean([&](int64_t i, int64_t f) { return (x[i] - mean[f]) * (x[i] - mean[f]); });
  return Literal::Tuple({Normalize(call, x, mean, variance),
                         FromDoubles(mean, call.shape.element(1)),
                         FromDoubles(variance, call.shape.element(2))});
}

Result EvaluateBatchNormGrad(const Invocation& call) {
  HLO_RETURN_IF_ERROR(AffordBatchNorm(call));
  const FeatureAxis axis(call);
  const Doubles x = ToDoubles(call.operand(0));
  const Doubles scale = ToDoubles(call.operand(1));
  const Doubles mean = ToDoubles(call.operand(2));
  const Doubles r = InverseDeviations(call, ToDoubles(call.operand(3)));
  const Doubles g = ToDoubles(call.operand(4));
  const Doubles y = axis.Map([&](int64_t i, int64_t f) { return (x[i] - mean[f]) * r[f]; });
  const Doubles sum_gy = axis.Sum([&](int64_t i, int64_t /*f*/) { return g[i] * y[i]; });
  const Doubles sum_g = axis.Sum([&](int64_t i, int64_t /*f*/) { return g[i]; });
  const double count = axis.elements_per_feature();
  const Doubles gradient = axis.Map([&](int64_t i, int64_t f) {
    return scale[f] * r[f] * (g[i] - sum_g[f] / count - y[i] * sum_gy[f] / count);
  });
  return Literal::Tuple({FromDoubles(gradient, call.shape.element(0)),
                         FromDoubles(sum_gy, call.shape.element(1)),
                         FromDoubles(sum_g, call.shape.element(2))});
}

}  // namespace hlo::eval
