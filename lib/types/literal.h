// A value: the data of a constant, or what the interpreter computes.

#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/types/span.h"
#include "lib/support/output.h"
#include "lib/types/shape.h"

namespace hlo {

// Copies are cheap: they share their data until one of them is written to. A literal may outlive
// the module or the evaluator that it came from.
//
// An array's elements lie in logical row-major order whatever the layout, ByteWidth(type) bytes
// each. A pred is 0 or 1. An integer narrower than a byte is extended to one by its signedness. A
// float other than f32 and f64 is its bit pattern (float_format.h).
class Literal {
 public:
  // The null literal, whose shape is null.
  Literal() = default;

  // An array, a token, or a tuple of such, with all bits zero. The caller bounds the size.
  static Literal Zeros(Shape shape);
  // An array that was written `{...}`. It has no data, and takes no memory.
  static Literal Unknown(Shape shape);
  // An array that was written as its first element alone, which is `scalar`. The rest are zero.
  static Literal ZeroPadded(const Literal& scalar, Shape shape);
  static Literal Tuple(std::vector<Literal> elements);
  // As SetDouble and SetInt.
  static Literal Scalar(ElementType type, double value);
  static Literal IntScalar(ElementType type, int64_t value);

  const Shape& shape() const& { return shape_; }
  Shape shape() const&& { return shape_; }
  // False if any array in it is unknown. The data of an unknown array must not be read.
  bool is_known() const { return known_; }
  // Whether it comes from ZeroPadded, and has not been written to since.
  bool is_zero_padded() const { return zero_padded_; }

  absl::Span<const Literal> elements() const;

  // The same data under another array shape that has as many bytes.
  Literal WithShape(Shape shape) const;

  absl::Span<const std::byte> bytes() const;
  absl::Span<std::byte> mutable_bytes();
  // T is the stored type, or any type of its width.
  template <typename T>
  absl::Span<const T> data() const {
    const absl::Span<const std::byte> raw = bytes();
    return {reinterpret_cast<const T*>(raw.data()), raw.size() / sizeof(T)};
  }
  template <typename T>
  absl::Span<T> mutable_data() {
    const absl::Span<std::byte> raw = mutable_bytes();
    return {reinterpret_cast<T*>(raw.data()), raw.size() / sizeof(T)};
  }

  // One element of any type by its row-major position, converted as by `convert`. A complex number
  // read as a real one gives its real part, and a u64 goes to and from int64_t by its bits. Loops
  // over large arrays should use data().
  double GetDouble(int64_t i) const;
  int64_t GetInt(int64_t i) const;
  std::complex<double> GetComplex(int64_t i) const;
  void SetDouble(int64_t i, double value);
  void SetInt(int64_t i, int64_t value);
  void SetComplex(int64_t i, std::complex<double> value);

  // The stored bits of element `i`, zero-extended. The parts of a complex element are 2i and 2i+1.
  uint64_t GetBits(int64_t i) const;
  void SetBits(int64_t i, uint64_t bits);

  // The run-time sizes of an array: its dimensions, unless others were set. The data is laid out
  // for the bounds.
  absl::Span<const int64_t> dynamic_sizes() const;
  void set_dynamic_sizes(absl::Span<const int64_t> sizes);

  // Whether this is a known array with at least one element, all of the same bits.
  bool IsSplat() const;
  // Whether it is a splat of exactly `value`. 0 and -0 differ in the float types.
  bool IsAll(double value) const;
  // Element `i` of an array, as a scalar.
  Literal ElementAt(int64_t i) const;

  // Compatible shapes and the same bits. Unknown data is identical to nothing.
  bool IsIdentical(const Literal& other) const;
  size_t Hash() const;

 private:
  struct Payload;

  size_t byte_count() const;
  // Copies a shared payload, and makes a missing one.
  Payload& OwnPayload();

  Shape shape_;
  bool known_ = true;
  bool zero_padded_ = false;
  // An array that fits here has a payload only for run-time sizes.
  alignas(8) std::array<std::byte, 16> inline_data_ = {};
  std::shared_ptr<Payload> payload_;
};

}  // namespace hlo
