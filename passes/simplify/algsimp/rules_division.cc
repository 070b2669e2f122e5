// Rules for divide and remainder.

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "passes/simplify/algsimp/match.h"
#include "passes/simplify/algsimp/range.h"
#include "passes/simplify/algsimp/rule.h"

namespace hlo::algsimp {
namespace {

Term DropUnitDivisor(Instruction& root, Sketch& /*s*/) {
  return IsSplatOf(root.operand(1), 1) ? root.operand(0) : nullptr;
}

// x * (1 / c) for x / c, if both c and its inverse are normal numbers.
Term MultiplyByInverse(Instruction& root, const Literal& divisor, Sketch& s) {
  const ElementType type = root.element_type();
  const double value = divisor.GetDouble(0);
  if (!IsNormal(type, value) || !IsNormal(type, 1 / value)) return {};
  return s.Binary(kMultiply, root.operand(0), s.SplatLike(&root, 1 / value));
}

Term DivideByPowerOfTwo(Instruction& root, Sketch& s) {
  const Literal* divisor = SplatOf(root.operand(1));
  int exponent = 0;
  if (divisor == nullptr || std::abs(std::frexp(divisor->GetDouble(0), &exponent)) != 0.5)
    return {};
  return MultiplyByInverse(root, *divisor, s);
}

// Whether `user` can turn an error in the last place into a whole step, as floor(x / 3) does.
bool IsStepFunction(const Instruction* user) {
  switch (user->opcode()) {
    case kCeil:
    case kCompare:
    case kFloor:
    case kRemainder:
    case kRoundNearestAfz:
    case kRoundNearestEven:
      return true;
    default:
      return user->Is(kConvert) && !IsIn(user->element_type(), kInexact);
  }
}

bool PassesElementsOn(const Instruction& user) {
  constexpr OpcodeSet kPassing = {kAbs,    kBroadcast, kClamp,    kConcatenate, kConvert,
                                  kCopy,   kMaximum,   kMinimum,  kNegate,      kReshape,
                                  kSelect, kSlice,     kTranspose};
  return kPassing.Contains(user.opcode());
}

// Follows only the first few users of what lies between, so that the cost is bounded.
bool FeedsStepFunction(InstructionSpan users, int depth) {
  return std::ranges::any_of(users, [depth](const Instruction* user) {
    return IsStepFunction(user) || (depth > 0 && PassesElementsOn(*user) &&
                                    FeedsStepFunction(user->users().subspan(0, 4), depth - 1));
  });
}

Term DivideByConstant(Instruction& root, Sketch& s) {
  const Literal* divisor = SplatOf(root.operand(1));
  if (divisor == nullptr) return {};
  if (FeedsStepFunction(root.users(), /*depth=*/3)) return {};
  return MultiplyByInverse(root, *divisor, s);
}

Term MergeQuotients(Instruction& root, Sketch& s) {
  if (const Instruction* top = AsSingle(root.operand(0), kDivide)) {
    return s.Binary(kDivide, top->operand(0),
                    s.Binary(kMultiply, top->operand(1), root.operand(1)));
  }
  if (const Instruction* bottom = AsSingle(root.operand(1), kDivide)) {
    return s.Binary(kDivide, s.Binary(kMultiply, root.operand(0), bottom->operand(1)),
                    bottom->operand(0));
  }
  return {};
}

Term ShiftOrMask(Instruction& root, Sketch& s) {
  const Literal* divisor = SplatOf(root.operand(1));
  if (divisor == nullptr || IntegerAt(*divisor, 0) <= 0) return {};
  const auto value = static_cast<uint64_t>(divisor->GetInt(0));
  if (!std::has_single_bit(value) || RangeOf(root.operand(0)).low < 0) return {};
  const Literal operand = Literal::IntScalar(
      root.element_type(), root.Is(kDivide) ? std::countr_zero(value) : value - 1);
  return s.Binary(root.Is(kDivide) ? kShiftRightLogical : kAnd, root.operand(0),
                  s.Splat(operand, root.shape().dimensions()));
}

Term DropRepeatedRemainder(Instruction& root, Sketch& /*s*/) {
  Instruction* inner = As(root.operand(0), kRemainder);
  return inner != nullptr && SameElements(inner->operand(1), root.operand(1)) ? inner : nullptr;
}

Term DivideSmallDividend(Instruction& root, Sketch& s) {
  const Literal* divisor = SplatOf(root.operand(1));
  if (divisor == nullptr) return {};
  const WideInt n = IntegerAt(*divisor, 0);
  if (!Range{1 - n, n - 1}.Contains(RangeOf(root.operand(0)))) return {};
  return root.Is(kRemainder) ? root.operand(0) : s.SplatLike(&root, 0);
}

// clang-format off
constexpr Rule kDivisionRules[] = {
    {"divide-one", kExact, "x / 1 -> x",
     {kDivide}, kReals, DropUnitDivisor},
    {"divide-power-of-two", kExact, "x / 2^n -> x * 2^-n, for floats",
     {kDivide}, kFloats, DivideByPowerOfTwo},
    {"divide-constant", kRounding, "x / c -> x * (1 / c), unless it is rounded or compared",
     {kDivide}, kFullFloats, DivideByConstant},
    {"merge-quotients", kUnsafe, "(a / b) / c -> a / (b * c); a / (b / c) -> (a * c) / b",
     {kDivide}, kInexact, MergeQuotients},
    {"small-dividend", kExact, "x % n -> x; x / n -> 0, for integers with -n < x < n",
     {kDivide, kRemainder}, kIntegers, DivideSmallDividend},
    {"divide-by-shift", kExact, "x / 2^n -> x >> n; x % 2^n -> and(x, 2^n - 1), for integers x >= 0",
     {kDivide, kRemainder}, kIntegers, ShiftOrMask},
    {"remainder-twice", kExact, "(a % b) % b -> a % b",
     {kRemainder}, kReals, DropRepeatedRemainder},
};
// clang-format on

}  // namespace

RuleList DivisionRules() { return kDivisionRules; }

}  // namespace hlo::algsimp
