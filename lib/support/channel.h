// What one thread needs to share its work with a second.

#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "absl/functional/function_ref.h"
#include "lib/support/threads.h"

namespace hlo {

// What two threads write to is kept this far apart.
inline constexpr size_t kCacheLineBytes = 64;

// The part of a Channel that does not depend on what it carries.
class ChannelState {
 public:
  // Either side may call this. The reader still gets what has been written.
  void Close() {
    Change([this] { closed_ = true; });
  }
  // Whether the thread that made the channel has slept on it for much of the time, as happens on a
  // busy machine. It then does better to take all the work back.
  bool is_stalling() const { return is_stalling_; }

 protected:
  void Change(absl::FunctionRef<void()> change);
  void WaitUntil(absl::FunctionRef<bool()> ready);

  std::atomic<size_t> written_ = 0;
  std::atomic<size_t> read_ = 0;
  std::atomic<bool> closed_ = false;

 private:
  using Clock = std::chrono::steady_clock;

  const std::thread::id maker_ = std::this_thread::get_id();
  const Clock::time_point start_ = Clock::now();
  Clock::duration lost_ = {};  // By the maker, in waits that ended in sleep.
  std::atomic<bool> is_stalling_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
};

// Carries items from one thread to another, in order. They are filled and read in place and then
// used again, so that their memory is allocated once.
template <typename T>
class Channel : public ChannelState {
 public:
  // Waits for a free item. Null once the channel is closed.
  T* BeginWrite() {
    WaitUntil([this] { return closed_ || written_ - read_ < slots_.size(); });
    return closed_ ? nullptr : &slots_[written_ % slots_.size()].item;
  }
  void EndWrite() {
    Change([this] { ++written_; });
  }

  // Waits for the next item. Null once the channel is closed and empty.
  T* BeginRead() {
    WaitUntil([this] { return closed_ || read_ != written_; });
    return read_ == written_ ? nullptr : &slots_[read_ % slots_.size()].item;
  }
  void EndRead() {
    Change([this] { ++read_; });
  }

 private:
  struct alignas(kCacheLineBytes) Slot {
    T item;
  };

  std::array<Slot, 4> slots_;
};

// The thread at the far end of a channel. The channel is closed as soon as either end is done, for
// whatever reason, so neither can wait for ever.
class SecondThread {
 public:
  explicit SecondThread(ChannelState& channel) : channel_(channel) {}
  SecondThread(const SecondThread&) = delete;
  SecondThread& operator=(const SecondThread&) = delete;
  ~SecondThread() { Stop(); }

  // False if the system grants no thread.
  bool Start(std::function<void()> work);
  bool is_started() const { return thread_.joinable(); }
  // Closes the channel, waits for the work to end, and throws what that threw.
  void Join();

 private:
  void Stop();

  ChannelState& channel_;
  std::thread thread_;
  std::exception_ptr exception_;
};

}  // namespace hlo
