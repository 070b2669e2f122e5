// Searches text sixteen bytes at a time, with the compiler's portable vector types.

#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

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

// Whether `c`, a byte or a vector of them, is from `kFirst` to `kLast`, with one comparison.
template <char kFirst, char kLast, typename Bytes>
[[gnu::always_inline]] inline auto IsInRange(Bytes c) {
  if constexpr (std::is_same_v<Bytes, ByteVector>) {
    using Unsigned = unsigned char __attribute__((vector_size(16)));
    // The sum wraps, and puts the range at the top of the signed bytes.
    const auto shifted = std::bit_cast<ByteVector>(std::bit_cast<Unsigned>(c) + (127 - kLast));
    return shifted > 126 - (kLast - kFirst);
  } else {
    return c >= kFirst && c <= kLast;
  }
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

// Whether FindByte finds one. This is faster if few texts have such a byte.
template <typename Test>
[[gnu::always_inline]] inline bool HasByte(std::string_view text, Test test) {
  const char* const end = text.data() + text.size();
  if (text.size() < 16) return FindByte(text.data(), end, test) != end;
  ByteVector hits = test(LoadBytes(end - 16));
  for (const char* next = text.data(); end - next > 16; next += 16) hits |= test(LoadBytes(next));
  return FirstHit(hits) < 16;
}

// A processor's own prefetching stops at the end of a page. The address need not be valid.
[[gnu::always_inline]] inline void PrefetchOnePageAhead(const char* position) {
  __builtin_prefetch(std::bit_cast<const char*>(std::bit_cast<uintptr_t>(position) + 4096));
}

// As FindByte, for rare hits, with a test of a byte and the next. So `*end` is read too.
template <typename Test>
const char* FindBytePair(const char* next, const char* end, Test test) {
  const auto hits = [&](int at) { return test(LoadBytes(next + at), LoadBytes(next + at + 1)); };
  while (end - next >= 64 && FirstHit(hits(0) | hits(16) | hits(32) | hits(48)) == 16) {
    next += 64;
    PrefetchOnePageAhead(next);
  }
  for (; end - next >= 16; next += 16) {
    if (const int hit = FirstHit(hits(0)); hit < 16) return next + hit;
  }
  const auto at = [&](int offset) { return static_cast<signed char>(next[offset]); };
  while (next < end && !test(at(0), at(1))) ++next;
  return next;
}

}  // namespace hlo
