#include "lib/support/threads.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <optional>
#include <thread>
#include <vector>

#include "absl/cleanup/cleanup.h"

namespace hlo {
namespace {

// A thread that starts on another core than its maker's, and is then left to the scheduler. Linux
// may otherwise keep one of the two waiting for longer than all of the work takes.
class Helper {
 public:
  Helper(absl::FunctionRef<void(int)> work, int index) : work_(work), index_(index) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) return;
#ifdef __GLIBC__
    if (const int core = sched_getcpu();
        core >= 0 && sched_getaffinity(0, sizeof(allowed_), &allowed_) == 0) {
      cpu_set_t others = allowed_;
      CPU_CLR(core, &others);
      is_confined_ = CPU_COUNT(&others) > 0 &&
                     pthread_attr_setaffinity_np(&attributes, sizeof(others), &others) == 0;
    }
#endif
    is_started_ = pthread_create(&thread_, &attributes, Run, this) == 0;
    pthread_attr_destroy(&attributes);
  }
  Helper(const Helper&) = delete;
  Helper& operator=(const Helper&) = delete;
  ~Helper() {
    if (is_started_) pthread_join(thread_, nullptr);
  }

 private:
  static void* Run(void* erased) {
    const Helper& helper = *static_cast<Helper*>(erased);
#ifdef __GLIBC__
    if (helper.is_confined_) sched_setaffinity(0, sizeof(helper.allowed_), &helper.allowed_);
#endif
    helper.work_(helper.index_);
    return nullptr;
  }

  absl::FunctionRef<void(int)> work_;
  int index_;
  pthread_t thread_ = {};
  bool is_started_ = false;
#ifdef __GLIBC__
  cpu_set_t allowed_ = {};
  bool is_confined_ = false;
#endif
};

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
  std::vector<std::optional<Helper>> helpers(count - 1);
  for (int index = 1; index < count; ++index) helpers[index - 1].emplace(run, index);
  run(0);
  helpers.clear();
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
