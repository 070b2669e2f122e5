#include "lib/support/channel.h"

#include <chrono>
#include <utility>

#include "lib/support/intern_table.h"

namespace hlo {
namespace {

// Leaves the core's units to its other hardware thread for a moment.
void Pause() {
#ifdef __x86_64__
  for (int i = 0; i < 8; ++i) __builtin_ia32_pause();
#endif
}

}  // namespace

void ChannelState::Change(absl::FunctionRef<void()> change) {
  const std::lock_guard lock(mutex_);
  change();
  changed_.notify_all();
}

void ChannelState::WaitUntil(absl::FunctionRef<bool()> ready) {
  // The usual wait is for one item, which takes little longer than it does to wake a core. To yield
  // meanwhile would, on a busy machine, give a whole time slice away for each item.
  constexpr std::chrono::microseconds kLongestSpin(200);
  constexpr std::chrono::milliseconds kTolerableLoss(2);
  if (ready()) return;
  const Clock::time_point begin = Clock::now();
  while (Clock::now() - begin < kLongestSpin) {
    Pause();
    if (ready()) return;
  }

  std::unique_lock lock(mutex_);
  changed_.wait(lock, ready);
  if (std::this_thread::get_id() != maker_) return;
  const Clock::time_point end = Clock::now();
  lost_ += end - begin;
  if (lost_ > kTolerableLoss && lost_ > (end - start_) / 4) is_stalling_ = true;
}

bool SecondThread::Start(std::function<void()> work) {
  thread_ = StartThread([this, work = std::move(work)] {
    try {
      const InterningScope scope;
      work();
    } catch (...) {
      exception_ = std::current_exception();
    }
    channel_.Close();
  });
  return is_started();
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

}  // namespace hlo
