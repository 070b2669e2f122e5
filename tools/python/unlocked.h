// Long work, during which other Python threads run and Ctrl-C is still answered.

#pragma once

#include <chrono>
#include <utility>

#include "lib/eval/interruption.h"
#include "tools/python/convert.h"

namespace hlo::python {

// Gives up the GIL for as long as it lives.
class Unlocked {
 public:
  Unlocked() : thread_(PyEval_SaveThread()) {}
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() { Lock(); }

  template <typename Work>
  auto WithGil(Work work) {
    struct Unlock {
      ~Unlock() { PyEval_SaveThread(); }
    };
    Lock();
    const Unlock at_end;
    return work();
  }

  // Throws what a signal handler raises. The interpreter calls this by itself.
  void AnswerSignals();

 private:
  using Clock = std::chrono::steady_clock;

  void Lock();

  PyThreadState* thread_;
  Clock::time_point last_answer_ = Clock::now();
  InterruptionScope interruption_{[this] { AnswerSignals(); }};
};

template <typename Work>
auto WithoutGil(Work work) {
  Unlocked unlocked;
  return work();
}

}  // namespace hlo::python
