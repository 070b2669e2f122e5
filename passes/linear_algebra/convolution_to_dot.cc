// Lowers convolution to dots, without an array of all its windows. Padding is left out rather than
// multiplied as zeros, so an infinite weight over it makes no NaN.

#include "lib/build/windows.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// The operands are arranged as below. If there is only one group, that dimension is left out.
//
//   x       [group, batch, spatial..., input feature]
//   kernel  [group, tap..., input feature, output feature]
//   result  [group, batch, spatial..., output feature]
class ConvolutionAsDots {
 public:
  explicit ConvolutionAsDots(const Instruction& convolution)
      : convolution_(convolution),
        labels_(convolution.Get(attr::kDimLabels)),
        groups_(convolution.Get(attr::kFeatureGroupCount) *
                convolution.Get(attr::kBatchGroupCount)),
        batch_(groups_ > 1 ? 1 : 0),
        spatial_rank_(std::ssize(labels_.input_spatial)),
        inputs_(Pick(convolution.operand(0)->shape().dimensions(), labels_.input_spatial)),
        windows_(convolution.Get(attr::kWindow), batch_ + 1, inputs_,
                 Pick(convolution.shape().dimensions(), labels_.output_spatial)),
        x_(ArrangedInput()),
        kernel_(ArrangedKernel()) {}

  // The form with the fewest dots, among those that multiply no more than they must.
  Value Lowered() const {
    if (const Value error = FirstError({x_, kernel_}); !error.is_null()) return error;
    const int64_t taps = Product(windows_.taps());
    const int64_t outputs = Product(windows_.outputs());
    if (taps > 1 && windows_.are_tiles() && !windows_.has_holes()) return Restored(ByTiles());
    if (Product(inputs_) <= outputs) return Restored(SumOverTaps(&ConvolutionAsDots::DotThenShift));
    return Restored(outputs < taps ? ByOutputs() : SumOverTaps(&ConvolutionAsDots::ShiftThenDot));
  }

 private:
  // Moves the groups out of dimension `d`, to the front.
  Value Grouped(const Value& array, int64_t d) const {
    if (groups_ == 1) return array;
    const IntSpan sizes = array.sizes();
    const Dimensions split =
        Concatenated(sizes.first(d), {groups_, sizes[d] / groups_}, sizes.subspan(d + 1));
    return MoveDim(Reshape(array, split), d, 0);
  }

  Value Factor(int64_t operand) const {
    const Value x = convolution_.operand(operand);
    return x.type() == ElementType::kPred ? Convert(x, SumType()) : x;
  }

  Value ArrangedInput() const {
    const Value x = Transpose(Factor(0), Concatenated({labels_.input_batch}, labels_.input_spatial,
                                                      {labels_.input_feature}));
    return Grouped(x, convolution_.Get(attr::kBatchGroupCount) > 1 ? 0 : spatial_rank_ + 1);
  }

  Value ArrangedKernel() const {
    Dimensions reversed;
    for (int64_t d = 0; d < spatial_rank_; ++d) {
      if (convolution_.Get(attr::kWindow)[d].reversed) reversed.push_back(d);
    }
    const Dimensions order = Concatenated(
        labels_.kernel_spatial, {labels_.kernel_input_feature, labels_.kernel_output_feature});
    return Grouped(Reverse(Transpose(Factor(1), order), reversed), spatial_rank_ + 1);
  }

  Value Restored(const Value& sums) const {
    const Dimensions order =
        Concatenated({labels_.output_batch}, labels_.output_spatial, {labels_.output_feature});
    const Value joined = Reshape(groups_ > 1 ? MoveDim(sums, 0, -2) : sums,
                                 Pick(convolution_.shape().dimensions(), order));
    return Convert(Transpose(joined, InversePermutation(order)), convolution_.element_type());
  }

  // Small floats are rounded once, at the end.
  ElementType SumType() const {
    const ElementType type = convolution_.element_type();
    if (type == ElementType::kPred) return ElementType::kS32;
    return IsFloat(type) && BitWidth(type) < 32 ? ElementType::kF32 : type;
  }

