// Lets a program end a long evaluation, however deep inside a pass or the validator it runs.

#pragma once

#include <functional>
#include <utility>

namespace hlo {

// While one is on a thread's stack, the interpreter calls `poll` on that thread about once in each
// millisecond of work, between instructions. To interrupt, `poll` throws.
class InterruptionScope {
 public:
  explicit InterruptionScope(std::function<void()> poll)
      : poll_(std::move(poll)), outer_(std::exchange(innermost_, this)) {}
  InterruptionScope(const InterruptionScope&) = delete;
  InterruptionScope& operator=(const InterruptionScope&) = delete;
  ~InterruptionScope() { innermost_ = outer_; }

  static void NoteWork(double steps) {
    if (innermost_ == nullptr || (innermost_->steps_ += steps) < kStepsBetweenPolls) return;
    innermost_->steps_ = 0;
    innermost_->poll_();
  }

 private:
  static constexpr double kStepsBetweenPolls = 1e6;
  static inline thread_local InterruptionScope* innermost_ = nullptr;

  std::function<void()> poll_;
  InterruptionScope* outer_;
  double steps_ = 0;
};

}  // namespace hlo
