#include "passes/simplify/algsimp/range.h"

#include <algorithm>
#include <optional>

#include "lib/analysis/loop_counter.h"
#include "passes/simplify/algsimp/patterns.h"

namespace hlo::algsimp {
namespace {

constexpr int kRangeDepth = 6;
constexpr int64_t kMaxElementsToScan = 64;
constexpr size_t kMaxLoopsToScan = 8;

Range RangeWithin(Instruction* x, int depth);

Range Hull(const Range& a, const Range& b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

Range RangeOfMaximum(const Range& a, const Range& b) {
  return {std::max(a.low, b.low), std::max(a.high, b.high)};
}

Range RangeOfMinimum(const Range& a, const Range& b) {
  return {std::min(a.low, b.low), std::min(a.high, b.high)};
}

std::optional<Range> RangeOfLiteral(const Literal* literal) {
  if (literal == nullptr || literal->shape().element_count() > kMaxElementsToScan) return {};
  Range range = {IntegerAt(*literal, 0), IntegerAt(*literal, 0)};
  for (int64_t i = 1; i < literal->shape().element_count(); ++i) {
    range = Hull(range, {IntegerAt(*literal, i), IntegerAt(*literal, i)});
  }
  return range;
}

std::optional<Range> RangeOfProduct(const Range& a, const Range& b) {
  const Range signed_64 = RangeOfType(ElementType::kS64);
  if (!signed_64.Contains(a) || !signed_64.Contains(b)) return {};
  const auto [low, high] =
      std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return Range{low, high};
}

// As if integers did not wrap.
std::optional<Range> RangeOfBinary(const Instruction& x, const Range& a, const Range& b) {
  switch (x.opcode()) {
    case kAdd:
      return Range{a.low + b.low, a.high + b.high};
    case kSubtract:
      return Range{a.low - b.high, a.high - b.low};
    case kMultiply:
      return RangeOfProduct(a, b);
    case kMaximum:
      return RangeOfMaximum(a, b);
    case kMinimum:
      return RangeOfMinimum(a, b);
    case kDivide:
      if (b.low <= 0 || b.low != b.high) return {};
      return Range{a.low / b.low, a.high / b.low};
    case kRemainder:
      if (b.low <= 0) return {};
      return Range{std::clamp<WideInt>(a.low, 1 - b.high, 0),
                   std::clamp<WideInt>(a.high, 0, b.high - 1)};
    case kAnd:
      if (a.low < 0 && b.low < 0) return {};
      return Range{0, a.low < 0 ? b.high : b.low < 0 ? a.high : std::min(a.high, b.high)};
    case kShiftRightLogical:
      if (a.low < 0 || b.low < 0 || b.low >= BitWidth(x.element_type())) return {};
      return Range{0, a.high >> static_cast<int>(b.low)};
    default:
      return {};
  }
}

// select(x < 0, x + n, x), which is how a negative index or remainder is wrapped around.
std::optional<Range> RangeOfWrapAround(Instruction& select, int depth) {
  Capture x, period;
  if (!Is(select, m::Select(m::Compare(x, Zero()), m::Add(x, Known(period)), x)) ||
      select.operand(0)->Get(attr::kDirection) != Direction::kLt) {
    return {};
  }
  const Range range = RangeWithin(x.get(), depth - 1);
  const WideInt n = IntegerAt(*SplatOf(*period), 0);
  return Hull({range.low + n, n - 1}, {0, range.high});
}

// What the body of a loop sees of a counter, in any of the loops that share it.
std::optional<Range> RangeOfLoopElement(const Instruction& element) {
  const std::optional<int64_t> index = StateElementRead(element);
  const absl::Span<const CallSite> sites = element.parent()->call_sites();
  if (!index || element.shape().rank() != 0 || sites.size() > kMaxLoopsToScan) return {};
  std::optional<Range> range;
  for (const CallSite site : sites) {
    if (!site.instruction->Is(kWhile) || site.slot != 0 || site.instruction->is_opaque()) return {};
    const std::optional<Induction> induction = FindInduction(*site.instruction, *index);
    const std::optional<LoopCounter> counter =
        induction ? FindLoopCounter(*site.instruction) : std::nullopt;
    const int64_t trips = counter ? counter->trip_count.value_or(0) : 0;
    if (!induction || trips == 0) return {};
    const WideInt first = induction->start;
    const WideInt last = first + WideInt(induction->step) * (trips - 1);
    const Range seen = Hull({first, first}, {last, last});
    range = range ? Hull(*range, seen) : seen;
  }
  return range;
}

std::optional<Range> UnwrappedRange(Instruction* x, int depth) {
  const auto operand = [&](int64_t i) { return RangeWithin(x->operand(i), depth - 1); };
  switch (x->opcode()) {
    case kConstant:
      return RangeOfLiteral(LiteralOf(*x));
    case kIota:
      return Range{0, x->shape().dimension(x->Get(attr::kIotaDimension)) - 1};
    case kPartitionId:
    case kReplicaId:
      return Range{0, INT32_MAX};
    case kGetTupleElement:
      if (const Instruction* sort = As(x->operand(0), kSort)) {
        return RangeWithin(sort->operand(x->Get(attr::kIndex)), depth - 1);
      }
      return RangeOfLoopElement(*x);
    case kDynamicUpdateSlice:
    case kPad:
      return Hull(operand(0), operand(1));
    case kConcatenate:
      if (x->operand_count() != 2) break;
      return Hull(operand(0), operand(1));
    case kBroadcast:
    case kDynamicSlice:
    case kGather:
    case kReshape:
    case kReverse:
    case kSlice:
    case kSort:
    case kTranspose:
      return operand(0);
    case kConvert:
      if (IsFloat(x->operand(0)->element_type()) || IsComplex(x->operand(0)->element_type())) break;
      return operand(0);
    case kSelect:
      if (const std::optional<Range> wrapped = RangeOfWrapAround(*x, depth)) return wrapped;
      return Hull(operand(1), operand(2));
    case kClamp:
      return RangeOfMinimum(RangeOfMaximum(operand(0), operand(1)), operand(2));
    case kAdd:
    case kAnd:
    case kDivide:
    case kMaximum:
    case kMinimum:
    case kMultiply:
    case kRemainder:
    case kShiftRightLogical:
    case kSubtract:
      return RangeOfBinary(*x, operand(0), operand(1));
    default:
      break;
  }
  return {};
}

Range RangeWithin(Instruction* x, int depth) {
  const Range whole = RangeOfType(x->element_type());
  if (depth == 0 || x->operand_count() > kMaxOperandsToLookInto || !IsPlain(*x)) return whole;
  const std::optional<Range> range = UnwrappedRange(x, depth);
  return range && whole.Contains(*range) ? *range : whole;
}

}  // namespace

Range RangeOfType(ElementType type) {
  const WideInt count = WideInt(1) << BitWidth(type);
  return IsSigned(type) ? Range{-(count >> 1), (count >> 1) - 1} : Range{0, count - 1};
}

WideInt IntegerAt(const Literal& literal, int64_t i) {
  const int64_t bits = literal.GetInt(i);
  if (IsSigned(literal.shape().element_type())) return bits;
  return static_cast<uint64_t>(bits);
}

Range RangeOf(Instruction* x) { return RangeWithin(x, kRangeDepth); }

}  // namespace hlo::algsimp
