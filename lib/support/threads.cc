#include "lib/support/threads.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "lib/support/waiting.h"

namespace hlo {
namespace {

// A thread that starts on another core than its maker's, and is then left to the scheduler. Linux
// may otherwise keep one of the two waiting for longer than all of the work takes.
class Helper {
 public:
  Helper() {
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
    Enter(State::kDismissed);
    if (is_started_) pthread_join(thread_, nullptr);
  }

  void Offer(absl::FunctionRef<void(int)> work, int index) {
    work_.emplace(work);
    index_ = index;
    Enter(State::kOffered);
  }

  void WithdrawOrAwait() {
    if (Move(State::kOffered, State::kIdle)) return;
    waiters_.WaitUntil([this] { return state_ == State::kIdle; });
  }

 private:
  enum class State : uint8_t { kIdle, kOffered, kWorking, kDismissed };

  void Enter(State state) {
    state_ = state;
    waiters_.Notify();
  }
  bool Move(State from, State to) { return state_.compare_exchange_strong(from, to); }

  static void* Run(void* erased) {
    Helper& helper = *static_cast<Helper*>(erased);
#ifdef __GLIBC__
    if (helper.is_confined_) sched_setaffinity(0, sizeof(helper.allowed_), &helper.allowed_);
#endif
    while (helper.state_ != State::kDismissed) {
      helper.waiters_.WaitUntil([&] { return helper.state_ != State::kIdle; });
      if (!helper.Move(State::kOffered, State::kWorking)) continue;
      (*helper.work_)(helper.index_);
      helper.Enter(State::kIdle);
    }
    return nullptr;
  }

  std::atomic<State> state_ = State::kIdle;
  Waiters waiters_;
  std::optional<absl::FunctionRef<void(int)>> work_;
  int index_ = 0;
  pthread_t thread_ = {};
  bool is_started_ = false;
#ifdef __GLIBC__
  cpu_set_t allowed_ = {};
  bool is_confined_ = false;
#endif
};

using Helpers = std::vector<std::unique_ptr<Helper>>;

constinit thread_local Helpers* idle_helpers = nullptr;  // Null unless they are kept.

}  // namespace

int ThreadLimit(int threads) {
  if (threads != 0) return threads;
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(std::thread::hardware_concurrency(), 1U);
}

void KeepThreadsForever() {
  if (idle_helpers == nullptr) idle_helpers = new Helpers;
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
  Helpers helpers(count - 1);
  for (std::unique_ptr<Helper>& helper : helpers) {
    if (idle_helpers == nullptr || idle_helpers->empty()) {
      helper = std::make_unique<Helper>();
    } else {
      helper = std::move(idle_helpers->back());
      idle_helpers->pop_back();
    }
  }
  for (int index = 1; index < count; ++index) helpers[index - 1]->Offer(run, index);
  run(0);
  for (const std::unique_ptr<Helper>& helper : helpers) helper->WithdrawOrAwait();
  if (idle_helpers != nullptr) std::ranges::move(helpers, std::back_inserter(*idle_helpers));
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
