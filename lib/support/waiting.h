// Waiting for another thread. Most waits are over sooner than a sleeping core wakes, so all of
// these spin at first.

#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

namespace hlo {

// False if `is_ready` has not come true after a fifth of a millisecond.
template <typename IsReady>
bool SpinUntil(IsReady is_ready) {
  if (is_ready()) return true;
  const auto bedtime = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  while (std::chrono::steady_clock::now() < bedtime) {
    if (is_ready()) return true;
  }
  return false;
}

// For a lock that is held for moments.
class BriefMutex {
 public:
  void lock() {
    if (!SpinUntil([this] { return mutex_.try_lock(); })) mutex_.lock();
  }
  void unlock() { mutex_.unlock(); }

 private:
  std::mutex mutex_;
};

// For conditions on atomic variables. Whoever changes one calls Notify afterwards.
class Waiters {
 public:
  template <typename IsReady>
  void WaitUntil(IsReady is_ready) {
    if (SpinUntil(is_ready)) return;
    std::unique_lock lock(mutex_);
    ++sleepers_;
    changed_.wait(lock, is_ready);
    --sleepers_;
  }

  void Notify() {
    if (sleepers_ == 0) return;
    // Whoever has seen the old values is asleep once the lock is free.
    mutex_.lock();
    mutex_.unlock();
    changed_.notify_all();
  }

 private:
  std::atomic<int> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace hlo
