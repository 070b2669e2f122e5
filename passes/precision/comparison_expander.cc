// Lowers a comparison of floats in total order to one of integers:
//
//   -NaN < -inf < -0 < +0 < +inf < +NaN

#include "lib/build/materialize.h"
#include "lib/types/float_format.h"
#include "lib/types/integer_range.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

bool ComparesInTotalOrder(const Instruction& compare) {
  return compare.Get(attr::kComparisonType) == ComparisonType::kTotalOrder &&
         IsFloat(compare.operand(0)->element_type());
}

Instruction* CompareAsIntegers(Instruction& compare, Rewriter& b) {
  ElementType type =
      WiderType(compare.operand(0)->element_type(), compare.operand(1)->element_type());
  if (BitWidth(type) != StoredBits(type)) type = ElementType::kF32;  // The sign is not the top bit.
  const auto by_key = [&](absl::FunctionRef<Value(Value)> key) {
    const Value lhs = b.Build(key(Convert(compare.operand(0), type)));
    const Value rhs = key(Convert(compare.operand(1), type));
    return b.Build(Conform(Compare(compare.Get(attr::kDirection), lhs, rhs), compare.shape()));
  };
  if (!FormatOf(type).has_sign)
    return by_key([](Value x) { return BitcastConvert(x, ElementType::kU8); });

  // These steps are built at once, and in this order, for the sake of XLA's names.
  const ElementType integer = SignedType(BitWidth(type));
  const IntSpan sizes = compare.shape().dimensions();
  const Value zero = b.Build(Splat(integer, sizes, 0));
  const Value least = b.Build(Splat(integer, sizes, IntegerRange(integer).min()));
  const Value most = b.Build(Splat(integer, sizes, IntegerRange(integer).max()));
  const bool has_one_zero = FormatOf(type).specials == FloatFormat::Specials::kNegativeZeroIsNan;
  return by_key([&](Value x) {
    const Value bits = b.Build(BitcastConvert(x, integer));
    const Value flipped =
        b.Build(has_one_zero ? Select(bits == least, least, least - bits) : most ^ bits);
    return Select(bits < zero, flipped, bits);
  });
}

PassResult RunComparisonExpander(Module& module, const PassContext& context) {
  return Expander{
      .matches = ComparesInTotalOrder, .expand = CompareAsIntegers, .opcodes = {Opcode::kCompare}}
      .Run(module, context);
}

}  // namespace

PassInfo DescribeComparisonExpander() {
  return DescribePass("comparison-expander",
                      "Lowers float comparisons in total order to integer ones.",
                      RunComparisonExpander)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
