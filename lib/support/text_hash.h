// A hash for short texts that is inlined, and the same in every run.

#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace hlo {

inline uint64_t HashText(std::string_view text, uint64_t seed = 0) {
  const auto load = [&]<typename Word>(Word word, size_t offset) -> uint64_t {
    std::memcpy(&word, text.data() + offset, sizeof(word));
    return word;
  };
  const auto mix = [](uint64_t a, uint64_t b) {
    const auto product =
        static_cast<__uint128_t>(a ^ 0x9E3779B97F4A7C15) * (b ^ 0xD6E8FEB86659FD93);
    return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
  };
  const size_t size = text.size();
  uint64_t state = seed * 0xA0761D6478BD642F + size;
  // The last two loads may overlap, which covers every length without a loop over bytes.
  if (size >= 8) {
    for (size_t i = 0; i + 16 < size; i += 16) {
      state = mix(load(uint64_t{}, i), load(uint64_t{}, i + 8) ^ state);
    }
    return mix(load(uint64_t{}, size > 16 ? size - 16 : 0), load(uint64_t{}, size - 8) ^ state);
  }
  if (size >= 4) return mix(load(uint32_t{}, 0) << 32 | load(uint32_t{}, size - 4), state);
  if (size == 0) return mix(0, state);
  return mix(load(uint8_t{}, 0) << 16 | load(uint8_t{}, size / 2) << 8 | load(uint8_t{}, size - 1),
             state);
}

struct TextHash {
  size_t operator()(std::string_view text) const { return HashText(text); }
};

}  // namespace hlo
