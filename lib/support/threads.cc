#include "lib/support/threads.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <system_error>
#include <utility>
#include <vector>

namespace hlo {
namespace {

// Linux may leave a new thread waiting on its maker's core for longer than all of the work takes.
// This moves it once, and then leaves it to the scheduler. A failure only costs time.
void MoveToAnotherCore([[maybe_unused]] std::thread& thread) {
#ifdef __linux__
  cpu_set_t allowed;
  const int current = sched_getcpu();
  if (current < 0 || sched_getaffinity(0, sizeof(allowed), &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(current, &others);
  pthread_setaffinity_np(thread.native_handle(), sizeof(others), &others);
  pthread_setaffinity_np(thread.native_handle(), sizeof(allowed), &allowed);
#endif
}

}  // namespace

int ThreadLimit(int threads) {
  if (threads != 0) return threads;
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(std::thread::hardware_concurrency(), 1U);
}

std::thread StartThread(std::function<void()> work) {
  try {
    std::thread thread(std::move(work));
    MoveToAnotherCore(thread);
    return thread;
  } catch (const std::system_error&) {
    return {};
  }
}

void ForEachInParallel(size_t count, int threads, absl::FunctionRef<void(size_t)> work) {
  std::atomic<size_t> next = 0;
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure;
  const auto take_turns = [&] {
    try {
      for (size_t index = next++; index < count; index = next++) work(index);
    } catch (...) {
      next = count;
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
  };
  std::vector<std::thread> helpers(count > 1 ? std::min<size_t>(ThreadLimit(threads), count) - 1
                                             : 0);
  for (std::thread& helper : helpers) helper = StartThread(take_turns);
  take_turns();
  for (std::thread& helper : helpers) {
    if (helper.joinable()) helper.join();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace hlo
