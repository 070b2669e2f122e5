// rng-bit-generator, by the counter-based ciphers Threefry and Philox. The bits are arranged as by
// XLA's expander, and so are those that its CPU compiler gives.

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>
#include <vector>

#include "lib/eval/arrays.h"
#include "lib/eval/convert.h"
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
  uint64_t counter = 0;
  uint64_t counter_high = 0;  // Only Philox has one.
};

std::vector<uint32_t> PhiloxWords(GeneratorState& state, int64_t count) {
  std::vector<uint32_t> words;
  while (std::ssize(words) < count) {
    const auto counter = std::bit_cast<FourWords>(std::array{state.counter, state.counter_high});
    for (const uint32_t word : Philox(state.key, counter)) words.push_back(word);
    if (++state.counter == 0) ++state.counter_high;
  }
  return words;
}

// The first dimension of even size, or else the first of the largest.
size_t DimensionToHalve(IntSpan sizes) {
  const auto even = std::ranges::find_if(sizes, [](int64_t size) { return size % 2 == 0; });
  return (even != sizes.end() ? even : std::ranges::max_element(sizes)) - sizes.begin();
}

// Words for an array of `sizes`, in which those of one block are neighbours along dimension `d`.
std::vector<uint32_t> ThreefryWords(GeneratorState& state, IntSpan sizes, size_t d) {
  std::vector<uint32_t> words(Product(sizes));
  const int64_t stride = Product(sizes.subspan(d + 1));
  for (int64_t start = 0; start < std::ssize(words); start += sizes[d] * stride) {
    for (int64_t p = 0; p < sizes[d]; p += 2) {
      for (int64_t i = start + p * stride; i < start + (p + 1) * stride; ++i) {
        const TwoWords block = Threefry(state.key, std::bit_cast<TwoWords>(state.counter++));
        words[i] = block[0];
        if (p + 1 < sizes[d]) words[i + stride] = block[1];
      }
    }
  }
  return words;
}

// Advances the counter. An element narrower than a word takes the low bits of one.
Literal GenerateBits(RngAlgorithm algorithm, GeneratorState& state, Shape shape) {
  Literal bits = Literal::Zeros(shape);
  if (CountOf(bits) == 0) return bits;
  const int64_t piece = std::min<int64_t>(WidthOf(bits), sizeof(uint32_t));
  const int64_t count = ByteSize(shape) / piece;
  std::vector<uint32_t> words;
  if (algorithm != RngAlgorithm::kThreeFry) {
    words = PhiloxWords(state, count);
  } else if (WidthOf(bits) > piece || shape.is_scalar()) {
    words = ThreefryWords(state, {count}, 0);
  } else {
    words = ThreefryWords(state, shape.dimensions(), DimensionToHalve(shape.dimensions()));
  }
  std::byte* const bytes = MutableAddressOf(bits);
  for (int64_t i = 0; i < count; ++i) std::memcpy(bytes + i * piece, &words[i], piece);
  DropSpareBits(bits);
  return bits;
}

}  // namespace

Result EvaluateRngBitGenerator(const Invocation& call) {
  Literal state_array = call.operand(0);
  const Shape shape = call.shape.is_tuple() ? call.shape.element(1) : call.shape;
  if (!state_array.shape().is_array() || !shape.is_array()) {
    return NoValue("its state and its output must be arrays");
  }
  const double elements = ElementCount(shape);
  HLO_RETURN_IF_ERROR(call.Afford({.work = 10 * elements, .bytes = 16 * elements}));
  const RngAlgorithm algorithm = call.Get(attr::kRngAlgorithm);
  std::array<std::byte, sizeof(GeneratorState)> state_bytes = {};
  const size_t state_size = std::min(state_bytes.size(), state_array.bytes().size());
  std::copy_n(AddressOf(state_array), state_size, state_bytes.begin());
  auto state = std::bit_cast<GeneratorState>(state_bytes);
  // In a short state the key is also the high half of the counter, which is not written back.
  if (state_size <= offsetof(GeneratorState, counter_high)) {
    state.counter_high = std::bit_cast<uint64_t>(state.key);
  }

  Literal bits = GenerateBits(algorithm, state, shape);
  if (!call.shape.is_tuple()) return bits;
  std::memcpy(MutableAddressOf(state_array), &state, state_size);
  DropSpareBits(state_array);
  return Literal::Tuple({std::move(state_array), std::move(bits)});
}

}  // namespace hlo::eval