  Value Zeros() const {
    return Splat(SumType(),
                 Concatenated(x_.sizes().first(batch_ + 1), windows_.outputs(), {kernel_.size(-1)}),
                 0);
  }

  // Sums over the input features, and over the taps that `x` has in the dimensions `taps`.
  Value Times(const Value& x, const Value& weights, IntSpan taps = {}) const {
    const IntList groups = ToList(Sequence(0, batch_));
    return Dot(x, weights,
               {groups, ToList(Concatenated(taps, {x.rank() - 1})), groups,
                ToList(Sequence(batch_, weights.rank() - 1))},
               SumType(),
               Attributes()
                   .With(attr::kOperandPrecision, convolution_.Get(attr::kOperandPrecision))
                   .With(attr::kDotAlgorithm, convolution_.Get(attr::kDotAlgorithm)));
  }

  Value WeightsAt(const Values& tap) const {
    const Dimensions ones(spatial_rank_, 1);
    const Windows single(Window(spatial_rank_), batch_, windows_.taps(), ones);
    return Reshape(single.AtTap(kernel_, tap),
                   Concatenated(kernel_.sizes().first(batch_), kernel_.sizes().last(2)));
  }

  // The share of one tap in each output, in two ways.
  Value DotThenShift(const Values& tap) const {
    return windows_.AtTap(windows_.Padded(Times(x_, WeightsAt(tap)), 0), tap);
  }
  Value ShiftThenDot(const Values& tap) const {
    const Value share = Times(windows_.AtTap(padded_, tap), WeightsAt(tap));
    return windows_.has_holes() ? Select(windows_.RealAtTap(tap, share.sizes()), share, 0) : share;
  }

  Value SumOverTaps(Value (ConvolutionAsDots::*share)(const Values&) const) const {
    const Value zeros = Zeros();
    return ForEachIndex(windows_.taps(), zeros, [&](const Values& tap, const Value& sums) {
      return sums.Is(zeros) ? (this->*share)(tap) : sums + (this->*share)(tap);
    });
  }

  // For a large window and few outputs, as in the gradient of a kernel.
  Value ByOutputs() const {
    const Dimensions taps = Sequence(batch_ + 1, batch_ + 1 + spatial_rank_);
    const Dimensions one_output = Concatenated(x_.sizes().first(batch_ + 1),
                                               Dimensions(spatial_rank_, 1), {kernel_.size(-1)});
    return ForEachIndex(windows_.outputs(), Zeros(), [&](const Values& output, const Value& sums) {
      const Value weights =
          windows_.has_holes()
              ? Select(windows_.RealAtOutput(output, kernel_.sizes(), batch_), kernel_, 0)
              : kernel_;
      const Value sum = Times(windows_.AtOutput(padded_, output), weights, taps);
      return DynamicUpdateSlice(sums, Reshape(sum, one_output),
                                Joined(Joined(Values(batch_ + 1, Value(0)), output), {Value(0)}));
    });
  }

  Value ByTiles() const {
    return Times(windows_.Tiled(padded_), kernel_, windows_.TapDimensionsOfTiled());
  }

  const Instruction& convolution_;
  const ConvolutionDimensions& labels_;
  int64_t groups_;
  int64_t batch_;  // The number of the batch dimension.
  int64_t spatial_rank_;
  Dimensions inputs_;
  Windows windows_;
  Value x_;
  Value kernel_;
  Value padded_ = windows_.Padded(x_, 0);
};

Value LowerConvolution(Instruction& convolution) {
  if (convolution.Has(attr::kSparsityConfig) || convolution.operand_count() != 2 ||
      convolution.operand(1)->shape().is_tuple()) {
    return Unsupported("it is sparse");
  }
  for (const Instruction* array : {&convolution, convolution.operand(0), convolution.operand(1)}) {
    if (array->shape().element_count() == 0) return Splat(convolution.shape(), 0);
  }
  return ConvolutionAsDots(convolution).Lowered();
}

PassResult RunConvolutionToDot(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kConvolution}, LowerConvolution);
}

}  // namespace

PassInfo DescribeConvolutionToDot() {
  return DescribePass("convolution-to-dot", "Lowers convolution to dots and slices.",
                      RunConvolutionToDot);
}

}  // namespace hlo
