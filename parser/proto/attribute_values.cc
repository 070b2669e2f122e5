#include "parser/proto/attribute_values.h"

#include "lib/support/limits.h"
#include "lib/support/spelling.h"
#include "parser/proto/literals.h"
#include "parser/proto/shapes.h"

namespace hlo::proto {
namespace {

using SparsitySide = pb::SparsityConfig::TensorSparsityConfig;

SparsityConfig::Side SparsitySideOf(const SparsitySide& proto) {
  return {proto.num_non_zero(), proto.block_size(), proto.dimension(), proto.stride()};
}

void SparsitySideToProto(const SparsityConfig::Side& side, SparsitySide& proto) {
  if (side.positions_operand) Refuse("the idx of a sparsity has no field in a proto");
  proto.set_num_non_zero(side.non_zeros);
  proto.set_block_size(side.block_size);
  proto.set_dimension(side.dimension);
  proto.set_stride(side.stride);
}

// The labels of one array of a convolution, which in text are the letters and digits of a word.
void CheckLabelPositions(IntList positions, int64_t first, int64_t second, size_t spatial_count) {
  constexpr size_t kDigits = 10;
  if (positions.size() != spatial_count || spatial_count > kDigits) {
    Refuse("the three arrays need equally many spatial dimensions, and at most ", kDigits);
  }
  positions.insert(positions.end(), {first, second});
  for (const int64_t position : positions) {
    if (position < 0 || position >= kMaxRank) Refuse("there is no dimension ", position);
  }
}

}  // namespace

absl::Span<const int> ProtoNumbers(ApiVersion) {
  static constexpr int kNumbers[] = {pb::API_VERSION_ORIGINAL, pb::API_VERSION_STATUS_RETURNING,
                                     pb::API_VERSION_STATUS_RETURNING_UNIFIED,
                                     pb::API_VERSION_TYPED_FFI, pb::API_VERSION_UNSPECIFIED};
  return kNumbers;
}

absl::Span<const int> ProtoNumbers(ConvolutionKind) {
  static constexpr int kNumbers[] = {pb::CONVOLUTION_KIND_UNSET, pb::CONVOLUTION_KIND_FPROP,
                                     pb::CONVOLUTION_KIND_WGRAD, pb::CONVOLUTION_KIND_DGRAD};
  return kNumbers;
}

absl::Span<const int> ProtoNumbers(DotAlgorithm) {
  static constexpr int kNumbers[] = {
      0, 1, 2, 3, 4, 5, 6, 7, 8, pb::PrecisionConfig::ALG_DOT_BF16_BF16_F32_X9, 9, 10, 11, 12};
  return kNumbers;
}

size_t FindEnumerator(int number, SpellingList spellings, absl::Span<const int> numbers) {
  const size_t position =
      numbers.empty() ? number : std::ranges::find(numbers, number) - numbers.begin();
  if (position >= spellings.size()) Refuse("there is no value with the number ", number);
  return position;
}

size_t FindEnumerator(const std::string& word, SpellingList spellings, absl::Span<const int>) {
  const size_t position = IndexOfKey(spellings, word);
  if (position == spellings.size()) {
    Refuse("there is no value ", Mention{word}, DidYouMean(word, spellings));
  }
  return position;
}

void Load(const std::string& field, std::string& value) { value = field; }
void Store(const std::string& value, std::string* field) { *field = value; }

void Load(const RepeatedNumber<int64_t>& field, IntList& value) { value = ListOf(field); }
void Store(const IntList& value, RepeatedNumber<int64_t>* field) { Fill(value, field); }

void Load(const RepeatedNumber<int64_t>& field, int64_t& value) {
  if (field.size() > 1) Refuse("it needs one entry in 'dimensions', but got ", field.size());
  value = field.empty() ? -1 : field[0];
}
void Store(const int64_t& value, RepeatedNumber<int64_t>* field) {
  if (value != -1) field->Add(value);
}

void Load(const RepeatedMessage<pb::SourceTarget>& field, IntLists& value) {
  for (const pb::SourceTarget& pair : field) value.lists.push_back({pair.source(), pair.target()});
}
void Store(const IntLists& value, RepeatedMessage<pb::SourceTarget>* field) {
  for (const IntList& pair : value.lists) {
    if (pair.size() != 2) Refuse(pair, " is no pair");
    pb::SourceTarget& proto = *field->Add();
    proto.set_source(pair[0]);
    proto.set_target(pair[1]);
  }
}

void Load(const RepeatedNumber<int64_t>& field, IntLists& value) {
  if (!field.empty()) value.lists = {ListOf(field)};
}
void Store(const IntLists& value, RepeatedNumber<int64_t>* field) {
  for (const IntList& list : value.lists) Fill(list, field);
}

void Load(const RepeatedNumber<bool>& field, BoolList& value) {
  value.values = ListOf<std::vector<bool>>(field);
}
void Store(const BoolList& value, RepeatedNumber<bool>* field) { Fill(value.values, field); }

void Load(const RepeatedNumber<int>& field, PrecisionList& value) {
  for (const int number : field) Load(number, value.emplace_back());
}
void Store(const PrecisionList& value, RepeatedNumber<int>* field) {
  for (const Precision precision : value) field->Add(ScalarField<int>(precision));
}

void Load(const pb::ShapeProto& field, Shape& value) { value = FromProto(field); }
void Store(const Shape& value, pb::ShapeProto* field) { ToProto(value, *field); }

void Load(const RepeatedMessage<pb::ShapeProto>& field, ShapeList& value) {
  for (const pb::ShapeProto& shape : field) value.push_back(FromProto(shape));
}
void Store(const ShapeList& value, RepeatedMessage<pb::ShapeProto>* field) {
  for (const Shape& shape : value) ToProto(shape, *field->Add());
}

void Load(const pb::LiteralProto& field, AttachedLiteral& value) { value.value = FromProto(field); }
void Store(const AttachedLiteral& value, pb::LiteralProto* field) {
  ToProto(value.value, value.value.shape(), *field);
}

void Load(const pb::Window& field, Window& value) {
  for (const pb::WindowDimension& d : field.dimensions()) {
    value.push_back({.size = d.size(),
                     .stride = d.stride(),
                     .pad_low = d.padding_low(),
                     .pad_high = d.padding_high(),
                     .base_dilation = d.base_dilation(),
                     .window_dilation = d.window_dilation(),
                     .reversed = d.window_reversal()});
  }
}
void Store(const Window& value, pb::Window* field) {
  for (const WindowDimension& d : value) {
    pb::WindowDimension& proto = *field->add_dimensions();
    proto.set_size(d.size);
    proto.set_stride(d.stride);
    proto.set_padding_low(d.pad_low);
    proto.set_padding_high(d.pad_high);
    proto.set_base_dilation(d.base_dilation);
    proto.set_window_dilation(d.window_dilation);
    proto.set_window_reversal(d.reversed);
  }
}

void Load(const pb::PaddingConfig& field, Padding& value) {
  for (const auto& d : field.dimensions()) {
    if (d.interior_padding() < 0) Refuse("interior padding cannot be negative");
    value.push_back({d.edge_padding_low(), d.edge_padding_high(), d.interior_padding()});
  }
}
void Store(const Padding& value, pb::PaddingConfig* field) {
  for (const PaddingDimension& d : value) {
    auto& proto = *field->add_dimensions();
    proto.set_edge_padding_low(d.low);
    proto.set_edge_padding_high(d.high);
    proto.set_interior_padding(d.interior);
  }
}

void Load(const RepeatedMessage<pb::HloInstructionProto::SliceDimensions>& field,
          SliceRanges& value) {
  for (const auto& range : field) value.push_back({range.start(), range.limit(), range.stride()});
}
void Store(const SliceRanges& value,
           RepeatedMessage<pb::HloInstructionProto::SliceDimensions>* field) {
  for (const SliceRange& range : value) {
    auto& proto = *field->Add();
    proto.set_start(range.start);
    proto.set_limit(range.limit);
    proto.set_stride(range.stride);
  }
}

void Load(const pb::ConvolutionDimensionNumbers& field, ConvolutionDimensions& value) {
  value = {.input_batch = field.input_batch_dimension(),
           .input_feature = field.input_feature_dimension(),
           .input_spatial = ListOf(field.input_spatial_dimensions()),
           .kernel_input_feature = field.kernel_input_feature_dimension(),
           .kernel_output_feature = field.kernel_output_feature_dimension(),
           .kernel_spatial = ListOf(field.kernel_spatial_dimensions()),
           .output_batch = field.output_batch_dimension(),
           .output_feature = field.output_feature_dimension(),
           .output_spatial = ListOf(field.output_spatial_dimensions())};
  const ConvolutionDimensions& d = value;
  const size_t count = d.input_spatial.size();
  CheckLabelPositions(d.input_spatial, d.input_batch, d.input_feature, count);
  CheckLabelPositions(d.kernel_spatial, d.kernel_input_feature, d.kernel_output_feature, count);
  CheckLabelPositions(d.output_spatial, d.output_batch, d.output_feature, count);
}
void Store(const ConvolutionDimensions& value, pb::ConvolutionDimensionNumbers* field) {
  field->set_input_batch_dimension(value.input_batch);
  field->set_input_feature_dimension(value.input_feature);
  Fill(value.input_spatial, field->mutable_input_spatial_dimensions());
  field->set_kernel_input_feature_dimension(value.kernel_input_feature);
  field->set_kernel_output_feature_dimension(value.kernel_output_feature);
  Fill(value.kernel_spatial, field->mutable_kernel_spatial_dimensions());
  field->set_output_batch_dimension(value.output_batch);
  field->set_output_feature_dimension(value.output_feature);
  Fill(value.output_spatial, field->mutable_output_spatial_dimensions());
}

void Load(const pb::SparsityConfig& field, SparsityConfig& value) {
  if (field.has_lhs()) value.lhs = SparsitySideOf(field.lhs());
  if (field.has_rhs()) value.rhs = SparsitySideOf(field.rhs());
}
void Store(const SparsityConfig& value, pb::SparsityConfig* field) {
  if (value.lhs) SparsitySideToProto(*value.lhs, *field->mutable_lhs());
  if (value.rhs) SparsitySideToProto(*value.rhs, *field->mutable_rhs());
}

void Load(const RepeatedMessage<pb::OutputOperandAliasing>& field, OperandAliases& value) {
  for (const pb::OutputOperandAliasing& alias : field) {
    value.push_back({ListOf(alias.output_shape_index()), alias.operand_index(),
                     ListOf(alias.operand_shape_index())});
  }
}
void Store(const OperandAliases& value, RepeatedMessage<pb::OutputOperandAliasing>* field) {
  for (const OperandAlias& alias : value) {
    pb::OutputOperandAliasing& proto = *field->Add();
    Fill(alias.output_index, proto.mutable_output_shape_index());
    proto.set_operand_index(alias.operand);
    Fill(alias.operand_index, proto.mutable_operand_shape_index());
  }
}

void Load(const pb::ResultAccuracy& field, ResultAccuracy& value) {
  if (!pb::ResultAccuracy::Mode_IsValid(field.mode())) {
    Refuse("there is no mode with the number ", int64_t{field.mode()});
  }
  value.highest = field.mode() == pb::ResultAccuracy::HIGHEST;
  if (!field.has_tolerance()) return;
  const pb::ResultAccuracy::Tolerance& tolerance = field.tolerance();
  if (tolerance.atol() < 0 || tolerance.rtol() < 0 || tolerance.ulps() < 0) {
    Refuse("a tolerance cannot be negative");
  }
  value.tolerance = {tolerance.atol(), tolerance.rtol(), tolerance.ulps()};
}
void Store(const ResultAccuracy& value, pb::ResultAccuracy* field) {
  if (value.highest) field->set_mode(pb::ResultAccuracy::HIGHEST);
  if (!value.tolerance) return;
  pb::ResultAccuracy::Tolerance& tolerance = *field->mutable_tolerance();
  tolerance.set_atol(value.tolerance->absolute);
  tolerance.set_rtol(value.tolerance->relative);
  tolerance.set_ulps(value.tolerance->ulps);
}

}  // namespace hlo::proto
