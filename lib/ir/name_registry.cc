#include "lib/ir/name_registry.h"

#include <bit>
#include <charconv>
#include <limits>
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

[[gnu::always_inline]] inline SplitName Split(std::string_view name) {
  const char* const end = name.data() + name.size();
  const char* digits = end;
  uint64_t magnitude = 0;
  for (uint64_t scale = 1; digits > name.data() && digits[-1] >= '0' && digits[-1] <= '9';
       scale *= 10) {
    magnitude += scale * (*--digits - '0');
  }
  const char* start = digits > name.data() && digits[-1] == '-' ? digits - 1 : digits;
  if (digits == end || start - name.data() < 2 || start[-1] != '.') return {name};
  auto number = static_cast<int64_t>(magnitude);
  // Only a sign or many digits need a careful reading.
  const bool is_plain = start == digits && end - digits <= std::numeric_limits<int64_t>::digits10;
  if (!is_plain && std::from_chars(start, end, number).ec != std::errc()) return {name};
  return {{name.data(), start - 1}, number, *digits != '0' || start + 1 == end};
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

void NameRegistry::GiveBack(std::string_view name) {
  const SplitName split = Split(name);
  const uint32_t position = FindOrAddBlock(split.stem, split.number >> 6);
  blocks_[position].taken &= ~BitOf(split.number);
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
