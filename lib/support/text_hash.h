// Hashing and comparing short texts such as names. Both are inlined, and cover any length with two
// loads that may overlap. The hash is the same in every run.

#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace hlo {

template <typename Word>
[[gnu::always_inline]] inline uint64_t LoadWord(std::string_view text, size_t offset) {
  Word word;
  std::memcpy(&word, text.data() + offset, sizeof(word));
  return word;
}

[[gnu::always_inline]] inline uint64_t MixWords(uint64_t a, uint64_t b) {
  const auto product = static_cast<__uint128_t>(a ^ 0x9E3779B97F4A7C15) * (b ^ 0xD6E8FEB86659FD93);
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

// All bytes of a text of fewer than eight.
[[gnu::always_inline]] inline uint64_t LoadShortText(std::string_view text) {
  const size_t size = text.size();
  if (size >= 4) return LoadWord<uint32_t>(text, 0) << 32 | LoadWord<uint32_t>(text, size - 4);
  if (size == 0) return 0;
  return LoadWord<uint8_t>(text, 0) << 16 | LoadWord<uint8_t>(text, size / 2) << 8 |
         LoadWord<uint8_t>(text, size - 1);
}

[[gnu::always_inline]] inline uint64_t HashText(std::string_view text, uint64_t seed = 0) {
  const size_t size = text.size();
  uint64_t state = seed * 0xA0761D6478BD642F + size;
  if (size < 8) return MixWords(LoadShortText(text), state);
  const auto word = [&](size_t offset) { return LoadWord<uint64_t>(text, offset); };
  for (size_t i = 0; i + 16 < size; i += 16) state = MixWords(word(i), word(i + 8) ^ state);
  return MixWords(word(size > 16 ? size - 16 : 0), word(size - 8) ^ state);
}

[[gnu::always_inline]] inline bool SameText(std::string_view a, std::string_view b) {
  const size_t size = a.size();
  if (size != b.size()) return false;
  if (size < 8) return LoadShortText(a) == LoadShortText(b);
  if (size > 32) return std::memcmp(a.data(), b.data(), size) == 0;
  const auto differ = [&](size_t i) { return LoadWord<uint64_t>(a, i) ^ LoadWord<uint64_t>(b, i); };
  return (differ(0) | differ(size - 8)) == 0 &&
         (size <= 16 || (differ(8) | differ(size - 16)) == 0);
}

// The hash and the equality of a hash table whose keys are texts.
struct ByText {
  size_t operator()(std::string_view text) const { return HashText(text); }
  bool operator()(std::string_view a, std::string_view b) const { return SameText(a, b); }
};

}  // namespace hlo
