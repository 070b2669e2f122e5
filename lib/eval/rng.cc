// Random numbers. rng draws from the interpreter's seeded stream; rng-bit-generator is a pure
// function, by the counter-based generators Threefry and Philox.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>
#include <utility>

#include "lib/eval/arrays.h"
#include "lib/eval/convert.h"
#include "lib/eval/interpreter.h"
#include "lib/eval/kernels.h"

namespace hlo::eval {
namespace {

using TwoWords = std::array<uint32_t, 2>;
using FourWords = std::array<uint32_t, 4>;

// Threefry 2x32, with 20 rounds.
TwoWords Threefry(TwoWords key, TwoWords x) {
  constexpr std::array<int, 8> kRotations = {13, 15, 26, 6, 17, 29, 16, 24};
  const std::array<uint32_t, 3> keys = {key[0], key[1], key[0] ^ key[1] ^ 0x1bd11bda};
  for (uint32_t round = 0;; ++round) {
    if (round % 4 == 0) {
      x[0] += keys[round / 4 % 3];
      x[1] += keys[(round / 4 + 1) % 3] + round / 4;
    }
    if (round == 20) return x;
    x[0] += x[1];
    x[1] = std::rotl(x[1], kRotations[round % 8]) ^ x[0];
  }
}

// Philox 4x32, with 10 rounds.
FourWords Philox(TwoWords key, FourWords x) {
  for (int round = 0; round < 10; ++round) {
    const auto first = std::bit_cast<TwoWords>(uint64_t{0xd2511f53} * x[0]);
    const auto second = std::bit_cast<TwoWords>(uint64_t{0xcd9e8d57} * x[2]);
    x = {second[1] ^ x[1] ^ key[0], second[0], first[1] ^ x[3] ^ key[1], first[0]};
    key = {key[0] + 0x9e3779b9, key[1] + 0xbb67ae85};
  }
  return x;
}

// The first bytes of the operand. What the operand lacks is zero.
struct GeneratorState {
  TwoWords key = {};
  FourWords counter = {};
};

// Fills `bytes` with one block for each value of the counter, which it advances.
void GenerateBits(RngAlgorithm algorithm, GeneratorState& state, absl::Span<std::byte> bytes) {
  while (!bytes.empty()) {
    size_t size = 0;
    if (algorithm == RngAlgorithm::kThreeFry) {
      const TwoWords block = Threefry(state.key, {state.counter[0], state.counter[1]});
      size = std::min(sizeof(block), bytes.size());
      std::memcpy(bytes.data(), block.data(), size);
    } else {
      const FourWords block = Philox(state.key, state.counter);
      size = std::min(sizeof(block), bytes.size());
      std::memcpy(bytes.data(), block.data(), size);
    }
    bytes.remove_prefix(size);
    state.counter = std::bit_cast<FourWords>(std::bit_cast<__uint128_t>(state.counter) + 1);
  }
}

// By the Box-Muller transform.
double DrawStandardNormal(RandomBits& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.Fraction()));
  return radius * std::cos(2 * std::numbers::pi * random.Fraction());
}

}  // namespace

Result EvaluateRng(const Invocation& call) {
  HLO_RETURN_IF_ERROR(call.Afford({.work = 30 * ElementCount(call.shape)}));
  RandomBits& random = call.interpreter.random();
  const Literal& a = call.operand(0);
  const Literal& b = call.operand(1);
  const bool is_normal = call.Get(attr::kDistribution) == Distribution::kNormal;
  Literal result = Literal::Zeros(call.shape);
  for (int64_t i = 0; i < CountOf(result); ++i) {
    if (is_normal) {
      result.SetDouble(i, a.GetDouble(0) + b.GetDouble(0) * DrawStandardNormal(random));
    } else if (IsFloat(TypeOf(result))) {
      result.SetDouble(i, std::lerp(a.GetDouble(0), b.GetDouble(0), random.Fraction()));
      // Rounding may have reached the end, which is excluded.
      if (result.GetDouble(i) >= b.GetDouble(0)) result.SetDouble(i, a.GetDouble(0));
    } else {
      const auto low = static_cast<uint64_t>(a.GetInt(0));
      result.SetInt(i, static_cast<int64_t>(low + random.Below(b.GetInt(0) - low)));
    }
  }
  return result;
}

Result EvaluateRngBitGenerator(const Invocation& call) {
  Literal state_array = call.operand(0);
  const Shape shape = call.shape.is_tuple() ? call.shape.element(1) : call.shape;
  if (!state_array.shape().is_array() || !shape.is_array()) {
    return NoValue("its state and its output must be arrays");
  }
  HLO_RETURN_IF_ERROR(call.Afford({.work = 10 * ElementCount(shape)}));
  std::array<std::byte, sizeof(GeneratorState)> state_bytes = {};
  const size_t state_size = std::min(state_bytes.size(), state_array.bytes().size());
  std::copy_n(AddressOf(state_array), state_size, state_bytes.begin());
  auto state = std::bit_cast<GeneratorState>(state_bytes);

  Literal bits = Literal::Zeros(shape);
  GenerateBits(call.Get(attr::kRngAlgorithm), state, bits.mutable_bytes());
  DropSpareBits(bits);
  if (!call.shape.is_tuple()) return bits;
  std::memcpy(MutableAddressOf(state_array), &state, state_size);
  DropSpareBits(state_array);
  return Literal::Tuple({std::move(state_array), std::move(bits)});
}

Result EvaluateRngGetAndUpdateState(const Invocation& call) {
  __uint128_t& counter = call.interpreter.rng_counter();
  Literal state = Literal::Zeros(call.shape);
  std::memcpy(MutableAddressOf(state), &counter, sizeof(counter));
  counter += call.Get(attr::kDelta);
  return state;
}

}  // namespace hlo::eval
