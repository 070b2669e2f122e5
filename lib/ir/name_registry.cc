#include "lib/ir/name_registry.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

#include "lib/support/text_hash.h"
#include "lib/types/element_type.h"

namespace hlo {
namespace {

struct SplitName {
  std::string_view stem;
  int64_t number = 0;
  bool is_canonical = true;  // False for `x.01` and `x.-0`.
};

[[gnu::noinline]] SplitName SplitWithCare(std::string_view name) {
  const size_t dot = name.rfind('.');
  if (dot == name.npos || dot == 0) return {name};
  const char* const start = name.data() + dot + 1;
  const char* const end = name.data() + name.size();
  int64_t number = 0;
  const std::from_chars_result read = std::from_chars(start, end, number);
  if (read.ec != std::errc() || read.ptr != end) return {name};
  return {name.substr(0, dot), number, start[*start == '-' ? 1 : 0] != '0' || start + 1 == end};
}

// Nearly every name ends in a dot and a few digits, which this reads all at once.
[[gnu::always_inline]] inline SplitName Split(std::string_view name) {
  static_assert(std::endian::native == std::endian::little);
  constexpr uint64_t kOnes = 0x0101010101010101;
  const size_t size = name.size();
  if (size < 4) return SplitWithCare(name);
  const size_t head = size - std::min<size_t>(size, 8);
  const uint64_t last_bytes = LoadWord<uint32_t>(name, size - 4) << 32 |
                              LoadWord<uint32_t>(name, head) << 8 * (8 - (size - head));
  const uint64_t digits = last_bytes ^ kOnes * '0';
  const size_t count = std::countl_zero((digits | (digits + kOnes * 118)) & kOnes * 128) / 8;
  if (count == 0) return {name};
  if (count + 2 > size || count == 8) return SplitWithCare(name);
  const size_t dot = size - count - 1;
  if (name[dot] != '.' || (name[dot + 1] == '0' && count > 1)) return SplitWithCare(name);
  uint64_t number = digits >> (64 - 8 * count) << (64 - 8 * count);
  number = (number * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FF;
  number = (number * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFF;
  return {{name.data(), dot}, static_cast<int64_t>(number * (uint64_t{10000} << 32 | 1) >> 32)};
}

uint64_t BitOf(int64_t number) { return uint64_t{1} << (number & 63); }

std::string_view Join(std::string_view stem, uint64_t number, Arena& arena) {
  size_t size = stem.size() + 2;
  for (uint64_t bound = 10; bound <= number; bound *= 10) ++size;
  char* const text = arena.AllocateArray<char>(size);
  char* const dot = std::copy(stem.begin(), stem.end(), text);
  *dot = '.';
  for (char* digit = text + size - 1; digit != dot; number /= 10) {
    *digit-- = static_cast<char>('0' + number % 10);
  }
  return {text, size};
}

}  // namespace

struct NameRegistry::IsBlock {
  [[gnu::always_inline]] bool operator()(uint32_t position) const {
    const Block& block = blocks[position];
    return block.index == index && SameText({block.stem, block.stem_size}, stem);
  }

  const Block* blocks;
  std::string_view stem;
  int64_t index;
};

[[gnu::always_inline]] inline uint32_t NameRegistry::FindOrAddBlock(std::string_view stem,
                                                                    int64_t index) {
  const uint32_t position =
      index_.FindOrAdd(HashText(stem, index), IsBlock{blocks_.data(), stem, index});
  if (position == blocks_.size()) {
    blocks_.push_back({stem.data(), static_cast<uint32_t>(stem.size()), position, index, 0});
  }
  return position;
}

int64_t NameRegistry::TakeSmallestFree(std::string_view stem, uint32_t position) {
  uint32_t first = blocks_[position].index == 0 ? position : blocks_[position].link;
  if (blocks_[first].index != 0) {
    first = FindOrAddBlock(stem, 0);
    blocks_[position].link = first;
  }
  while (true) {
    Block& block = blocks_[blocks_[first].link];
    if (const int bit = std::countr_one(block.taken); bit < 64) {
      block.taken |= uint64_t{1} << bit;
      return block.index * 64 + bit;
    }
    const uint32_t next = FindOrAddBlock(stem, block.index + 1);
    blocks_[first].link = next;
  }
}

std::string_view NameRegistry::Register(std::string_view wanted, Arena& arena) {
  const SplitName name = Split(wanted);
  // Copies mostly ask for a number in a full block. Block 0 tells that, and is in the cache.
  if (name.number >= 64) {
    const uint32_t first =
        index_.Find(HashText(name.stem, 0), IsBlock{blocks_.data(), name.stem, 0});
    if (first != PositionIndex::kAbsent && name.number >> 6 < blocks_[blocks_[first].link].index) {
      return Join(name.stem, TakeSmallestFree(name.stem, first), arena);
    }
  }
  const uint32_t position = FindOrAddBlock(name.stem, name.number >> 6);
  uint64_t& taken = blocks_[position].taken;
  const uint64_t bit = BitOf(name.number);
  if ((taken & bit) != 0) return Join(name.stem, TakeSmallestFree(name.stem, position), arena);
  taken |= bit;
  return name.is_canonical ? wanted : arena.Copy(StrCat(name.stem, '.', name.number));
}

std::string_view NameRegistry::Register(Opcode opcode, Arena& arena) {
  const std::string_view stem = NameOf(opcode);
  uint32_t& block = opcode_blocks_[static_cast<size_t>(opcode)];
  if (block == 0) block = FindOrAddBlock(stem, 0) + 1;
  const int64_t number = TakeSmallestFree(stem, block - 1);
  return number == 0 ? stem : Join(stem, number, arena);
}

bool NameRegistry::TakeIfFree(std::string_view name) {
  const auto [stem, number, is_canonical] = Split(name);
  if (!is_canonical) return false;
  const uint32_t position = FindOrAddBlock(stem, number >> 6);
  uint64_t& taken = blocks_[position].taken;
  return (std::exchange(taken, taken | BitOf(number)) & BitOf(number)) == 0;
}

bool NameRegistry::TakeAllIfFree(const NameRegistry& other) {
  blocks_.reserve(std::bit_ceil(blocks_.size() + other.blocks_.size()));
  index_.Reserve(blocks_.size() + other.blocks_.size());
  return std::ranges::all_of(other.blocks_, [&](const Block& block) {
    const uint32_t position = FindOrAddBlock({block.stem, block.stem_size}, block.index);
    uint64_t& taken = blocks_[position].taken;
    return (std::exchange(taken, taken | block.taken) & block.taken) == 0;
  });
}

bool IsReservedName(std::string_view name) {
  if (name.starts_with("__")) return !name.starts_with("__xla_");
  // Most names have a number, and no type does.
  for (size_t i = name.size(); i-- > 0;) {
    if (name[i] == '.') return false;
  }
  return FindElementType(name).has_value();
}

std::string UnreservedName(std::string_view name) {
  return name.starts_with("__") ? StrCat('a', name.substr(1)) : StrCat(name, '_');
}

}  // namespace hlo
