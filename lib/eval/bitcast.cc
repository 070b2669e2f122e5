// The opcodes that read the bits of one array as another.

#include <bit>
#include <cstring>

#include "lib/eval/arrays.h"
#include "lib/eval/convert.h"
#include "lib/eval/evaluator.h"
#include "lib/eval/kernels.h"

namespace hlo::eval {
namespace {

static_assert(std::endian::native == std::endian::little,
              "bitcast-convert puts the least significant piece of an element first");

int PackedBits(ElementType type) { return type == ElementType::kPred ? 8 : BitWidth(type); }

// The first bytes of `array`, as an array of `shape`.
Literal ReinterpretBytes(const Literal& array, Shape shape) {
  Literal result = Literal::Zeros(shape);
  std::memcpy(MutableAddressOf(result), AddressOf(array), result.bytes().size());
  DropSpareBits(result);
  return result;
}

// For types that leave part of their byte unused: moves the used bits one by one.
Literal ReinterpretBits(const Literal& array, Shape shape) {
  Literal result = Literal::Zeros(shape);
  const absl::Span<const uint8_t> source = array.data<uint8_t>();
  const absl::Span<uint8_t> target = result.mutable_data<uint8_t>();
  const size_t source_bits = std::min(8, PackedBits(TypeOf(array)));
  const size_t target_bits = std::min(8, PackedBits(shape.element_type()));
  for (size_t i = 0; i < source.size() * source_bits; ++i) {
    const int bit = (source[i / source_bits] >> (i % source_bits)) & 1;
    target[i / target_bits] |= bit << (i % target_bits);
  }
  DropSpareBits(result);
  return result;
}

}  // namespace

Result EvaluateBitcast(const Invocation& call) {
  const Literal& operand = call.operand(0);
  if (!operand.shape().is_array() || !call.shape.is_array()) {
    if (Compatible(operand.shape(), call.shape)) return operand;
    return NoValue("only arrays have bytes to reinterpret");
  }
  if (ByteSize(call.shape) > ByteSize(operand.shape())) {
    return NoValue("its result has more bytes than its operand");
  }
  HLO_RETURN_IF_ERROR(
      call.Afford({.work = 1.0 * CountOf(operand), .bytes = 1.0 * ByteSize(operand.shape())}));
  const Dimensions order = MajorToMinor(call.shape);
  const Shape stored =
      Shape::Array(call.shape.element_type(), Pick(call.shape.dimensions(), order));
  const Literal result = ReinterpretBytes(
      Transposed(operand, MajorToMinor(call.instruction.operand(0)->shape())), stored);
  return Untransposed(result, order);
}

Result EvaluateBitcastConvert(const Invocation& call) {
  const Literal& operand = call.operand(0);
  const int from = PackedBits(TypeOf(operand));
  const int to = PackedBits(call.shape.element_type());
  if (CountOf(operand) * from != call.shape.element_count() * to) {
    return NoValue("its result and its operand have different numbers of bits");
  }
  if (from == to || (from >= 8 && to >= 8)) return ReinterpretBytes(operand, call.shape);
  HLO_RETURN_IF_ERROR(call.Afford({.work = 4.0 * from * CountOf(operand)}));
  return ReinterpretBits(operand, call.shape);
}

}  // namespace hlo::eval
