#include "lib/types/literal.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <new>
#include <optional>
#include <string_view>
#include <utility>

#include "lib/support/check.h"
#include "lib/support/text_hash.h"
#include "lib/types/float_format.h"
#include "lib/types/integer_range.h"

namespace hlo {

struct FreeBytes {
  void operator()(std::byte* bytes) const { std::free(bytes); }
};

namespace {

using OwnedBytes = std::unique_ptr<std::byte, FreeBytes>;

// With calloc, the pages of a large array cost nothing until they are written.
OwnedBytes AllocateZeros(size_t size) {
  OwnedBytes bytes(static_cast<std::byte*>(std::calloc(size, 1)));
  if (bytes == nullptr) throw std::bad_alloc();
  return bytes;
}

// Unlike ==, this tells the zeros apart and lets NaN match NaN.
bool IsSameFloat(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

template <typename T>
uint64_t LoadAs(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof(value));
  return value;
}

template <typename T>
void StoreAs(std::byte* to, uint64_t bits) {
  const T value = static_cast<T>(bits);
  std::memcpy(to, &value, sizeof(value));
}

}  // namespace

struct Literal::Payload {
  OwnedBytes bytes;
  std::vector<Literal> elements;
  std::optional<Dimensions> dynamic_sizes;
};

Literal Literal::Zeros(Shape shape) {
  Literal zeros;
  zeros.shape_ = shape;
  if (shape.is_tuple()) {
    std::vector<Literal>& elements = zeros.OwnPayload().elements;
    for (const Shape element : shape.elements()) elements.push_back(Zeros(element));
  } else if (shape.element_count() > INT64_MAX / ByteWidth(ElementType::kC128)) {
    throw std::bad_alloc();
  } else if (zeros.byte_count() > zeros.inline_data_.size()) {
    zeros.OwnPayload().bytes = AllocateZeros(zeros.byte_count());
  }
  return zeros;
}

Literal Literal::Unknown(Shape shape) {
  Literal unknown;
  unknown.shape_ = shape;
  unknown.known_ = false;
  return unknown;
}

Literal Literal::ZeroPadded(const Literal& scalar, Shape shape) {
  Literal array = Zeros(shape);
  std::copy(scalar.bytes().begin(), scalar.bytes().end(), array.mutable_bytes().begin());
  array.zero_padded_ = true;
  return array;
}

Literal Literal::Tuple(std::vector<Literal> elements) {
  Literal tuple;
  std::vector<Shape> shapes;
  shapes.reserve(elements.size());
  for (const Literal& element : elements) {
    shapes.push_back(element.shape_);
    tuple.known_ = tuple.known_ && element.known_;
  }
  tuple.shape_ = Shape::Tuple(shapes);
  tuple.OwnPayload().elements = std::move(elements);
  return tuple;
}

Literal Literal::Scalar(ElementType type, double value) {
  Literal scalar = Zeros(Shape::Scalar(type));
  scalar.SetDouble(0, value);
  return scalar;
}

Literal Literal::IntScalar(ElementType type, int64_t value) {
  Literal scalar = Zeros(Shape::Scalar(type));
  scalar.SetInt(0, value);
  return scalar;
}

size_t Literal::byte_count() const {
  return known_ ? shape_.element_count() * ByteWidth(shape_.element_type()) : 0;
}

Literal::Payload& Literal::OwnPayload() {
  if (payload_ == nullptr) {
    payload_ = std::make_shared<Payload>();
  } else if (payload_.use_count() > 1) {
    Payload copy = {nullptr, payload_->elements, payload_->dynamic_sizes};
    if (payload_->bytes != nullptr) {
      copy.bytes = AllocateZeros(byte_count());
      std::memcpy(copy.bytes.get(), payload_->bytes.get(), byte_count());
    }
    payload_ = std::make_shared<Payload>(std::move(copy));
  }
  return *payload_;
}

absl::Span<const Literal> Literal::elements() const {
  if (payload_ == nullptr) return {};
  return payload_->elements;
}

Literal Literal::WithShape(Shape shape) const {
  Literal reshaped = *this;
  reshaped.shape_ = shape;
  reshaped.zero_padded_ = zero_padded_ && shape.element_type() == shape_.element_type();
  HLO_CHECK(reshaped.byte_count() == byte_count());
  const bool sizes_still_apply = shape.is_dynamic() && SameDimensions(shape, shape_);
  if (payload_ != nullptr && payload_->dynamic_sizes && !sizes_still_apply) {
    reshaped.OwnPayload().dynamic_sizes.reset();
  }
  return reshaped;
}

absl::Span<const std::byte> Literal::bytes() const {
  const size_t size = byte_count();
  return {size <= inline_data_.size() ? inline_data_.data() : payload_->bytes.get(), size};
}

absl::Span<std::byte> Literal::mutable_bytes() {
  zero_padded_ = false;
  const size_t size = byte_count();
  return {size <= inline_data_.size() ? inline_data_.data() : OwnPayload().bytes.get(), size};
}

uint64_t Literal::GetBits(int64_t i) const {
  const int width = ByteWidth(ComponentType(shape_.element_type()));
  const std::byte* from = bytes().data() + i * width;
  if (width == 4) return LoadAs<uint32_t>(from);
  if (width == 8) return LoadAs<uint64_t>(from);
  return width == 2 ? LoadAs<uint16_t>(from) : LoadAs<uint8_t>(from);
}

void Literal::SetBits(int64_t i, uint64_t bits) {
  const int width = ByteWidth(ComponentType(shape_.element_type()));
  std::byte* to = mutable_bytes().data() + i * width;
  if (width == 4) return StoreAs<uint32_t>(to, bits);
  if (width == 8) return StoreAs<uint64_t>(to, bits);
  return width == 2 ? StoreAs<uint16_t>(to, bits) : StoreAs<uint8_t>(to, bits);
}

double Literal::GetDouble(int64_t i) const {
  const ElementType type = shape_.element_type();
  if (IsFloat(type)) return DecodeFloat(type, GetBits(i));
  if (IsComplex(type)) return GetComplex(i).real();
  return IsSigned(type) ? static_cast<double>(GetInt(i)) : static_cast<double>(GetBits(i));
}

int64_t Literal::GetInt(int64_t i) const {
  const ElementType type = shape_.element_type();
  return static_cast<int64_t>(IsFloat(ComponentType(type))
                                  ? IntegerRange(ElementType::kS64).Saturate(GetDouble(i))
                                  : IntegerRange(type).Wrap(GetBits(i)));
}

std::complex<double> Literal::GetComplex(int64_t i) const {
  if (!IsComplex(shape_.element_type())) return GetDouble(i);
  const ElementType part = ComponentType(shape_.element_type());
  return {DecodeFloat(part, GetBits(2 * i)), DecodeFloat(part, GetBits(2 * i + 1))};
}

void Literal::SetDouble(int64_t i, double value) {
  const ElementType type = shape_.element_type();
  if (IsComplex(type)) return SetComplex(i, value);
  if (IsFloat(type)) return SetBits(i, EncodeFloat(type, value));
  SetBits(i, IsInteger(type) ? IntegerRange(type).Saturate(value) : value != 0);
}

void Literal::SetInt(int64_t i, int64_t value) {
  const ElementType type = shape_.element_type();
  const ElementType part = ComponentType(type);
  if (part == ElementType::kF64) return SetDouble(i, static_cast<double>(value));
  // Straight to f32: a detour through double would round twice.
  if (IsFloat(part)) return SetDouble(i, static_cast<float>(value));
  SetBits(i, IsInteger(type) ? IntegerRange(type).Wrap(value) : value != 0);
}

void Literal::SetComplex(int64_t i, std::complex<double> value) {
  if (!IsComplex(shape_.element_type())) return SetDouble(i, value.real());
  const ElementType part = ComponentType(shape_.element_type());
  SetBits(2 * i, EncodeFloat(part, value.real()));
  SetBits(2 * i + 1, EncodeFloat(part, value.imag()));
}

absl::Span<const int64_t> Literal::dynamic_sizes() const {
  if (payload_ != nullptr && payload_->dynamic_sizes) return *payload_->dynamic_sizes;
  return shape_.dimensions();
}

void Literal::set_dynamic_sizes(absl::Span<const int64_t> sizes) {
  if (sizes == dynamic_sizes()) return;
  Dimensions copy(sizes.begin(), sizes.end());
  OwnPayload().dynamic_sizes = std::move(copy);
}

bool Literal::IsSplat() const {
  const absl::Span<const std::byte> raw = bytes();
  if (raw.empty()) return false;
  // All elements are equal if the array equals itself shifted by one.
  const size_t width = ByteWidth(shape_.element_type());
  return raw.size() == width ||
         std::memcmp(raw.data(), raw.data() + width, raw.size() - width) == 0;
}

bool Literal::IsAll(double value) const {
  if (bytes().empty()) return false;
  const ElementType type = shape_.element_type();
  if (IsFloat(type)) return IsSameFloat(DecodeFloat(type, GetBits(0)), value) && IsSplat();
  if (IsComplex(type)) {
    const std::complex<double> first = GetComplex(0);
    return IsSameFloat(first.real(), value) && IsSameFloat(first.imag(), 0) && IsSplat();
  }
  // The second test tells apart 64-bit integers that round to one double.
  return GetDouble(0) == value &&
         static_cast<uint64_t>(GetInt(0)) == IntegerRange(type).Saturate(value) && IsSplat();
}

Literal Literal::ElementAt(int64_t i) const {
  const int width = ByteWidth(shape_.element_type());
  Literal scalar = Zeros(Shape::Scalar(shape_.element_type()));
  std::memcpy(scalar.inline_data_.data(), bytes().data() + i * width, width);
  return scalar;
}

bool Literal::IsIdentical(const Literal& other) const {
  if (!known_ || !other.known_) return false;
  if (!shape_ || !other.shape_) return shape_ == other.shape_;
  if (!Compatible(shape_, other.shape_)) return false;
  if (shape_.is_tuple()) {
    return std::equal(elements().begin(), elements().end(), other.elements().begin(),
                      std::mem_fn(&Literal::IsIdentical));
  }
  const std::byte* mine = bytes().data();
  const std::byte* theirs = other.bytes().data();
  return dynamic_sizes() == other.dynamic_sizes() &&
         (mine == theirs || std::memcmp(mine, theirs, byte_count()) == 0);
}

size_t Literal::Hash() const {
  if (!shape_) return 0;
  const absl::Span<const char> raw = data<char>();
  size_t hash = HashText({raw.data(), raw.size()}, static_cast<uint64_t>(shape_.element_type()));
  for (const Literal& element : elements()) hash = hash * 31 + element.Hash();
  return hash;
}

}  // namespace hlo
