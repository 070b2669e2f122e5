#include "lib/support/parallel_output.h"

#include <algorithm>
#include <atomic>
#include <optional>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "lib/support/intern_table.h"
#include "lib/support/threads.h"
#include "lib/support/waiting.h"

namespace hlo {
namespace {

constexpr size_t kWaitingPartsPerThread = 3;

// Parts are taken in order, printed into a ring of buffers, and written in order.
class PartRing {
 public:
  PartRing(size_t count, int threads, absl::FunctionRef<void(size_t, Output&)> print)
      : count_(count), print_(print), slots_(kWaitingPartsPerThread * threads) {}

  void Help() {
    while (!has_stopped_ && taken_ < count_) {
      if (const std::optional<size_t> index = Take()) {
        PrintAhead(*index);
      } else {
        WaitUntil([this] { return taken_ < written_ + slots_.size(); });
      }
    }
  }

  void PrintAndWrite(Output& out) {
    while (!has_stopped_ && written_ < count_) {
      const size_t next = written_;
      const Slot& slot = slots_[next % slots_.size()];
      if (slot.index == next) {
        out.PassOn(slot.text.text());
      } else if (const std::optional<size_t> index = Take(); index == next) {
        print_(next, out);
      } else {
        index ? PrintAhead(*index) : WaitUntil([&] { return slot.index == next; });
        continue;
      }
      ++written_;
      waiters_.Notify();
    }
  }

  void Stop() {
    has_stopped_ = true;
    waiters_.Notify();
  }

 private:
  struct alignas(kCacheLineBytes) Slot {
    Output text;
    // Of the part, once it is complete.
    alignas(kCacheLineBytes) std::atomic<size_t> index = SIZE_MAX;
  };

  // The next part, if there is one and it has a free buffer.
  std::optional<size_t> Take() {
    for (size_t index = taken_; index < std::min(count_, written_ + slots_.size());) {
      if (taken_.compare_exchange_weak(index, index + 1)) return index;
    }
    return std::nullopt;
  }

  void PrintAhead(size_t index) {
    Slot& slot = slots_[index % slots_.size()];
    slot.text.Clear();
    print_(index, slot.text);
    slot.index = index;
    waiters_.Notify();
  }

  template <typename IsReady>
  void WaitUntil(IsReady is_ready) {
    waiters_.WaitUntil([&] { return has_stopped_ || is_ready(); });
  }

  const size_t count_;
  const absl::FunctionRef<void(size_t, Output&)> print_;
  std::vector<Slot> slots_;
  std::atomic<size_t> taken_ = 0;
  std::atomic<size_t> written_ = 0;
  std::atomic<bool> has_stopped_ = false;
  Waiters waiters_;
};

}  // namespace

void PrintInParallel(size_t count, int threads, Output& out,
                     absl::FunctionRef<void(size_t, Output&)> print,
                     absl::FunctionRef<void()> prepare) {
  if (threads <= 1 || count <= 1) {
    for (size_t index = 0; index < count; ++index) print(index, out);
    return;
  }
  threads = static_cast<int>(std::min<size_t>(threads, count));
  PartRing ring(count, threads, print);
  OnThreads(threads, [&](int thread) {
    const InterningScope scope;
    absl::Cleanup stop = [&] { ring.Stop(); };
    if (thread == 0) return ring.PrintAndWrite(out);
    if (thread == 1) prepare();
    ring.Help();
    std::move(stop).Cancel();
  });
}

}  // namespace hlo
