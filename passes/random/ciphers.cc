#include "passes/random/ciphers.h"

#include <algorithm>
#include <array>

#include "lib/build/build.h"

namespace hlo {
namespace {

using WordPair = std::array<Value, 2>;  // Low, high.

WordPair SplitWords(Value x) {
  return {Convert(x, ElementType::kU32), Convert(x >> 32, ElementType::kU32)};
}

Value JoinWords(Value low, Value high) {
  return Convert(low, ElementType::kU64) | (Convert(high, ElementType::kU64) << 32);
}

// Threefry 2x32, with 20 rounds.
WordPair ThreefryBlock(const WordPair& key, WordPair x) {
  constexpr int kRotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
  const Value keys[] = {key[0], key[1], key[0] ^ key[1] ^ 0x1bd11bda};
  x = {x[0] + keys[0], x[1] + keys[1]};
  for (int round = 1; round <= 20; ++round) {
    const int bits = kRotations[(round - 1) % 8];
    x[0] = x[0] + x[1];
    x[1] = ((x[1] << bits) | (x[1] >> (32 - bits))) ^ x[0];
    if (const int n = round / 4; round % 4 == 0) {
      x = {x[0] + keys[n % 3], x[1] + (keys[(n + 1) % 3] + n)};
    }
  }
  return x;
}

// Philox 4x32, with 10 rounds.
Values PhiloxBlock(WordPair key, Values x) {
  for (int round = 0; round < 10; ++round) {
    const WordPair first = SplitWords(Convert(x[0], ElementType::kU64) * 0xd2511f53);
    const WordPair second = SplitWords(Convert(x[2], ElementType::kU64) * 0xcd9e8d57);
    x = {second[1] ^ x[1] ^ key[0], second[0], first[1] ^ x[3] ^ key[1], first[0]};
    key = {key[0] + 0x9e3779b9, key[1] + 0xbb67ae85};
  }
  return x;
}

// The first `size` elements along dimension `d`, if `parts` take turns there.
Value Interleave(Values parts, int64_t d, int64_t size) {
  const Dimensions sizes = SizesWith(parts[0], d, parts[0].size(d) * std::ssize(parts));
  for (Value& part : parts) part = ExpandDim(part, d + 1);
  return SliceIn(Reshape(Concatenate(std::move(parts), d + 1), sizes), d, {0, size});
}

}  // namespace

RandomArray ThreefryBits(Value key, Value counter, IntSpan sizes, int width) {
  const auto encrypt = [&](IntSpan blocks) {
    const Value numbers = Reshape(Iota(ElementType::kU64, {Product(blocks)}, 0), blocks);
    return ThreefryBlock(SplitWords(key), SplitWords(counter + numbers));
  };
  if (width == 64 || sizes.empty()) {
    const WordPair x = encrypt(sizes);
    return {width == 64 ? JoinWords(x[0], x[1]) : x[0], Product(sizes)};
  }
  // The two words of a block are neighbours in the first dimension of even size, or of the largest.
  const auto* halved = std::ranges::find_if(sizes, [](int64_t size) { return size % 2 == 0; });
  if (halved == sizes.end()) halved = std::ranges::max_element(sizes);
  const int64_t d = halved - sizes.begin();
  Dimensions blocks(sizes.begin(), sizes.end());
  blocks[d] -= blocks[d] / 2;
  const WordPair x = encrypt(blocks);
  return {Interleave({x[0], x[1]}, d, sizes[d]), Product(blocks)};
}

RandomArray PhiloxBits(Value key, Value counter_low, Value counter_high, IntSpan sizes, int width) {
  const int64_t count = Product(sizes);
  const int64_t per_block = width == 64 ? 2 : 4;
  const int64_t blocks = count / per_block + (count % per_block != 0 ? 1 : 0);
  const Value low = counter_low + Iota(ElementType::kU64, {blocks}, 0);
  const WordPair first = SplitWords(low);
  const WordPair second = SplitWords(counter_high + Convert(low < counter_low, ElementType::kU64));
  Values x = PhiloxBlock(SplitWords(key), {first[0], first[1], second[0], second[1]});
  if (width == 64) x = {JoinWords(x[0], x[1]), JoinWords(x[2], x[3])};
  return {Reshape(Interleave(std::move(x), 0, count), sizes), blocks};
}

}  // namespace hlo
