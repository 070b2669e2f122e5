#include "lib/support/threads.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

#include "absl/cleanup/cleanup.h"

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

void OnThreads(int count, absl::FunctionRef<void(int)> work) {
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure;
  const auto run = [&](int index) {
    try {
      work(index);
    } catch (...) {
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
  };
  std::vector<std::thread> helpers;
  helpers.reserve(count - 1);
  try {
    for (int index = 1; index < count; ++index) MoveToAnotherCore(helpers.emplace_back(run, index));
  } catch (const std::exception&) {
    // Those that have started do the work.
  }
  run(0);
  for (std::thread& helper : helpers) helper.join();
  if (failure) std::rethrow_exception(failure);
}

void ForEachInParallel(size_t count, int threads, absl::FunctionRef<void(size_t)> work) {
  std::atomic<size_t> next = 0;
  OnThreads(count > 1 ? static_cast<int>(std::min<size_t>(ThreadLimit(threads), count)) : 1,
            [&](int) {
              const absl::Cleanup leave_out_the_rest = [&] { next = count; };
              for (size_t index = next++; index < count; index = next++) work(index);
            });
}

}  // namespace hlo
