// The opcodes that read the bits of one array as another.

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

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

// Whether the layout does no more than order the dimensions.
bool IsStoredDensely(Shape array) {
  return array.layout().tiles.empty() && ByteSize(array, Storage::kTiled) == ByteSize(array) &&
         StoredBits(array) == int64_t{8} * ByteWidth(array.element_type());
}

Literal BitcastDensely(const Literal& operand, Shape from, Shape to) {
  const Dimensions order = MajorToMinor(to);
  const Shape stored = Shape::Array(to.element_type(), Pick(to.dimensions(), order));
  return Untransposed(ReinterpretBytes(Transposed(operand, MajorToMinor(from)), stored), order);
}

// Calls `visit(held, stored)` for each bit of an array, with its number in a Literal and in memory.
template <typename Visit>
void ForEachStoredBit(Shape array, Visit visit) {
  const int64_t held_bits = int64_t{8} * ByteWidth(array.element_type());
  const int64_t stored_bits = StoredBits(array);
  Dimensions index(array.rank(), 0);
  for (int64_t i = 0; i < array.element_count(); ++i) {
    const int64_t start = StoredPosition(array, index) * stored_bits;
    for (int64_t bit = 0; bit < std::min(held_bits, stored_bits); ++bit) {
      visit(i * held_bits + bit, start + bit);
    }
    NextIndex(array.dimensions(), absl::MakeSpan(index));
  }
}

// For tiles and packed elements. Padding reads as zero.
Literal BitcastThroughMemory(const Literal& operand, Shape from, Shape to) {
  std::vector<bool> memory(8 * ByteSize(from, Storage::kTiled));
  const absl::Span<const uint8_t> source = operand.data<uint8_t>();
  ForEachStoredBit(from, [&](int64_t held, int64_t stored) {
    memory[stored] = ((source[held / 8] >> (held % 8)) & 1) != 0;
  });
  Literal result = Literal::Zeros(to);
  const absl::Span<uint8_t> target = result.mutable_data<uint8_t>();
  ForEachStoredBit(to, [&](int64_t held, int64_t stored) {
    if (memory[stored]) target[held / 8] |= 1 << (held % 8);
  });
  DropSpareBits(result);
  return result;
}

}  // namespace

Result EvaluateBitcast(const Invocation& call) {
  const Literal& operand = call.operand(0);
  const Shape from = call.instruction.operand(0)->shape().Static();
  const Shape to = call.instruction.shape().Static();
  if (!from.is_array() || !to.is_array()) {
    if (Compatible(from, to)) return operand;
    return NoValue("only arrays have bytes to reinterpret");
  }
  for (const Shape shape : {from, to}) {
    if (!HasValidOrder(shape)) {
      return Error("the layout of ", shape, " does not name each dimension once");
    }
  }
  const int64_t bytes = ByteSize(from, Storage::kTiled);
  if (ByteSize(to, Storage::kTiled) > bytes) {
    return NoValue("its result has more bytes than its operand");
  }
  const bool is_dense = IsStoredDensely(from) && IsStoredDensely(to);
  HLO_RETURN_IF_ERROR(
      call.Afford({.work = (is_dense ? 1.0 : 200.0) * CountOf(operand), .bytes = 1.0 * bytes}));
  return is_dense ? BitcastDensely(operand, from, to) : BitcastThroughMemory(operand, from, to);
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
