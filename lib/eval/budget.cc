// Measures values, and refuses what would cost too much.

#include "lib/eval/budget.h"

#include "lib/eval/interruption.h"

namespace hlo::eval {

double ElementCount(Shape shape) {
  if (shape.is_array()) return static_cast<double>(shape.element_count());
  double count = 0;
  for (const Shape element : shape.elements()) count += ElementCount(element);
  return count;
}

absl::Status Budget::Spend(Cost cost) {
  // The second tests keep a cost within int64_t, even if its limit is INT64_MAX.
  constexpr double kBeyondAnyLimit = 0x1p62;
  const double bytes = cost.bytes + static_cast<double>(bytes_held_);
  if (bytes > static_cast<double>(max_memory_) || bytes >= kBeyondAnyLimit) {
    return absl::ResourceExhaustedError(StrCat("evaluation needs ", bytes,
                                               " bytes of memory here, but the limit is ",
                                               max_memory_, "; raise it with --max-memory"));
  }
  const double work = cost.work + static_cast<double>(work_done_);
  if (work > static_cast<double>(max_work_) || work >= kBeyondAnyLimit) {
    return absl::ResourceExhaustedError(StrCat("evaluation needs more work than the limit of ",
                                               max_work_, " steps; raise it with --max-work"));
  }
  work_done_ += static_cast<int64_t>(cost.work);
  InterruptionScope::NoteWork(cost.work);
  return absl::OkStatus();
}

void Budget::Count(const Literal& value, int change) {
  // Smaller arrays take about as much as their instructions, and are not worth a lookup.
  constexpr size_t kLeastCountedBytes = 256;
  if (value.shape().is_tuple()) {
    for (const Literal& element : value.elements()) Count(element, change);
    return;
  }
  if (!value.shape().is_array()) return;
  const absl::Span<const std::byte> bytes = value.bytes();
  if (bytes.size() < kLeastCountedBytes) return;
  int64_t& holders = holders_[bytes.data()];
  if (holders == 0) bytes_held_ += static_cast<int64_t>(bytes.size());
  holders += change;
  if (holders == 0) {
    bytes_held_ -= static_cast<int64_t>(bytes.size());
    holders_.erase(bytes.data());
  }
}

}  // namespace hlo::eval
