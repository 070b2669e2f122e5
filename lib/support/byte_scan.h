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

[[gnu::always_inline]] inline ByteVector LoadBytes(const char* from) {
  ByteVector bytes;
  std::memcpy(&bytes, from, sizeof(bytes));
  return bytes;
}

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
      if (const int hit = FirstHit(test(LoadBytes(next))); hit < 16) return next + hit;
    }
  while (next < end && !test(static_cast<signed char>(*next))) ++next;
  return next;
}

// As FindByte, with a test of a byte and its two neighbours. So `next[-1]` and `*end` are read too.
template <typename Test>
const char* FindByteInContext(const char* next, const char* end, Test test) {
  for (; end - next >= 16; next += 16) {
    const ByteVector hits = test(LoadBytes(next - 1), LoadBytes(next), LoadBytes(next + 1));
    if (const int hit = FirstHit(hits); hit < 16) return next + hit;
  }
  const auto at = [&](int offset) { return static_cast<signed char>(next[offset]); };
  while (next < end && !test(at(-1), at(0), at(1))) ++next;
  return next;
}

}  // namespace hlo
