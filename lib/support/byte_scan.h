// Searches text sixteen bytes at a time, with the compiler's portable vector types.

#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace hlo {

using ByteVector = signed char __attribute__((vector_size(16)));

// The position of the first byte of `hits` that is set, or 16.
[[gnu::always_inline]] inline int FirstHit(ByteVector hits) {
#ifdef __SSE2__
  return std::countr_zero(_mm_movemask_epi8(std::bit_cast<__m128i>(hits)) | 0x10000U);
#else
  static_assert(std::endian::native == std::endian::little);
  const auto halves = std::bit_cast<std::array<uint64_t, 2> >(hits);
  return halves[0] != 0 ? std::countr_zero(halves[0]) / 8 : 8 + std::countr_zero(halves[1]) / 8;
#endif
}

// The first byte in [next, end) that passes `test`, or `end`. The test is applied to one signed
// byte or to a vector of them, so it combines comparisons with | and &.
template <typename Test>
[[gnu::always_inline]] inline const char* FindByte(const char* next, const char* end, Test test) {
  for (; end - next >= 16; next += 16) [[likely]] {
      ByteVector bytes;
      std::memcpy(&bytes, next, sizeof(bytes));
      if (const int hit = FirstHit(test(bytes)); hit < 16) return next + hit;
    }
  while (next < end && !test(static_cast<signed char>(*next))) ++next;
  return next;
}

}  // namespace hlo
