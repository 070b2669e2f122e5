#include "parser/value_parser.h"

#include <cfloat>
#include <cmath>

#include "absl/strings/match.h"
#include "lib/support/spelling.h"
#include "parser/annotation_parser.h"
#include "parser/literal_parser.h"
#include "parser/retired.h"
#include "parser/shape_parser.h"
#include "parser/sharding_parser.h"
#include "parser/window_parser.h"

namespace hlo {
namespace {

// Picks the overload of ReadValue.
template <typename T>
using As = std::type_identity<T>;

size_t ReadChoice(Scanner& in, SpellingList choices, bool any_case) {
  const std::string_view word = in.PeekWord();
  for (size_t i = 0; i < choices.size(); ++i) {
    if (word == choices[i] ||
        (any_case && absl::EqualsIgnoreCase(std::string(word), std::string(choices[i])))) {
      in.Skip(word);
      return i;
    }
  }
  FailIfRetired(RetiredKind::kValue, word, in.location());
  if (!NearestName(word, choices).empty()) {
    FailAt(in.location(), "there is no value ", Mention{word}, DidYouMean(word, choices));
  }
  in.Expected(StrCat("one of ", hlo::StrJoin(choices, ", ")));
}

template <typename T, typename... Others>
constexpr bool kIsAnyOf = (std::is_same_v<T, Others> || ...);

template <typename Enum>
requires std::is_enum_v<Enum> Enum ReadValue(Scanner& in, As<Enum>) {
  constexpr bool kAnyCase = kIsAnyOf<Enum, Precision, DotAlgorithm, RngAlgorithm, Distribution,
                                     CustomCallSchedule, ApiVersion>;
  // The default comparison type has no spelling in the text.
  constexpr size_t kFirst = std::is_same_v<Enum, ComparisonType> ? 1 : 0;
  return static_cast<Enum>(kFirst + ReadChoice(in, Spellings(Enum()).subspan(kFirst), kAnyCase));
}

int64_t ReadValue(Scanner& in, As<int64_t>) { return in.ReadInt(); }
bool ReadValue(Scanner& in, As<bool>) { return in.ReadBool(); }
std::string ReadValue(Scanner& in, As<std::string>) { return std::string(in.ReadString()); }
Shape ReadValue(Scanner& in, As<Shape>) { return ReadShape(in); }
BoolList ReadValue(Scanner& in, As<BoolList>) { return {ReadBools(in)}; }
Window ReadValue(Scanner& in, As<Window>) { return ReadWindow(in); }
Padding ReadValue(Scanner& in, As<Padding>) { return ReadPadding(in); }
ReplicaGroups ReadValue(Scanner& in, As<ReplicaGroups>) { return ReadReplicaGroups(in); }
SparsityConfig ReadValue(Scanner& in, As<SparsityConfig>) { return ReadSparsityConfig(in); }
ConvolutionDimensions ReadValue(Scanner& in, As<ConvolutionDimensions>) {
  return ReadDimensionLabels(in);
}

float ReadValue(Scanner& in, As<float>) {
  const Number number = in.ReadNumber();
  if (std::isfinite(number.value) && std::abs(number.value) > FLT_MAX) {
    FailAt(number.location, "this number is too large for an f32");
  }
  return static_cast<float>(number.value);
}

SliceRange ReadValue(Scanner& in, As<SliceRange>) {
  in.Expect('[');
  SliceRange range = {.start = in.ReadInt()};
  in.Expect(':');
  range.limit = in.ReadInt();
  if (in.Eat(':')) range.stride = in.ReadInt();
  in.Expect(']');
  return range;
}

template <typename T>
std::vector<T> ReadValue(Scanner& in, As<std::vector<T>>) {
  std::vector<T> items;
  in.ReadList('{', '}', [&] { items.push_back(ReadValue(in, As<T>())); });
  return items;
}

IntLists ReadValue(Scanner& in, As<IntLists>) {
  return {ReadValue(in, As<std::vector<IntList>>())};
}

OperandAliases ReadValue(Scanner& in, As<OperandAliases>) {
  OperandAliases aliases;
  in.ReadListWithTrailingComma('{', '}', [&] {
    OperandAlias& alias = aliases.emplace_back();
    alias.output_index = ReadShapeIndex(in);
    in.Expect(':');
    in.Expect('(');
    alias.operand = in.ReadInt();
    in.Expect(',');
    alias.operand_index = ReadShapeIndex(in);
    in.Expect(')');
  });
  return aliases;
}

ResultAccuracy::Tolerance ReadTolerance(Scanner& in) {
  constexpr std::string_view kKeys[] = {"atol", "rtol", "ulps"};
  std::array<double, 3> values = {};
  uint32_t seen = 0;
  in.ReadList('{', '}', [&] {
    const size_t key = in.ReadKeyOf(kKeys, "a tolerance", seen);
    const Number number = in.ReadNumber();
    if (number.value < 0) FailAt(number.location, "a tolerance cannot be negative");
    if (key == 2 && !(number.value < 0x1p63)) FailAt(number.location, "ulps must fit in 64 bits");
    values[key] = number.value;
  });
  return {values[0], values[1], static_cast<int64_t>(values[2])};
}

ResultAccuracy ReadValue(Scanner& in, As<ResultAccuracy>) {
  constexpr std::string_view kKeys[] = {"mode", "tolerance"};
  constexpr std::string_view kModes[] = {"default", "highest"};
  ResultAccuracy accuracy;
  uint32_t seen = 0;
  in.Expect('{');
  if (in.ReadKeyOf(kKeys, "result_accuracy", seen) == 0) {
    accuracy.highest = ReadChoice(in, kModes, /*any_case=*/true) == 1;
  } else {
    accuracy.tolerance = ReadTolerance(in);
  }
  in.Expect('}');
  return accuracy;
}

ShardingDomain ReadValue(Scanner& in, As<ShardingDomain>) {
  constexpr std::string_view kKeys[] = {"kind", "entry", "exit"};
  const Location start = in.location();
  ShardingDomain domain;
  uint32_t seen = 0;
  in.Expect('{');
  while (!in.Eat('}')) {
    in.Eat(',');
    if (const size_t key = in.ReadKeyOf(kKeys, "a domain", seen); key != 0) {
      (key == 1 ? domain.entry : domain.exit) = ReadSharding(in);
    } else if (in.ReadString() != "sharding") {
      FailAt(start, "the only kind of domain is \"sharding\"");
    }
  }
  if (seen != 0b111) FailAt(start, "a domain needs its kind, its entry and its exit");
  return domain;
}

AttachedLiteral ReadValue(Scanner& in, As<AttachedLiteral>) { return {ReadAttachedLiteral(in)}; }

template <typename T>
AttributeWord ReadEncoded(Scanner& in) {
  return AttributeCodec<T>::Encode(ReadValue(in, As<T>()));
}

}  // namespace

Attributes::Entry ReadAttributeValue(Scanner& in, AttributeId id) {
  static constexpr AttributeWord (*kReaders[])(Scanner&) = {
#define HLO_ATTRIBUTE(key, spelling, Type, absence, place) ReadEncoded<Type>,
#include "lib/ir/attributes.def"
  };
  return {id, kReaders[static_cast<size_t>(id)](in)};
}

LogMode ReadLogMode(Scanner& in) { return ReadValue(in, As<LogMode>()); }

std::vector<bool> ReadBools(Scanner& in) { return ReadValue(in, As<std::vector<bool>>()); }

}  // namespace hlo
