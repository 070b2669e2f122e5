// Lowers a grouped convolution to one plain convolution for each group. Unlike a kernel that is
// filled up with zeros, that does no more work, and keeps a group's infinities to itself.

#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

constexpr int64_t kMaxUnrolledGroups = 1 << 16;

struct ConvolutionGroupConverterOptions {
  bool batch_groups_only = false;
  bool is_cost_viable = true;
  bool filter_expansion = true;
};

Value ConvolveEachGroup(const Instruction& grouped,
                        const ConvolutionGroupConverterOptions& options) {
  const AttributeKey<int64_t> key =
      options.batch_groups_only ? attr::kBatchGroupCount : attr::kFeatureGroupCount;
  const int64_t groups = grouped.Get(key);
  if (groups == 1) return {};
  if (grouped.Has(attr::kSparsityConfig) || grouped.operand_count() != 2 ||
      grouped.operand(1)->shape().is_tuple()) {
    return Unsupported("it is sparse");
  }
  const Value x = grouped.operand(0);
  const Value kernel = grouped.operand(1);
  const ConvolutionDimensions& labels = grouped.Get(attr::kDimLabels);
  const int64_t cut = options.batch_groups_only ? labels.input_batch : labels.input_feature;
  const int64_t inputs = x.size(cut) / groups;
  const int64_t outputs = kernel.size(labels.kernel_output_feature) / groups;
  if (!options.filter_expansion && !options.batch_groups_only && inputs == 1 && outputs == 1)
    return {};

  const Value zeros = Splat(grouped.shape(), 0);
  const auto convolve = [&](Value group) {
    return Apply(Opcode::kConvolution,
                 {DynamicSliceIn(x, cut, group * inputs, inputs),
                  DynamicSliceIn(kernel, labels.kernel_output_feature, group * outputs, outputs)},
                 grouped.attributes().Without(key),
                 Shape::Array(zeros.type(), SizesWith(zeros, labels.output_feature, outputs)));
  };
  if (options.is_cost_viable) {
    return For(groups, zeros, [&](Value group, Value y) {
      return DynamicUpdateSliceIn(y, convolve(group), labels.output_feature, group * outputs);
    });
  }
  if (groups > kMaxUnrolledGroups)
    return Unsupported("it has too many groups to do without a loop");
  Values pieces;
  for (int64_t g = 0; g < groups; ++g) pieces.push_back(convolve(Scalar(ElementType::kS32, g)));
  return Concatenate(pieces, labels.output_feature);
}

PassResult RunConvolutionGroupConverter(Module& module, const PassContext& context,
                                        const ConvolutionGroupConverterOptions& options) {
  return Lower(module, context, {Opcode::kConvolution},
               [&](Instruction& grouped) { return ConvolveEachGroup(grouped, options); });
}

}  // namespace

PassInfo DescribeConvolutionGroupConverter() {
  return DescribePass<ConvolutionGroupConverterOptions>(
             "convolution-group-converter", "Lowers grouped convolutions to plain ones.",
             RunConvolutionGroupConverter,
             {{"batch_groups_only", &ConvolutionGroupConverterOptions::batch_groups_only,
               "Take batch groups instead of feature groups."},
              {"is_cost_viable", &ConvolutionGroupConverterOptions::is_cost_viable,
               "Loop over the groups. Otherwise each gets a convolution of its own."},
              {"filter_expansion", &ConvolutionGroupConverterOptions::filter_expansion,
               "Also take depthwise convolutions with one output for each input."}})
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
