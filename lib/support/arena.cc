#include "lib/support/arena.h"

#include <sys/mman.h>

#include <functional>
#include <new>

namespace hlo {
namespace {

constexpr size_t kPageBytes = size_t{4} << 10;
constexpr size_t kHugePageBytes = size_t{2} << 20;
constexpr size_t kLargestPlainBlock = size_t{64} << 10;
// From here on, a huge page that stays half empty wastes little.
constexpr size_t kBytesBeforeHugePages = 3 * kHugePageBytes;

// Faults on fresh pages are a fifth of the time of a parse. Asking for a block's pages in one call
// is cheaper, and one huge page is cheaper still. Both are only hints.
void AskForPages([[maybe_unused]] void* block, [[maybe_unused]] size_t size,
                 [[maybe_unused]] bool huge) {
#ifdef MADV_POPULATE_WRITE
  madvise(block, size, huge ? MADV_HUGEPAGE : MADV_POPULATE_WRITE);
#endif
}

}  // namespace

Arena::~Arena() {
  DestroyObjects();
  for (const Block block : blocks_) ::operator delete(block.memory, block.alignment);
}

void Arena::DestroyObjects() {
  for (const Cleanup cleanup : cleanups_) cleanup.destroy(cleanup.object);
  cleanups_.clear();
}

void Arena::AddCleanup(Cleanup cleanup) { cleanups_.push_back(cleanup); }

std::vector<Arena::Block>::const_iterator Arena::FirstBlockAfter(const void* address) const {
  return std::partition_point(blocks_.begin(), blocks_.end(), [address](const Block& block) {
    return std::less_equal<const void*>()(block.memory, address);
  });
}

bool Arena::Contains(const void* address) const {
  const auto after = FirstBlockAfter(address);
  if (after == blocks_.begin()) return false;
  return std::less<const void*>()(address, static_cast<char*>(after[-1].memory) + after[-1].size);
}

void Arena::AddBlock(size_t bytes) {
  const bool huge = reserved_ >= kBytesBeforeHugePages;
  const size_t size = std::max(
      bytes, huge ? kHugePageBytes : std::clamp(reserved_ / 2, kPageBytes, kLargestPlainBlock));
  const bool paged = size >= 8 * kPageBytes;
  Block block = {.size = size};
  block.alignment = std::align_val_t{huge ? kHugePageBytes : paged ? kPageBytes : kAlignment};
  block.memory = ::operator new(size, block.alignment);
  blocks_.insert(FirstBlockAfter(block.memory), block);
  if (paged) AskForPages(block.memory, size, huge);
  next_ = static_cast<char*>(block.memory);
  end_ = next_ + size;
  reserved_ += size;
}

}  // namespace hlo
