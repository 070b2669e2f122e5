// Searches text sixteen bytes at a time, with the compiler's portable vector types.

#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace hlo {

// The first byte in [next, end) that passes `test`, or `end`. The test is applied to one signed
// byte or to a vector of them, so it combines comparisons with | and &.
template <typename Test>
inline const char* FindByte(const char* next, const char* end, Test test) {
  static_assert(std::endian::native == std::endian::little);
  using Bytes = signed char __attribute__((vector_size(16)));
  for (; end - next >= 16; next += 16) {
    Bytes bytes;
    std::memcpy(&bytes, next, sizeof(bytes));
    const auto hits = std::bit_cast<std::array<uint64_t, 2>>(test(bytes));
    if (hits[0] != 0) return next + std::countr_zero(hits[0]) / 8;
    if (hits[1] != 0) return next + 8 + std::countr_zero(hits[1]) / 8;
  }
  while (next < end && !test(static_cast<signed char>(*next))) ++next;
  return next;
}

}  // namespace hlo
