// A stream of random numbers that is the same on every platform, unlike those of <random>.

#pragma once

#include <cstdint>

namespace hlo {

// The SplitMix64 generator.
class RandomBits {
 public:
  explicit RandomBits(uint64_t seed) : state_(seed) {}

  uint64_t Next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  // In [0, bound), or 0 if that is empty.
  uint64_t Below(uint64_t bound) {
    return static_cast<uint64_t>((static_cast<__uint128_t>(Next()) * bound) >> 64);
  }

  // In [0, 1).
  double Fraction() { return static_cast<double>(Next() >> 11) * 0x1p-53; }

 private:
  uint64_t state_;
};

// A seed for stream number `index` of the many that come from `seed`.
inline uint64_t DeriveSeed(uint64_t seed, uint64_t index) {
  return RandomBits(RandomBits(seed).Next() ^ index).Next();
}

}  // namespace hlo
