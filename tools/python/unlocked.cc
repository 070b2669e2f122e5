#include "tools/python/unlocked.h"

#include <thread>

namespace hlo::python {

void Unlocked::AnswerSignals() {
  // Taking the GIL can mean waiting 5 ms for a busy thread, so it must be rare.
  constexpr std::chrono::milliseconds kInterval(100);
  if (Clock::now() - last_answer_ < kInterval) return;
  WithGil([] {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  });
  last_answer_ = Clock::now();
}

void Unlocked::Lock() {
  try {
    PyEval_RestoreThread(thread_);
  } catch (...) {
    // Python is shutting down, and ends this daemon thread by unwinding it, which would abort.
    while (true) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

}  // namespace hlo::python
