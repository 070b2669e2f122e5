// What a rule of the simplifier is.
//
// A rule looks at one instruction, the root, and either declines or gives an equal value. It
// edits nothing and need not count instructions: the simplifier builds the value only if that makes
// the program no larger. The root is always plain (plain.h). A value with an error declines too.

#pragma once

#include <bit>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "absl/types/span.h"
#include "passes/simplify/algsimp/forms.h"     // IWYU pragma: export
#include "passes/simplify/algsimp/patterns.h"  // IWYU pragma: export

namespace hlo::algsimp {

enum Tag : uint8_t {
  kExact,     // The same bits, apart from a NaN's sign and payload.
  kRounding,  // Differs by rounding, or in the sign of a zero, away from the ends of the range.
  kUnsafe,    // May change infinities, NaNs or overflow.
};

// The element types that a rule holds for: of the root, or of a compare's operands. Types narrower
// than a byte and floats of 8 bits or fewer lack values such as 0, -1 or infinity, so only rules
// for kAnyType see them.
using TypeSet = uint8_t;
inline constexpr TypeSet kPreds = 1 << 0;
inline constexpr TypeSet kIntegers = 1 << 1;
inline constexpr TypeSet kHalfFloats = 1 << 2;
// Rules that round differently keep to these: in 16 bits, the last place is up to a percent.
inline constexpr TypeSet kFullFloats = 1 << 3;
inline constexpr TypeSet kComplexes = 1 << 4;
inline constexpr TypeSet kOtherTypes = 1 << 5;
inline constexpr TypeSet kFloats = kHalfFloats | kFullFloats;
inline constexpr TypeSet kBits = kPreds | kIntegers;
inline constexpr TypeSet kReals = kIntegers | kFloats;
inline constexpr TypeSet kInexact = kFloats | kComplexes;
inline constexpr TypeSet kNumbers = kReals | kComplexes;
inline constexpr TypeSet kAnyType = kPreds | kNumbers | kOtherTypes;

constexpr TypeSet TypeSetOf(ElementType type) {
  if (type == ElementType::kPred) return kPreds;
  if (IsInteger(type) && BitWidth(type) >= 8) return kIntegers;
  if (IsFloat(type) && BitWidth(type) >= 16)
    return BitWidth(type) == 16 ? kHalfFloats : kFullFloats;
  return IsComplex(type) ? kComplexes : kOtherTypes;
}

constexpr bool IsIn(ElementType type, TypeSet types) { return (TypeSetOf(type) & types) != 0; }

class OpcodeSet {
 public:
  constexpr OpcodeSet(std::initializer_list<Opcode> opcodes) {
    for (const Opcode opcode : opcodes) words_[Word(opcode)] |= Bit(opcode);
  }
  // All that computes element by element, which `copy` does not.
  static constexpr OpcodeSet Elementwise() {
    OpcodeSet set = {};
    set.elementwise_ = true;
    return set;
  }

  bool Contains(Opcode opcode) const {
    if (elementwise_) return IsElementwise(opcode) && opcode != Opcode::kCopy;
    return (words_[Word(opcode)] & Bit(opcode)) != 0;
  }
  // For a set that lists its opcodes. `visit` gets each as a number.
  template <typename Visit>
  void ForEach(Visit visit) const {
    for (size_t i = 0; i < std::size(words_); ++i) {
      for (uint64_t rest = words_[i]; rest != 0; rest &= rest - 1) {
        visit(64 * i + std::countr_zero(rest));
      }
    }
  }

 private:
  static constexpr size_t Word(Opcode opcode) { return static_cast<size_t>(opcode) / 64; }
  static constexpr uint64_t Bit(Opcode opcode) {
    return uint64_t{1} << (static_cast<size_t>(opcode) % 64);
  }

  uint64_t words_[(kOpcodeCount + 63) / 64] = {};
  bool elementwise_ = false;
};

// What the operands of a root must be like for a rule to be tried on it. Here the broadcast of a
// constant counts as a constant, and not as a broadcast. A root that has one operand twice in a row
// meets every condition.
struct Operands {
  enum class Kind : uint8_t { kAny, kSomeOf, kTrivialConstant, kOnlySpread };

  // One of them has one of these opcodes.
  constexpr Operands(std::initializer_list<Opcode> some_of) : opcodes(some_of) {}
  constexpr explicit Operands(OpcodeSet some_of) : opcodes(some_of) {}
  constexpr explicit Operands(Kind other) : kind(other) {}

  Kind kind = Kind::kSomeOf;
  OpcodeSet opcodes = {};
};

inline constexpr Operands kAnyOperands(Operands::Kind::kAny);
// One of them is a constant of 0, 1, -1 or all bits set.
inline constexpr Operands kTrivialConstant(Operands::Kind::kTrivialConstant);
// All are constants, broadcasts or scalars.
inline constexpr Operands kOnlySpreadOperands(Operands::Kind::kOnlySpread);

// What a rule's value must do to the instruction count in order to be built. A rule that may leave
// the count as it is has to move toward a normal form, or rules could undo each other.
enum Payoff : uint8_t {
  kNoGrowth,
  kShrinks,
  kAnySize,  // The rule itself vouches for the gain, in memory or work.
};

struct Rule {
  std::string_view name;
  Tag tag;
  std::string_view equation;
  OpcodeSet roots;
  Operands operands;
  TypeSet types;
  Value (*apply)(Instruction& root);
  Payoff payoff = kNoGrowth;
};

// The rules by topic, each in rules_TOPIC.cc.
using RuleList = absl::Span<const Rule>;
RuleList ArithmeticRules();
RuleList BroadcastRules();
RuleList CompareRules();
RuleList ConcatenateRules();
RuleList ConstantRules();
RuleList ConvertRules();
RuleList DivisionRules();
RuleList DotRules();
RuleList DynamicSliceRules();
RuleList LogicRules();
RuleList PowerRules();
RuleList ReduceRules();
RuleList ReshapeRules();
RuleList SelectRules();
RuleList SliceRules();
RuleList TupleRules();

// In the order in which they are tried; the first whose value is built wins.
std::vector<const Rule*> AllRules();

}  // namespace hlo::algsimp
