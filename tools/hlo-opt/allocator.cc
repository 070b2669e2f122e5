#include "tools/hlo-opt/allocator.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "tools/hlo-opt/arguments.h"

namespace hlo {

#ifdef __GLIBC__

namespace {

constexpr int kPage = 4 << 10;
constexpr int kHugePage = 2 << 20;

// That of the largest file that is named, or is standard input.
int64_t LikelyInputBytes(const std::vector<std::string>& arguments) {
  struct stat file = {};
  int64_t bytes = fstat(STDIN_FILENO, &file) == 0 ? file.st_size : 0;
  for (const std::string& word : arguments) {
    if (!IsFlag(word) && stat(word.c_str(), &file) == 0) {
      bytes = std::max<int64_t>(bytes, file.st_size);
    }
  }
  return bytes;
}

// A huge page that stays half empty wastes memory, so they cover only what a module is likely to
// take, which passes and --memory may multiply. Past these, its arena asks for its own.
int HugePagesFor(int64_t input_bytes, bool builds_more) {
  constexpr int kHeapBytesPerInputByte = 3;
  constexpr int kMostPages = 6;
  constexpr int kGrowth = 4;
  const int64_t input_per_page = kHugePage / kHeapBytesPerInputByte;
  const int pages =
      std::min<int64_t>((input_bytes + input_per_page / 2) / input_per_page, kMostPages);
  return builds_more ? kGrowth * pages : pages;
}

intptr_t BytesToNextHugePage(const void* address) {
  return kHugePage - reinterpret_cast<uintptr_t>(address) % kHugePage;
}

// Faults on small pages cost eight times as much for each byte.
void GrowHeapByHugePages(int count) {
  const int bytes = count * kHugePage;
  // Skips to a huge page, but for one small page that takes the block's header. What is skipped is
  // never touched, and so costs no memory.
  sbrk(std::max<intptr_t>(BytesToNextHugePage(sbrk(0)) - kPage, 0));
  mallopt(M_MMAP_THRESHOLD, bytes + kHugePage);
  if (char* block = static_cast<char*>(std::malloc(kPage + bytes))) {
    madvise(block + BytesToNextHugePage(block), bytes, MADV_HUGEPAGE);
    std::free(block);
  }
}

}  // namespace

// Freed memory is kept for reuse, since fresh pages cost far more, and other threads get no heap of
// their own, which would reserve 64 MiB. They seldom meet at its lock: see tools/heap/heap.h.
void TuneAllocatorFor(const std::vector<std::string>& arguments) {
  const auto has_flag = [&](std::string_view name) {
    return std::ranges::any_of(arguments, [&](const auto& word) { return FlagName(word) == name; });
  };
  if (has_flag("--output-dir")) return;
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  const int count = HugePagesFor(LikelyInputBytes(arguments),
                                 has_flag("--passes") || has_flag("-O") || has_flag("--memory"));
  if (count > 0) GrowHeapByHugePages(count);
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  mallopt(M_TOP_PAD, 1 << 20);
}

#else

void TuneAllocatorFor(const std::vector<std::string>&) {}

#endif

}  // namespace hlo
