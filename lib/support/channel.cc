#include "lib/support/channel.h"

#include <pthread.h>
#include <sched.h>

#include <system_error>
#include <utility>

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

void ChannelState::Change(absl::FunctionRef<void()> change) {
  const std::lock_guard lock(mutex_);
  change();
  changed_.notify_all();
}

void ChannelState::WaitUntil(absl::FunctionRef<bool()> ready) {
  // The usual wait is for one item, which takes little longer than it does to wake a core.
  constexpr int kTriesBeforeSleep = 500;
  for (int i = 0; i < kTriesBeforeSleep; ++i) {
    if (ready()) return;
    std::this_thread::yield();
  }
  std::unique_lock lock(mutex_);
  changed_.wait(lock, ready);
}

bool SecondThread::Start(std::function<void()> work) {
  try {
    thread_ = std::thread([this, work = std::move(work)] {
      try {
        work();
      } catch (...) {
        exception_ = std::current_exception();
      }
      channel_.Close();
    });
  } catch (const std::system_error&) {
    return false;
  }
  MoveToAnotherCore(thread_);
  return true;
}

void SecondThread::Join() {
  Stop();
  if (exception_) std::rethrow_exception(std::exchange(exception_, nullptr));
}

void SecondThread::Stop() {
  if (!is_started()) return;
  channel_.Close();
  thread_.join();
}

bool MayUseSecondThread(int threads) {
  if (threads != 0) return threads > 1;
  static const bool has_second_core = std::thread::hardware_concurrency() > 1;
  return has_second_core;
}

}  // namespace hlo
