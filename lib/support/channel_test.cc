#include "lib/support/channel.h"

#include <chrono>
#include <numeric>
#include <stdexcept>
#include <thread>
#include <vector>

#include "gtest/gtest.h"

namespace hlo {
namespace {

// Returns early if the reader has left.
void WriteNumbers(Channel<int>& channel, int count) {
  for (int i = 0; i < count; ++i) {
    int* item = channel.BeginWrite();
    if (item == nullptr) return;
    *item = i;
    channel.EndWrite();
  }
}

std::vector<int> ReadAll(Channel<int>& channel) {
  std::vector<int> items;
  for (; const int* item = channel.BeginRead(); channel.EndRead()) items.push_back(*item);
  return items;
}

TEST(ChannelTest, CarriesEverythingInOrder) {
  Channel<int> channel;
  SecondThread writer(channel);
  ASSERT_TRUE(writer.Start([&] { WriteNumbers(channel, 1000); }));
  std::vector<int> expected(1000);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(ReadAll(channel), expected);
}

TEST(ChannelTest, AnExceptionEndsTheItemsAndComesOutOfJoin) {
  Channel<int> channel;
  SecondThread writer(channel);
  ASSERT_TRUE(writer.Start([&] {
    WriteNumbers(channel, 2);
    throw std::runtime_error("failed");
  }));
  EXPECT_EQ(ReadAll(channel), (std::vector{0, 1}));
  EXPECT_THROW(writer.Join(), std::runtime_error);
}

TEST(ChannelTest, AWriterDoesNotWaitForAReaderThatHasLeft) {
  Channel<int> channel;
  SecondThread reader(channel);
  ASSERT_TRUE(reader.Start([] {}));
  WriteNumbers(channel, 1000);
  EXPECT_EQ(channel.BeginWrite(), nullptr);
}

TEST(ChannelTest, StallsWhenItsMakerIsKeptWaiting) {
  Channel<int> channel;
  EXPECT_FALSE(channel.is_stalling());
  SecondThread writer(channel);
  ASSERT_TRUE(writer.Start([&] {
    for (int i = 0; i < 5000 && !channel.is_stalling(); ++i) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      WriteNumbers(channel, 1);
    }
  }));
  ReadAll(channel);
  EXPECT_TRUE(channel.is_stalling());
}

}  // namespace
}  // namespace hlo
