#include "lib/support/arena.h"

#include <new>

namespace hlo {

Arena::~Arena() {
  for (void* block : blocks_) ::operator delete(block);
}

void Arena::AddBlock(size_t bytes) {
  constexpr size_t kSmallestBlock = size_t{4} << 10;
  constexpr size_t kLargestBlock = size_t{1} << 20;
  const size_t size = std::max(bytes, std::clamp(reserved_, kSmallestBlock, kLargestBlock));
  next_ = static_cast<char*>(blocks_.emplace_back(::operator new(size)));
  end_ = next_ + size;
  reserved_ += size;
}

}  // namespace hlo
