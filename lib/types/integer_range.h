// The values of an integer type, and the two ways to bring a number among them.

#pragma once

#include <cmath>
#include <cstdint>

#include "lib/types/element_type.h"

namespace hlo {

// Results are 64 bits, extended by the type's signedness.
class IntegerRange {
 public:
  explicit constexpr IntegerRange(ElementType type)
      : spare_bits_(64 - BitWidth(type)), is_signed_(IsSigned(type)) {}

  constexpr int64_t min() const { return is_signed_ ? INT64_MIN >> spare_bits_ : 0; }
  constexpr uint64_t max() const {
    return is_signed_ ? static_cast<uint64_t>(INT64_MAX >> spare_bits_) : UINT64_MAX >> spare_bits_;
  }

  // Keeps the low bits.
  constexpr uint64_t Wrap(uint64_t bits) const {
    bits <<= spare_bits_;
    return is_signed_ ? static_cast<uint64_t>(static_cast<int64_t>(bits) >> spare_bits_)
                      : bits >> spare_bits_;
  }

  // Truncates towards zero, and stops at the ends. NaN gives 0.
  uint64_t Saturate(double x) const {
    if (std::isnan(x)) return 0;
    if (x <= static_cast<double>(min())) return static_cast<uint64_t>(min());
    if (x >= static_cast<double>(max())) return max();
    return x < 0 ? static_cast<uint64_t>(static_cast<int64_t>(x)) : static_cast<uint64_t>(x);
  }

 private:
  int spare_bits_;
  bool is_signed_;
};

}  // namespace hlo
