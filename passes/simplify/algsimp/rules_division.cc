// Rules for divide and remainder.

#include <algorithm>
#include <bit>
#include <cmath>

#include "passes/simplify/algsimp/range.h"
#include "passes/simplify/algsimp/rule.h"

namespace hlo::algsimp {
namespace {

Value DropUnitDivisor(Instruction& root) {
  Capture x;
  return Is(root, m::Divide(x, m::Splat(1))) ? x : Value();
}

// Both c and its inverse must be normal numbers.
Value MultiplyByInverse(const Value& x, double c) {
  return IsNormal(x.type(), c) && IsNormal(x.type(), 1 / c) ? x * (1 / c) : Value();
}

Value DivideByPowerOfTwo(Instruction& root) {
  const Literal* c = SplatOf(*root.operand(1));
  int exponent = 0;
  if (c == nullptr || std::abs(std::frexp(c->GetDouble(0), &exponent)) != 0.5) return {};
  return MultiplyByInverse(root.operand(0), c->GetDouble(0));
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

Value DivideByConstant(Instruction& root) {
  const Literal* c = SplatOf(*root.operand(1));
  if (c == nullptr || FeedsStepFunction(root.users(), /*depth=*/3)) return {};
  return MultiplyByInverse(root.operand(0), c->GetDouble(0));
}

Value MergeQuotients(Instruction& root) {
  Capture a, b, c;
  if (Is(root, m::Divide(m::OneUse(m::Divide(a, b)), c))) return a / (b * c);
  return Is(root, m::Divide(a, m::OneUse(m::Divide(b, c)))) ? a * c / b : Value();
}

Value ShiftOrMask(Instruction& root) {
  Instruction* x = root.operand(0);
  const Literal* divisor = SplatOf(*root.operand(1));
  if (divisor == nullptr || IntegerAt(*divisor, 0) <= 0) return {};
  const auto n = static_cast<uint64_t>(divisor->GetInt(0));
  if (!std::has_single_bit(n) || RangeOf(x).low < 0) return {};
  return root.Is(kDivide) ? Elementwise(kShiftRightLogical, {x, std::countr_zero(n)})
                          : Value(x) & (n - 1);
}

Value DropRepeatedRemainder(Instruction& root) {
  Instruction* inner = As(root.operand(0), kRemainder);
  return inner != nullptr && SameElements(inner->operand(1), root.operand(1)) ? inner : nullptr;
}

Value DivideSmallDividend(Instruction& root) {
  const Literal* divisor = SplatOf(*root.operand(1));
  if (divisor == nullptr) return {};
  const WideInt n = IntegerAt(*divisor, 0);
  if (!Range{1 - n, n - 1}.Contains(RangeOf(root.operand(0)))) return {};
  return root.Is(kRemainder) ? root.operand(0) : ZerosLike(&root);
}

// clang-format off
constexpr Rule kDivisionRules[] = {
    {"divide-one", kExact, "x / 1 -> x",
     {kDivide}, kTrivialConstant, kReals, DropUnitDivisor},
    {"divide-power-of-two", kExact, "x / 2^n -> x * 2^-n, for floats",
     {kDivide}, {kConstant}, kFloats, DivideByPowerOfTwo},
    {"divide-constant", kRounding, "x / c -> x * (1 / c), unless it is rounded or compared",
     {kDivide}, {kConstant}, kFullFloats, DivideByConstant},
    {"merge-quotients", kUnsafe, "(a / b) / c -> a / (b * c); a / (b / c) -> (a * c) / b",
     {kDivide}, {kDivide}, kInexact, MergeQuotients},
    {"small-dividend", kExact, "x % n -> x; x / n -> 0, for integers with -n < x < n",
     {kDivide, kRemainder}, {kConstant}, kIntegers, DivideSmallDividend},
    {"divide-by-shift", kExact, "x / 2^n -> x >> n; x % 2^n -> and(x, 2^n - 1), for integers x >= 0",
     {kDivide, kRemainder}, {kConstant}, kIntegers, ShiftOrMask},
    {"remainder-twice", kExact, "(a % b) % b -> a % b",
     {kRemainder}, {kRemainder}, kReals, DropRepeatedRemainder},
};
// clang-format on

}  // namespace

RuleList DivisionRules() { return kDivisionRules; }

}  // namespace hlo::algsimp
