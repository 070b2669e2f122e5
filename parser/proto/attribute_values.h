// The value types of attributes, each with a Load from its kind of field and a Store into it.

#pragma once

#include <string>
#include <type_traits>

#include "lib/ir/attribute_values.h"
#include "parser/proto/instruction.pb.h"
#include "parser/proto/wire.h"

namespace hlo::proto {

template <typename Message>
using RepeatedMessage = google::protobuf::RepeatedPtrField<Message>;
template <typename Number>
using RepeatedNumber = google::protobuf::RepeatedField<Number>;

// The number in a proto of each of our enumerators; empty if it is their own.
absl::Span<const int> ProtoNumbers(ApiVersion);
absl::Span<const int> ProtoNumbers(ConvolutionKind);
absl::Span<const int> ProtoNumbers(DotAlgorithm);
absl::Span<const int> ProtoNumbers(auto) { return {}; }

// The position of a value among the `spellings` of one of our enumerations.
size_t FindEnumerator(int number, SpellingList spellings, absl::Span<const int> numbers);
size_t FindEnumerator(const std::string& word, SpellingList spellings, absl::Span<const int>);

// Numbers, and enumerations from their number or their word.
template <typename Field, typename T>
requires std::is_scalar_v<T>
void Load(const Field& field, T& value) {
  if constexpr (std::is_enum_v<T>) {
    value = static_cast<T>(FindEnumerator(field, Spellings(T()), ProtoNumbers(T())));
  } else {
    value = field;
  }
}

template <typename Field, typename T>
Field ScalarField(T value) {
  if constexpr (std::is_enum_v<T>) {
    const absl::Span<const int> numbers = ProtoNumbers(value);
    const auto position = static_cast<int>(value);
    return static_cast<Field>(numbers.empty() ? position : numbers[position]);
  } else {
    if (std::is_integral_v<T> && static_cast<Field>(value) != value) {
      Refuse(value, " is too large for its field");
    }
    return static_cast<Field>(value);
  }
}

template <typename Enum>
requires std::is_enum_v<Enum>
void Store(Enum value, std::string* field) { *field = ToString(value); }

// The two functions for one pair of types.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define HLO_CONVERSION(Value, Field)           \
  void Load(const Field& field, Value& value); \
  void Store(const Value& value, Field* field)

HLO_CONVERSION(std::string, std::string);
HLO_CONVERSION(IntList, RepeatedNumber<int64_t>);
// A number that stands in a list, as the dimension of an iota does. None is -1.
HLO_CONVERSION(int64_t, RepeatedNumber<int64_t>);
HLO_CONVERSION(IntLists, RepeatedMessage<pb::SourceTarget>);
// Flattened, so it is loaded as one list.
HLO_CONVERSION(IntLists, RepeatedNumber<int64_t>);
HLO_CONVERSION(BoolList, RepeatedNumber<bool>);
HLO_CONVERSION(PrecisionList, RepeatedNumber<int>);
HLO_CONVERSION(Shape, pb::ShapeProto);
HLO_CONVERSION(ShapeList, RepeatedMessage<pb::ShapeProto>);
HLO_CONVERSION(AttachedLiteral, pb::LiteralProto);
HLO_CONVERSION(Window, pb::Window);
HLO_CONVERSION(Padding, pb::PaddingConfig);
HLO_CONVERSION(SliceRanges, RepeatedMessage<pb::HloInstructionProto::SliceDimensions>);
HLO_CONVERSION(ConvolutionDimensions, pb::ConvolutionDimensionNumbers);
HLO_CONVERSION(SparsityConfig, pb::SparsityConfig);
HLO_CONVERSION(OperandAliases, RepeatedMessage<pb::OutputOperandAliasing>);
HLO_CONVERSION(ResultAccuracy, pb::ResultAccuracy);
// NOLINTEND(bugprone-macro-parentheses)

#undef HLO_CONVERSION

}  // namespace hlo::proto
