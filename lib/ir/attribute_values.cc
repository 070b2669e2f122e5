#include "lib/ir/attribute_values.h"

#include <algorithm>

#include "lib/types/literal_text.h"

namespace hlo {
namespace {

// One field of a window, unless it has its default in all dimensions.
template <typename T>
void PrintWindowField(const Window& window, std::string_view key, T WindowDimension::*field,
                      Output& out) {
  const auto is_default = [&](const WindowDimension& d) {
    return d.*field == WindowDimension().*field;
  };
  if (std::all_of(window.begin(), window.end(), is_default)) return;
  out << key;
  PrintJoined(window, "x", out, [&](const WindowDimension& d) { out << int64_t{d.*field}; });
}

// One part of `dim_labels`. A later label overwrites an earlier one at the same position.
void PrintLabels(std::string_view letters, int64_t first, int64_t second, const IntList& spatial,
                 Output& out) {
  std::string labels;
  const auto place = [&](int64_t position, char label) {
    if (position >= labels.size()) labels.resize(position + 1, '?');
    labels[position] = label;
  };
  place(first, letters[0]);
  place(second, letters[1]);
  for (size_t d = 0; d < spatial.size(); ++d) place(spatial[d], static_cast<char>('0' + d));
  out << labels;
}

void PrintSparsitySide(std::string_view key, const SparsityConfig::Side& side, Output& out) {
  out << key << "={sparsity=" << side.non_zeros << 'x' << side.block_size
      << " dimension=" << side.dimension << " stride=" << side.stride;
  if (side.positions_operand) out << " idx=" << *side.positions_operand;
  out << '}';
}

template <typename Range>
void PrintInBraces(const Range& items, std::string_view separator, Output& out) {
  out << '{';
  PrintJoined(items, separator, out);
  out << '}';
}

}  // namespace

#define HLO_SPELLINGS(Enum, ...)                                    \
  SpellingList Spellings(Enum) {                                    \
    static constexpr std::string_view kSpellings[] = {__VA_ARGS__}; \
    return kSpellings;                                              \
  }

HLO_SPELLINGS(Direction, "EQ", "NE", "GE", "GT", "LE", "LT")
HLO_SPELLINGS(ComparisonType, "DEFAULT", "FLOAT", "TOTALORDER", "SIGNED", "UNSIGNED")
HLO_SPELLINGS(FusionKind, "kLoop", "kInput", "kOutput", "kCustom")
HLO_SPELLINGS(FftType, "FFT", "IFFT", "RFFT", "IRFFT")
HLO_SPELLINGS(TransposeKind, "TRANSPOSE_INVALID", "NO_TRANSPOSE", "TRANSPOSE", "ADJOINT")
HLO_SPELLINGS(ConvolutionKind, "unset", "fprop", "wgrad", "dgrad")
HLO_SPELLINGS(PaddingType, "PADDING_INVALID", "PADDING_VALID", "PADDING_SAME")
HLO_SPELLINGS(CollectiveMode, "cross_replica", "cross_partition", "cross_replica_and_partition",
              "flattened_id")
HLO_SPELLINGS(Precision, "default", "high", "highest")
HLO_SPELLINGS(DotAlgorithm, "unset", "dot_any_f8_any_f8_f32", "dot_any_f8_any_f8_f32_fast_accum",
              "dot_f16_f16_f16", "dot_f16_f16_f32", "dot_bf16_bf16_bf16", "dot_bf16_bf16_f32",
              "dot_bf16_bf16_f32_x3", "dot_bf16_bf16_f32_x6", "dot_bf16_bf16_f32_x9",
              "dot_tf32_tf32_f32", "dot_tf32_tf32_f32_x3", "dot_f32_f32_f32", "dot_f64_f64_f64")
HLO_SPELLINGS(RngAlgorithm, "rng_default", "rng_three_fry", "rng_philox")
HLO_SPELLINGS(Distribution, "rng_invalid", "rng_uniform", "rng_normal")
HLO_SPELLINGS(CustomCallSchedule, "SCHEDULE_NONE", "SCHEDULE_LATEST", "SCHEDULE_EARLIEST")
HLO_SPELLINGS(ApiVersion, "API_VERSION_ORIGINAL", "API_VERSION_STATUS_RETURNING",
              "API_VERSION_STATUS_RETURNING_UNIFIED", "API_VERSION_TYPED_FFI",
              "API_VERSION_UNSPECIFIED")
HLO_SPELLINGS(LogMode, "default", "fusion_debugger")

#undef HLO_SPELLINGS

ComparisonType DefaultComparisonType(ElementType operand_type) {
  if (IsFloat(operand_type) || IsComplex(operand_type)) return ComparisonType::kFloat;
  return IsSigned(operand_type) ? ComparisonType::kSigned : ComparisonType::kUnsigned;
}

void Print(const IntLists& lists, Output& out) { PrintInBraces(lists.lists, ",", out); }

void Print(const BoolList& list, Output& out) {
  out << '{';
  PrintJoined(list.values, ",", out, [&](bool value) { out << value; });
  out << '}';
}

void Print(const PrecisionList& precisions, Output& out) { PrintInBraces(precisions, ",", out); }

void Print(const ShapeList& shapes, Output& out) { PrintInBraces(shapes, ", ", out); }

void Print(const Window& window, Output& out) {
  out << (window.empty() ? "{" : "{size=");
  PrintJoined(window, "x", out, [&](const WindowDimension& d) { out << d.size; });
  PrintWindowField(window, " stride=", &WindowDimension::stride, out);
  const auto is_padded = [](const WindowDimension& d) { return d.pad_low != 0 || d.pad_high != 0; };
  if (std::any_of(window.begin(), window.end(), is_padded)) {
    out << " pad=";
    PrintJoined(window, "x", out,
                [&](const WindowDimension& d) { out << d.pad_low << '_' << d.pad_high; });
  }
  PrintWindowField(window, " lhs_dilate=", &WindowDimension::base_dilation, out);
  PrintWindowField(window, " rhs_dilate=", &WindowDimension::window_dilation, out);
  PrintWindowField(window, " rhs_reversal=", &WindowDimension::reversed, out);
  out << '}';
}

void Print(const Padding& padding, Output& out) {
  const bool has_interior = std::any_of(padding.begin(), padding.end(),
                                        [](const PaddingDimension& d) { return d.interior != 0; });
  PrintJoined(padding, "x", out, [&](const PaddingDimension& d) {
    out << d.low << '_' << d.high;
    if (has_interior) out << '_' << d.interior;
  });
}

void Print(const SliceRanges& ranges, Output& out) {
  const bool has_stride = std::any_of(ranges.begin(), ranges.end(),
                                      [](const SliceRange& range) { return range.stride != 1; });
  out << '{';
  PrintJoined(ranges, ", ", out, [&](const SliceRange& range) {
    out << '[' << range.start << ':' << range.limit;
    if (has_stride) out << ':' << range.stride;
    out << ']';
  });
  out << '}';
}

void Print(const ConvolutionDimensions& dimensions, Output& out) {
  const ConvolutionDimensions& d = dimensions;
  PrintLabels("bf", d.input_batch, d.input_feature, d.input_spatial, out);
  out << '_';
  PrintLabels("io", d.kernel_input_feature, d.kernel_output_feature, d.kernel_spatial, out);
  out << "->";
  PrintLabels("bf", d.output_batch, d.output_feature, d.output_spatial, out);
}

void Print(const SparsityConfig& config, Output& out) {
  out << '{';
  if (config.lhs) PrintSparsitySide("lhs", *config.lhs, out);
  if (config.rhs) PrintSparsitySide(config.lhs ? " rhs" : "rhs", *config.rhs, out);
  out << '}';
}

void Print(const OperandAliases& aliases, Output& out) {
  out << '{';
  PrintJoined(aliases, ", ", out, [&](const OperandAlias& alias) {
    out << alias.output_index << ": (" << alias.operand << ", " << alias.operand_index << ')';
  });
  out << '}';
}

void Print(const ResultAccuracy& accuracy, Output& out, Fidelity fidelity) {
  if (const auto& tolerance = accuracy.tolerance) {
    out << "{tolerance={atol=" << RealText<double>{tolerance->absolute, fidelity}
        << ",rtol=" << RealText<double>{tolerance->relative, fidelity}
        << ",ulps=" << tolerance->ulps << "}}";
  } else {
    out << (accuracy.highest ? "{mode=highest}" : "{mode=default}");
  }
}

void Print(const ShardingDomain& domain, Output& out) {
  const auto side = [](Interned<Sharding> sharding) {
    return sharding ? WithoutMetadata(sharding).text() : "{}";
  };
  out << "{kind=\"sharding\", entry=" << side(domain.entry) << ", exit=" << side(domain.exit)
      << '}';
}

void Print(const AttachedLiteral& literal, Output& out) {
  if (literal.value.shape()) PrintWithLayouts(literal.value, Fidelity::kExact, out);
}

}  // namespace hlo
