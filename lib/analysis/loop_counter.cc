// Matches the start, step and bound of a loop, and counts its trips in exact arithmetic.

#include "lib/analysis/loop_counter.h"

#include <charconv>
#include <string_view>
#include <utility>

#include "absl/numeric/int128.h"

namespace hlo {
namespace {

// Copy insertion leaves one or two. The limit keeps the analysis constant in time.
constexpr int kMaxCopiesSkipped = 4;

const Instruction* SkipCopies(const Instruction* value) {
  for (int n = 0; n < kMaxCopiesSkipped && value->Is(Opcode::kCopy); ++n) value = value->operand(0);
  return value;
}

bool IsIntegerScalar(Shape shape) { return shape.is_scalar() && IsInteger(shape.element_type()); }

// The part of the state that `value` is: an element, or kWholeState.
std::optional<int64_t> StatePartRead(const Instruction* value) {
  value = SkipCopies(value);
  if (value->Is(Opcode::kParameter)) return LoopCounter::kWholeState;
  return StateElementRead(*value);
}

// The instruction that gives that part of `state`; null if none does.
const Instruction* StatePartWritten(const Instruction* state, int64_t index) {
  if (index == LoopCounter::kWholeState) return SkipCopies(state);
  if (!state->Is(Opcode::kTuple) || index >= state->operand_count()) return nullptr;
  return SkipCopies(state->operand(index));
}

std::optional<int64_t> IntegerConstant(const Instruction* value) {
  if (value == nullptr || !value->Is(Opcode::kConstant) || value->is_opaque()) return std::nullopt;
  if (!IsIntegerScalar(value->shape()) || !value->literal().is_known()) return std::nullopt;
  const int64_t number = value->literal().GetInt(0);
  if (number < 0 && IsUnsigned(value->element_type())) return std::nullopt;
  return number;
}

// What `value`, in the body or the condition of `loop`, is in every iteration.
std::optional<int64_t> InvariantInteger(const Instruction& loop, const Instruction* value) {
  value = SkipCopies(value);
  const std::optional<int64_t> index = StateElementRead(*value);
  if (!index) return IntegerConstant(value);
  if (!PassesThrough(*loop.while_body(), *index)) return std::nullopt;
  return IntegerConstant(StatePartWritten(loop.operand(0), *index));
}

std::optional<int64_t> StepOf(const Instruction& loop, int64_t index) {
  const Instruction* next = StatePartWritten(loop.while_body()->root(), index);
  if (next == nullptr || next->is_opaque()) return std::nullopt;
  if (!next->Is(Opcode::kAdd) && !next->Is(Opcode::kSubtract)) return std::nullopt;
  const Instruction* counter = next->operand(0);
  const Instruction* amount = next->operand(1);
  if (next->Is(Opcode::kAdd) && StatePartRead(counter) != index) std::swap(counter, amount);
  if (StatePartRead(counter) != index) return std::nullopt;
  const std::optional<int64_t> step = InvariantInteger(loop, amount);
  if (!step || *step == INT64_MIN) return std::nullopt;
  return next->Is(Opcode::kAdd) ? *step : -*step;
}

// The direction with the operands exchanged, or with both negated.
Direction MirroredDirection(Direction direction) {
  switch (direction) {
    case Direction::kLt:
      return Direction::kGt;
    case Direction::kLe:
      return Direction::kGe;
    case Direction::kGt:
      return Direction::kLt;
    case Direction::kGe:
      return Direction::kLe;
    default:
      return direction;
  }
}

// The least n for which `n * step DIRECTION distance` is false, where step > 0.
std::optional<absl::int128> StepsUntilFalse(Direction direction, absl::int128 distance,
                                            absl::int128 step) {
  switch (direction) {
    case Direction::kLt:
      return distance <= 0 ? 0 : (distance + step - 1) / step;
    case Direction::kLe:
      return distance < 0 ? 0 : distance / step + 1;
    case Direction::kEq:
      return distance == 0 ? 1 : 0;
    case Direction::kNe:
      if (distance >= 0 && distance % step == 0) return distance / step;
      break;
    case Direction::kGt:
      if (distance >= 0) return 0;
      break;
    case Direction::kGe:
      if (distance > 0) return 0;
      break;
  }
  return std::nullopt;
}

std::optional<int64_t> CountTrips(const LoopCounter& counter, ElementType type) {
  if (counter.step == 0) return std::nullopt;
  const absl::int128 distance = absl::int128(counter.bound) - counter.start;
  const std::optional<absl::int128> trips =
      counter.step > 0
          ? StepsUntilFalse(counter.direction, distance, counter.step)
          : StepsUntilFalse(MirroredDirection(counter.direction), -distance, -counter.step);
  if (!trips || *trips > INT64_MAX) return std::nullopt;

  const absl::int128 limit = absl::int128(1) << (BitWidth(type) - (IsSigned(type) ? 1 : 0));
  const absl::int128 last = counter.start + *trips * counter.step;
  if (last >= limit || last > INT64_MAX || last < (IsSigned(type) ? -limit : 0)) {
    return std::nullopt;
  }
  return static_cast<int64_t>(*trips);
}

// Takes operand `side` of the condition's comparison for the counter.
std::optional<LoopCounter> MatchCounter(const Instruction& loop, const Instruction& test,
                                        int side) {
  const std::optional<int64_t> index = StatePartRead(test.operand(side));
  if (!index) return std::nullopt;
  const std::optional<Induction> induction = FindInduction(loop, *index);
  const std::optional<int64_t> bound = InvariantInteger(loop, test.operand(1 - side));
  if (!induction || !bound) return std::nullopt;

  const Direction written = test.Get(attr::kDirection);
  const Direction direction = side == 0 ? written : MirroredDirection(written);
  LoopCounter counter{*index, induction->start, induction->step, direction, *bound, std::nullopt};
  counter.trip_count = CountTrips(counter, test.operand(side)->element_type());
  return counter;
}

// Reads `"known_trip_count":{"n":"12"}`.
std::optional<int64_t> ClaimedTripCount(std::string_view config) {
  constexpr std::string_view kKey = "\"known_trip_count\"";
  const size_t key = config.find(kKey);
  if (key == std::string_view::npos) return std::nullopt;
  const size_t digits = config.find_first_not_of(":{\"n \t\r\n", key + kKey.size());
  if (digits == std::string_view::npos) return std::nullopt;
  int64_t count = -1;
  std::from_chars(config.data() + digits, config.data() + config.size(), count);
  return count >= 0 ? std::optional(count) : std::nullopt;
}

}  // namespace

std::optional<Induction> FindInduction(const Instruction& loop, int64_t index) {
  const std::optional<int64_t> start = IntegerConstant(StatePartWritten(loop.operand(0), index));
  const std::optional<int64_t> step = start ? StepOf(loop, index) : std::nullopt;
  if (!start || !step) return std::nullopt;
  return Induction{*start, *step};
}

std::optional<LoopCounter> FindLoopCounter(const Instruction& loop) {
  const Instruction& test = *SkipCopies(loop.while_condition()->root());
  if (!test.Is(Opcode::kCompare) || test.is_opaque()) return std::nullopt;
  const Shape shape = test.operand(0)->shape();
  if (!IsIntegerScalar(shape)) return std::nullopt;
  if (test.Has(attr::kComparisonType) &&
      test.Get(attr::kComparisonType) != DefaultComparisonType(shape.element_type())) {
    return std::nullopt;
  }
  const std::optional<LoopCounter> counter = MatchCounter(loop, test, 0);
  return counter ? counter : MatchCounter(loop, test, 1);
}

std::optional<int64_t> TripCount(const Instruction& loop) {
  const std::optional<LoopCounter> counter = FindLoopCounter(loop);
  if (counter && counter->trip_count) return counter->trip_count;
  return ClaimedTripCount(loop.backend_config());
}

std::optional<int64_t> StateElementRead(const Instruction& value) {
  if (!value.Is(Opcode::kGetTupleElement) || !value.operand(0)->Is(Opcode::kParameter)) {
    return std::nullopt;
  }
  return value.Get(attr::kIndex);
}

bool PassesThrough(const Computation& body, int64_t index) {
  const Instruction& root = *body.root();
  if (root.Is(Opcode::kParameter)) return true;
  return root.Is(Opcode::kTuple) && index < root.operand_count() &&
         StateElementRead(*root.operand(index)) == index;
}

}  // namespace hlo
