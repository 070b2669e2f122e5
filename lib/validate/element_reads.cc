#include "lib/validate/element_reads.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "lib/eval/box.h"
#include "lib/eval/window.h"
#include "lib/types/dimensions.h"
#include "lib/validate/element_moves.h"
#include "lib/validate/stand_ins.h"
#include "lib/validate/values.h"

namespace hlo::validate {
namespace {

bool IsPlainArray(Shape shape) {
  return shape.is_array() && !shape.is_dynamic() && shape.element_count() < INT64_MAX;
}

double CountAlong(Shape array, IntSpan dimensions) {
  double count = 1;
  for (const int64_t size : Pick(array.dimensions(), dimensions))
    count *= static_cast<double>(size);
  return count;
}

// Calls `visit` with each index within `sizes`, in row-major order.
template <typename Visit>
void ForEachIndexWithin(IntSpan sizes, Visit visit) {
  if (Contains(sizes, 0)) return;
  Dimensions index(sizes.size(), 0);
  do {
    visit(index);
  } while (eval::NextIndex(sizes, absl::MakeSpan(index)));
}

// Appends the elements of `array` that differ from `index` only along `dimensions`, where it is 0.
void AppendAlong(Shape array, IntSpan index, IntSpan dimensions, std::vector<int64_t>& reads) {
  const eval::Box box(Pick(array.dimensions(), dimensions),
                      Pick(eval::RowMajorStrides(array.dimensions()), dimensions),
                      PositionIn(array, index));
  const std::vector<int64_t> offsets = box.Offsets();
  reads.insert(reads.end(), offsets.begin(), offsets.end());
}

// An index of `rank` dimensions that has `values` at `dimensions`, and 0 elsewhere.
IntList Placed(int64_t rank, IntSpan dimensions, IntSpan values) {
  IntList index(rank);
  for (size_t i = 0; i < dimensions.size(); ++i) index[dimensions[i]] = values[i];
  return index;
}

void AppendReduceReads(const Instruction& reduce, IntSpan index, Reads& reads) {
  const Shape input = reduce.operand(0)->shape();
  const Dimensions kept = OtherDimensions(input.rank(), reduce.Get(attr::kDimensions));
  AppendAlong(input, Placed(input.rank(), kept, index), OtherDimensions(input.rank(), kept),
              reads[0]);
}

void AppendDotReads(const Instruction& dot, IntSpan index, Reads& reads) {
  const size_t batches = dot.Get(attr::kLhsBatchDims).size();
  size_t next = batches;
  for (const int side : {0, 1}) {
    const Shape factor = dot.operand(side)->shape();
    const IntSpan batch = dot.Get(side == 0 ? attr::kLhsBatchDims : attr::kRhsBatchDims);
    const IntSpan summed =
        dot.Get(side == 0 ? attr::kLhsContractingDims : attr::kRhsContractingDims);
    const Dimensions free = OtherDimensions(factor.rank(), batch, summed);
    const Dimensions values = Concatenated(index.first(batches), index.subspan(next, free.size()));
    AppendAlong(factor, Placed(factor.rank(), Concatenated(batch, free), values), summed,
                reads[side]);
    next += free.size();
  }
}

Dimensions SizesOf(const Window& window) {
  Dimensions sizes;
  for (const WindowDimension& dimension : window) sizes.push_back(dimension.size);
  return sizes;
}

// Sets `dimensions` of `source` to what `tap` of the window at `output` meets. False for padding.
bool MeetInput(const Window& window, IntSpan output, IntSpan tap, Shape input, IntSpan dimensions,
               IntList& source) {
  for (size_t d = 0; d < window.size(); ++d) {
    const WindowDimension& w = window[d];
    const __int128_t place =
        __int128_t{output[d]} * w.stride + __int128_t{tap[d]} * w.window_dilation - w.pad_low;
    if (place < 0 || place % w.base_dilation != 0 ||
        place / w.base_dilation >= input.dimension(dimensions[d])) {
      return false;
    }
    source[dimensions[d]] = static_cast<int64_t>(place / w.base_dilation);
  }
  return true;
}

void AppendWindowReads(const Instruction& reduce, IntSpan index, Reads& reads) {
  const Window& window = reduce.Get(attr::kWindow);
  const Shape input = reduce.operand(0)->shape();
  const Dimensions all = Sequence(0, input.rank());
  IntList source(input.rank());
  ForEachIndexWithin(SizesOf(window), [&](IntSpan tap) {
    const bool meets = MeetInput(window, index, tap, input, all, source);
    reads[0].push_back(meets ? PositionIn(input, source) : kNotRead);
  });
}

void AppendConvolutionReads(const Instruction& convolution, IntSpan index, Reads& reads) {
  const ConvolutionDimensions& labels = convolution.Get(attr::kDimLabels);
  const Window& window = convolution.Get(attr::kWindow);
  const Shape input = convolution.operand(0)->shape();
  const Shape kernel = convolution.operand(1)->shape();
  const int64_t features = kernel.dimension(labels.kernel_input_feature);
  const auto group_of = [&](int64_t groups) {
    return index[labels.output_feature] / (kernel.dimension(labels.kernel_output_feature) / groups);
  };
  IntList source(input.rank());
  source[labels.input_batch] =
      index[labels.output_batch] + group_of(convolution.Get(attr::kBatchGroupCount)) *
                                       convolution.shape().dimension(labels.output_batch);
  const int64_t first_feature = group_of(convolution.Get(attr::kFeatureGroupCount)) * features;
  IntList weight =
      Placed(kernel.rank(), {labels.kernel_output_feature}, {index[labels.output_feature]});
  const Dimensions output = Pick(index, labels.output_spatial);
  ForEachIndexWithin(SizesOf(window), [&](IntSpan tap) {
    const bool meets = MeetInput(window, output, tap, input, labels.input_spatial, source);
    for (size_t d = 0; d < window.size(); ++d) {
      weight[labels.kernel_spatial[d]] = window[d].reversed ? window[d].size - 1 - tap[d] : tap[d];
    }
    for (int64_t f = 0; f < features; ++f) {
      source[labels.input_feature] = first_feature + f;
      weight[labels.kernel_input_feature] = f;
      reads[0].push_back(meets ? PositionIn(input, source) : kNotRead);
      reads[1].push_back(meets ? PositionIn(kernel, weight) : kNotRead);
    }
  });
}

}  // namespace

ElementRule RuleFor(const Instruction& instruction) {
  using Kind = ElementRule::Kind;
  const auto is_plain = [](const Instruction* x) { return IsPlainArray(x->shape()); };
  if (!is_plain(&instruction) || !absl::c_all_of(instruction.operands(), is_plain) ||
      NeedsStandIn(instruction)) {
    return {};
  }
  if (const int64_t moved = MovedOperandCount(instruction); moved > 0) return {Kind::kMove, moved};
  if (IsElementwise(instruction.opcode())) return {Kind::kMap, instruction.operand_count()};
  if (instruction.Is(Opcode::kIota)) return {Kind::kIota};
  if (instruction.operand_count() == 0) return {};
  const Shape first = instruction.operand(0)->shape();
  switch (instruction.opcode()) {
    case Opcode::kBitcastConvert:
      return {SameDimensions(first, instruction.shape()) ? Kind::kMap : Kind::kNone, 1};
    case Opcode::kReduce:
      return {Kind::kFold, 1, CountAlong(first, instruction.Get(attr::kDimensions))};
    case Opcode::kReduceWindow:
      return {Kind::kFold, 1, eval::TapCount(instruction.Get(attr::kWindow))};
    case Opcode::kDot:
      return {Kind::kProduct, 2, CountAlong(first, instruction.Get(attr::kLhsContractingDims))};
    case Opcode::kConvolution:
      // Integer sums saturate here, which those of a dot do not.
      if (!IsInexact(instruction.element_type()) || instruction.Has(attr::kSparsityConfig))
        return {};
      return {Kind::kProduct, 2,
              eval::TapCount(instruction.Get(attr::kWindow)) *
                  CountAlong(instruction.operand(1)->shape(),
                             {instruction.Get(attr::kDimLabels).kernel_input_feature})};
    default:
      return {};
  }
}

Reads FindReads(const Instruction& instruction, absl::Span<const Literal> whole_operands,
                absl::Span<const int64_t> positions) {
  const ElementRule rule = RuleFor(instruction);
  Reads reads(rule.read_operands);
  if (rule.width == 0) return reads;
  for (const int64_t position : positions) {
    if (rule.kind == ElementRule::Kind::kMove) {
      const ElementSource source = SourceOf(instruction, whole_operands, position);
      for (size_t k = 0; k < reads.size(); ++k) {
        reads[k].push_back(k == source.operand ? source.position : kNotRead);
      }
    } else if (rule.kind == ElementRule::Kind::kMap) {
      for (size_t k = 0; k < reads.size(); ++k) {
        reads[k].push_back(instruction.operand(k)->shape().is_scalar() ? 0 : position);
      }
    } else if (rule.kind != ElementRule::Kind::kIota) {
      const auto append = instruction.Is(Opcode::kReduce)         ? AppendReduceReads
                          : instruction.Is(Opcode::kReduceWindow) ? AppendWindowReads
                          : instruction.Is(Opcode::kDot)          ? AppendDotReads
                                                                  : AppendConvolutionReads;
      append(instruction, IndexAt(instruction.shape(), position), reads);
    }
  }
  return reads;
}

}  // namespace hlo::validate
