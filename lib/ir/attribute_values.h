// The types of attribute values, each with its text form.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/types/span.h"
#include "lib/support/interned.h"
#include "lib/types/devices.h"
#include "lib/types/float_text.h"
#include "lib/types/literal.h"
#include "lib/types/shape.h"
#include "lib/types/sharding.h"

namespace hlo {

// Enumerations. The first value is the default, and Spellings() lists all of them in order.

enum class Direction : uint8_t { kEq, kNe, kGe, kGt, kLe, kLt };
// kDefault is the one that the operands' element type implies.
enum class ComparisonType : uint8_t { kDefault, kFloat, kTotalOrder, kSigned, kUnsigned };
enum class FusionKind : uint8_t { kLoop, kInput, kOutput, kCustom };
enum class FftType : uint8_t { kFft, kIfft, kRfft, kIrfft };
enum class TransposeKind : uint8_t { kInvalid, kNone, kTranspose, kAdjoint };
enum class ConvolutionKind : uint8_t { kUnset, kFprop, kWgrad, kDgrad };
enum class PaddingType : uint8_t { kInvalid, kValid, kSame };
enum class CollectiveMode : uint8_t {
  kCrossReplica,
  kCrossPartition,
  kCrossReplicaAndPartition,
  kFlattenedId,
};
enum class Precision : uint8_t { kDefault, kHigh, kHighest };
enum class DotAlgorithm : uint8_t {
  kUnset,
  kAnyF8AnyF8F32,
  kAnyF8AnyF8F32FastAccum,
  kF16F16F16,
  kF16F16F32,
  kBF16BF16BF16,
  kBF16BF16F32,
  kBF16BF16F32X3,
  kBF16BF16F32X6,
  kBF16BF16F32X9,
  kTF32TF32F32,
  kTF32TF32F32X3,
  kF32F32F32,
  kF64F64F64,
};
enum class RngAlgorithm : uint8_t { kDefault, kThreeFry, kPhilox };
enum class Distribution : uint8_t { kInvalid, kUniform, kNormal };
enum class CustomCallSchedule : uint8_t { kNone, kLatest, kEarliest };
enum class ApiVersion : uint8_t {
  kOriginal,
  kStatusReturning,
  kStatusReturningUnified,
  kTypedFfi,
  kUnspecified,
};
enum class LogMode : uint8_t { kDefault, kFusionDebugger };

using SpellingList = absl::Span<const std::string_view>;
SpellingList Spellings(Direction);
SpellingList Spellings(ComparisonType);
SpellingList Spellings(FusionKind);
SpellingList Spellings(FftType);
SpellingList Spellings(TransposeKind);
SpellingList Spellings(ConvolutionKind);
SpellingList Spellings(PaddingType);
SpellingList Spellings(CollectiveMode);
SpellingList Spellings(Precision);
SpellingList Spellings(DotAlgorithm);
SpellingList Spellings(RngAlgorithm);
SpellingList Spellings(Distribution);
SpellingList Spellings(CustomCallSchedule);
SpellingList Spellings(ApiVersion);
SpellingList Spellings(LogMode);

template <typename Enum>
requires requires(Enum value) { Spellings(value); }
void Print(Enum value, Output& out) { out << Spellings(value)[static_cast<size_t>(value)]; }

ComparisonType DefaultComparisonType(ElementType operand_type);

using IntList = std::vector<int64_t>;

struct IntLists {
  std::vector<IntList> lists;
};

struct BoolList {
  std::vector<bool> values;
};

using PrecisionList = std::vector<Precision>;
using ShapeList = std::vector<Shape>;

struct WindowDimension {
  int64_t size = 1;
  int64_t stride = 1;
  int64_t pad_low = 0;
  int64_t pad_high = 0;
  int64_t base_dilation = 1;    // `lhs_dilate`.
  int64_t window_dilation = 1;  // `rhs_dilate`.
  bool reversed = false;
  friend bool operator==(const WindowDimension&, const WindowDimension&) = default;
};
using Window = std::vector<WindowDimension>;

struct PaddingDimension {
  int64_t low = 0;
  int64_t high = 0;
  int64_t interior = 0;
  friend bool operator==(const PaddingDimension&, const PaddingDimension&) = default;
};
using Padding = std::vector<PaddingDimension>;

struct SliceRange {
  int64_t start = 0;
  int64_t limit = 0;
  int64_t stride = 1;
  friend bool operator==(const SliceRange&, const SliceRange&) = default;
};
using SliceRanges = std::vector<SliceRange>;

// `dim_labels`: the position of each role in each array.
struct ConvolutionDimensions {
  int64_t input_batch = 0;
  int64_t input_feature = 0;
  IntList input_spatial;
  int64_t kernel_input_feature = 0;
  int64_t kernel_output_feature = 0;
  IntList kernel_spatial;
  int64_t output_batch = 0;
  int64_t output_feature = 0;
  IntList output_spatial;
};

struct SparsityConfig {
  struct Side {
    int64_t non_zeros = 0;
    int64_t block_size = 0;
    int64_t dimension = 0;
    int64_t stride = 0;
    // `idx`: the operand with the positions of the non-zeros. Without it, a sparse kernel is a pair
    // of its values and their positions.
    std::optional<int64_t> positions_operand;
  };
  std::optional<Side> lhs;
  std::optional<Side> rhs;
};

struct OperandAlias {
  ShapeIndex output_index;
  int64_t operand = 0;
  ShapeIndex operand_index;
};
using OperandAliases = std::vector<OperandAlias>;

struct ResultAccuracy {
  struct Tolerance {
    double absolute = 0;
    double relative = 0;
    int64_t ulps = 0;
  };
  bool highest = false;
  std::optional<Tolerance> tolerance;
};

// A null side prints as `{}`.
struct ShardingDomain {
  Interned<Sharding> entry;
  Interned<Sharding> exit;
};

// A custom call's `literal=`. Only the call's target reads it.
struct AttachedLiteral {
  Literal value;
};

void Print(const IntLists& lists, Output& out);
void Print(const BoolList& list, Output& out);
void Print(const PrecisionList& precisions, Output& out);
void Print(const ShapeList& shapes, Output& out);
void Print(const Window& window, Output& out);
void Print(const Padding& padding, Output& out);
void Print(const SliceRanges& ranges, Output& out);
void Print(const ConvolutionDimensions& dimensions, Output& out);
void Print(const SparsityConfig& config, Output& out);
void Print(const OperandAliases& aliases, Output& out);
void Print(const ResultAccuracy& accuracy, Output& out, Fidelity fidelity = Fidelity::kExact);
void Print(const ShardingDomain& domain, Output& out);
void Print(const AttachedLiteral& literal, Output& out);

}  // namespace hlo
