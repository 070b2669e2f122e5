#include "lib/support/parallel_output.h"

#include <stdexcept>
#include <string>
#include <thread>

#include "gtest/gtest.h"

namespace hlo {
namespace {

constexpr size_t kParts = 2000;

void PrintPart(size_t index, Output& out) { out << index << std::string(index % 300, ' '); }

TEST(PrintInParallel, WritesThePartsInOrderFromTheCallingThread) {
  Output expected;
  PrintInParallel(kParts, 1, expected, PrintPart);
  for (const int threads : {2, 5}) {
    std::string written;
    Output out([&, caller = std::this_thread::get_id()](std::string_view text) {
      EXPECT_EQ(std::this_thread::get_id(), caller);
      written += text;
    });
    int preparations = 0;
    PrintInParallel(kParts, threads, out, PrintPart, [&] { ++preparations; });
    out.Flush();
    EXPECT_TRUE(written == expected.text());
    EXPECT_LE(preparations, 1);
  }
}

TEST(PrintInParallel, PassesAnExceptionOn) {
  for (const size_t faulty : {size_t{0}, size_t{1}, kParts / 2, kParts - 1}) {
    const auto print = [faulty](size_t index, Output& out) {
      if (index == faulty) throw std::length_error("full");
      PrintPart(index, out);
    };
    Output out;
    EXPECT_THROW(PrintInParallel(kParts, 3, out, print), std::length_error);
  }
}

}  // namespace
}  // namespace hlo
