#include "lib/ir/name_registry.h"

#include <bit>
#include <charconv>

#include "lib/types/element_type.h"

namespace hlo {
namespace {

struct SplitName {
  std::string_view stem;
  int64_t number = 0;
  bool has_number = false;
  bool is_canonical = true;  // False for `x.01` and `x.-0`.
};

SplitName Split(std::string_view name) {
  const char* const end = name.data() + name.size();
  const char* digits = end;
  while (digits > name.data() && digits[-1] >= '0' && digits[-1] <= '9') --digits;
  const char* start = digits > name.data() && digits[-1] == '-' ? digits - 1 : digits;
  int64_t number = 0;
  if (digits == end || start - name.data() < 2 || start[-1] != '.' ||
      std::from_chars(start, end, number).ec != std::errc()) {
    return {name};
  }
  return {{name.data(), start - 1}, number, true, *digits != '0' || start + 1 == end};
}

}  // namespace

uint64_t& NameRegistry::Word(Stem& stem, int64_t index) {
  return index == 0 ? stem.first_word : words_[{stem.id, index}];
}

std::string_view NameRegistry::Register(std::string_view wanted, Arena& arena) {
  const SplitName name = Split(wanted);
  Stem& stem =
      stems_.try_emplace(name.stem, Stem{.id = static_cast<uint32_t>(stems_.size())}).first->second;

  int64_t number = name.number;
  uint64_t* word = &Word(stem, number >> 6);
  const bool is_free = ((*word >> (number & 63)) & 1) == 0;
  if (!is_free) {
    while (*(word = &Word(stem, stem.full_words)) == UINT64_MAX) ++stem.full_words;
    number = int64_t{stem.full_words} * 64 + std::countr_one(*word);
  }
  *word |= uint64_t{1} << (number & 63);
  if (is_free && name.is_canonical) return wanted;

  char digits[24];
  const size_t length = std::to_chars(digits, std::end(digits), number).ptr - digits;
  char* text = arena.AllocateArray<char>(name.stem.size() + 1 + length);
  char* dot = std::copy(name.stem.begin(), name.stem.end(), text);
  *dot = '.';
  return {text, std::copy_n(digits, length, dot + 1)};
}

bool IsReservedName(std::string_view name) {
  if (name.starts_with("__")) return !name.starts_with("__xla_");
  // Most names have a number, and no type does.
  return name.find('.') == std::string_view::npos && FindElementType(name).has_value();
}

std::string UnreservedName(std::string_view name) {
  return name.starts_with("__") ? StrCat('a', name.substr(1)) : StrCat(name, '_');
}

}  // namespace hlo
