#include "lib/support/threads.h"

#include <atomic>
#include <chrono>
#include <stdexcept>
#include <thread>
#include <vector>

#include "gtest/gtest.h"
#include "lib/support/waiting.h"

namespace hlo {
namespace {

// The first call lasts until the second has been made.
std::thread::id IdOfHelper() {
  std::thread::id id;
  std::atomic<bool> has_helped = false;
  Waiters waiters;
  OnThreads(2, [&](int index) {
    if (index == 0) return waiters.WaitUntil([&] { return has_helped.load(); });
    id = std::this_thread::get_id();
    has_helped = true;
    waiters.Notify();
  });
  return id;
}

TEST(Threads, DoEachPieceOnceEvenWhenNested) {
  constexpr size_t kSide = 30;
  std::vector<int> counts(kSide * kSide);
  ForEachInParallel(kSide, 3, [&](size_t row) {
    ForEachInParallel(kSide, 2, [&](size_t column) { ++counts[row * kSide + column]; });
  });
  EXPECT_EQ(counts, std::vector<int>(kSide * kSide, 1));
}

TEST(Threads, PassAnExceptionOn) {
  const auto work = [](size_t index) {
    if (index == 50) throw std::length_error("full");
  };
  EXPECT_THROW(ForEachInParallel(100, 3, work), std::length_error);
}

TEST(Threads, AreKeptAndWokenAgain) {
  KeepThreadsForever();
  const std::thread::id first = IdOfHelper();
  EXPECT_NE(first, std::this_thread::get_id());
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  EXPECT_EQ(IdOfHelper(), first);
}

}  // namespace
}  // namespace hlo
