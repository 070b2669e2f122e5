#include "tools/heap/heap.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <new>
#include <set>
#include <thread>
#include <vector>

#include "gtest/gtest.h"

namespace hlo::heap {
namespace {

std::vector<void*> AllocateMany(size_t count, size_t bytes) {
  std::vector<void*> blocks(count);
  for (void*& block : blocks) block = Allocate(bytes);
  return blocks;
}

// Holds blocks of all small sizes and some large ones at once.
void FillAndCheckBlocks(char mark) {
  std::vector<char*> blocks;
  for (size_t bytes = 0; bytes < 600; ++bytes) {
    blocks.push_back(static_cast<char*>(Allocate(bytes)));
    std::memset(blocks.back(), static_cast<char>(mark + bytes), bytes);
  }
  for (size_t bytes = 0; bytes < blocks.size(); ++bytes) {
    char* const block = blocks[bytes];
    EXPECT_EQ(reinterpret_cast<uintptr_t>(block) % alignof(std::max_align_t), 0U);
    EXPECT_EQ(std::count(block, block + bytes, static_cast<char>(mark + bytes)), bytes);
    Free(block);
  }
}

TEST(Heap, GivesAlignedBlocksThatDoNotOverlap) {
  FillAndCheckBlocks('a');
  FillAndCheckBlocks('b');
}

TEST(Heap, RefusesWhatCannotFit) {
  EXPECT_THROW(Allocate(SIZE_MAX), std::bad_alloc);
  EXPECT_THROW(Allocate(SIZE_MAX - 16), std::bad_alloc);
}

TEST(Threads, AllocateAtOnce) {
  std::vector<std::thread> threads;
  for (const char mark : {'a', 'b', 'c', 'd'}) threads.emplace_back(FillAndCheckBlocks, mark);
  for (std::thread& thread : threads) thread.join();
}

TEST(Threads, ReuseWhatAnotherHasFreed) {
  std::set<void*> seen;
  for (int round = 0; round < 20; ++round) {
    std::vector<void*> blocks;
    std::thread([&] { blocks = AllocateMany(1000, 400); }).join();
    seen.insert(blocks.begin(), blocks.end());
    std::ranges::for_each(blocks, Free);
  }
  EXPECT_LT(seen.size(), 2000U);
}

TEST(Threads, LeaveTheirBlocksToOthersWhenTheyEnd) {
  std::set<void*> seen;
  for (int round = 0; round < 50; ++round) {
    const std::vector<void*> blocks = AllocateMany(100, 300);
    seen.insert(blocks.begin(), blocks.end());
    std::thread([&] { std::ranges::for_each(blocks, Free); }).join();
  }
  EXPECT_LT(seen.size(), 1000U);
}

}  // namespace
}  // namespace hlo::heap
