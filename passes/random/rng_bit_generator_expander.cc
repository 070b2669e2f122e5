// Lowers rng-bit-generator to integer arithmetic that gives the same bits as XLA's.

#include "passes/expand/expander.h"
#include "passes/pass_info.h"
#include "passes/random/ciphers.h"

namespace hlo {
namespace {

enum class Cipher : uint8_t { kPhilox, kThreefry };

SpellingList Spellings(Cipher /*cipher*/) {
  static constexpr std::string_view kSpellings[] = {"philox", "three_fry"};
  return kSpellings;
}

struct RngBitGeneratorExpanderOptions {
  Cipher default_algorithm = Cipher::kPhilox;
};

// The state is read as u64s: the key, the counter and, for Philox, the counter's high half. Without
// a third word the key serves for that, and is not written back.
Value ExpandBitGenerator(const Instruction& generator, Cipher fallback) {
  const Value state = generator.operand(0);
  const Shape output =
      generator.shape().is_tuple() ? generator.shape().element(1) : generator.shape();
  const int64_t pieces = IsInteger(state.type()) ? 64 / BitWidth(state.type()) : 0;
  const int64_t length = pieces != 0 ? state.shape().element_count() / pieces : 0;
  if (length < 2 || length * pieces != state.shape().element_count()) {
    return Unsupported("its state is not two or more words of 64 bits");
  }
  const ElementType type = output.element_type();
  if (!IsInteger(type) && !IsFloat(type)) return Unsupported("it gives bits of the type ", type);

  const Value grouped = pieces == 1 ? Reshape(state, {length}) : Reshape(state, {length, pieces});
  const Value words = BitcastConvert(grouped, ElementType::kU64);
  const auto word = [&](int64_t i) { return Reshape(SliceIn(words, 0, {i, i + 1}), {}); };
  const RngAlgorithm algorithm = generator.Get(attr::kRngAlgorithm);
  const bool is_philox = algorithm == RngAlgorithm::kDefault ? fallback == Cipher::kPhilox
                                                             : algorithm == RngAlgorithm::kPhilox;
  const Value key = word(0);
  const Value low = word(1);
  const Value high = length > 2 ? word(2) : key;
  const int width = StoredBits(type);
  const RandomArray random = is_philox ? PhiloxBits(key, low, high, output.dimensions(), width)
                                       : ThreefryBits(key, low, output.dimensions(), width);
  const Value bits = BitcastConvert(Convert(random.bits, UnsignedType(width)), type);
  if (!generator.shape().is_tuple()) return bits;

  const Value next = low + random.blocks;
  Values updated = {key, next};
  if (is_philox && length > 2) updated.push_back(high + Convert(next < low, ElementType::kU64));
  for (Value& x : updated) x = Reshape(x, {1});
  if (std::ssize(updated) < length)
    updated.push_back(SliceIn(words, 0, {std::ssize(updated), length}));
  return Tuple(
      {Reshape(BitcastConvert(Concatenate(updated, 0), state.type()), state.sizes()), bits});
}

PassResult RunRngBitGeneratorExpander(Module& module, const PassContext& context,
                                      const RngBitGeneratorExpanderOptions& options) {
  return Lower(module, context, {Opcode::kRngBitGenerator}, [&](Instruction& generator) {
    return ExpandBitGenerator(generator, options.default_algorithm);
  });
}

}  // namespace

PassInfo DescribeRngBitGeneratorExpander() {
  return DescribePass<RngBitGeneratorExpanderOptions>(
             "rng-bit-generator-expander",
             "Lowers rng-bit-generator to Philox or Threefry arithmetic.",
             RunRngBitGeneratorExpander,
             {{"default_algorithm", &RngBitGeneratorExpanderOptions::default_algorithm,
               "What rng_default stands for. XLA's CPU compiler takes philox."}})
      .Keeping([](const PassContext& /*context*/, const RngBitGeneratorExpanderOptions& options) {
        return options.default_algorithm == Cipher::kPhilox ? Keeps::kValue : Keeps::kValidity;
      });
}

}  // namespace hlo
