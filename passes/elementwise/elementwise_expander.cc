// Chooses a formula for each elementwise instruction, and the type to compute it in.

#include "passes/elementwise/elementwise_expander.h"

#include <algorithm>

#include "lib/support/spelling.h"
#include "passes/elementwise/floats.h"
#include "passes/elementwise/formulas.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// f32 or f64 for floats, and 32 or 64 bits for integers.
ElementType WorkingType(const Instruction& instruction) {
  int bits = std::max(32, BitWidth(instruction.element_type()));
  for (const Instruction* operand : instruction.operands()) {
    bits = std::max(bits, BitWidth(operand->element_type()));
  }
  const ElementType type = instruction.operand(0)->element_type();
  if (IsFloat(type)) return bits == 32 ? ElementType::kF32 : ElementType::kF64;
  return IsSigned(type) ? SignedType(bits) : UnsignedType(bits);
}

// What a formula is given: the first two operands, in the working type.
struct WidenedOperands {
  explicit WidenedOperands(const Instruction& source)
      : instruction(source),
        x(Convert(source.operand(0), WorkingType(source))),
        y(source.operand_count() > 1 ? Convert(source.operand(1), x.type()) : Value()),
        bits(BitWidth(source.element_type())),
        is_float(IsFloat(x.type())) {}

  const Instruction& instruction;
  Value x;
  Value y;
  int bits;  // Before widening.
  bool is_float;
};

struct ElementwiseRecipe {
  using In = const WidenedOperands&;

  template <Value (*kFormula)(const Value&)>
  static Value Of(In in) {
    return kFormula(in.x);
  }

  Opcode opcode;
  Value (*lower)(In);
  bool only_on_request = false;  // Most chips have it.
};

absl::Span<const ElementwiseRecipe> ElementwiseRecipes() {
  using enum Opcode;
  using Recipe = ElementwiseRecipe;
  using In = Recipe::In;
  constexpr bool kOnRequest = true;
  static const Recipe kRecipes[] = {
      {kAbs,
       [](In in) { return in.is_float ? formula::TimesSignOf(in.x, in.x) : Max(in.x, -in.x); },
       kOnRequest},
      {kAcos, Recipe::Of<formula::Acos>},
      {kAcosh, Recipe::Of<formula::Acosh>},
      {kAsin, Recipe::Of<formula::Asin>},
      {kAsinh, Recipe::Of<formula::Asinh>},
      {kAtan2, [](In in) { return formula::Atan2(in.x, in.y); }},
      {kAtanh, Recipe::Of<formula::Atanh>},
      {kCbrt, Recipe::Of<formula::Cbrt>},
      {kCeil, Recipe::Of<formula::RoundUp>},
      {kClamp,
       [](In in) {
         const Values operands = OperandsOf(in.instruction);
         return Min(Max(operands[1], operands[0]), operands[2]);
       }},
      {kClz, [](In in) { return formula::LeadingZeros(in.x, in.bits); }},
      {kCosh, Recipe::Of<formula::Cosh>},
      {kErf, Recipe::Of<formula::Erf>},
      {kExpm1, Recipe::Of<formula::Expm1>},
      {kImag, [](In in) { return Imag(in.instruction.operand(0)); }},
      {kIsFinite, [](In in) { return Abs(in.x) < kInfinity; }},
      {kLog1p, Recipe::Of<formula::Log1p>},
      {kMulhi,
       [](In in) {
         return in.is_float ? Unsupported("it has no meaning for floats")
                            : formula::HighProduct(in.x, in.y, in.bits);
       }},
      {kPopulationCount, [](In in) { return formula::PopulationCount(in.x, in.bits); }},
      {kPower,
       [](In in) {
         return in.is_float ? formula::FloatPower(in.x, in.y) : formula::IntegerPower(in.x, in.y);
       },
       kOnRequest},
      {kReal, [](In in) { return Real(in.instruction.operand(0)); }},
      {kReducePrecision,
       [](In in) {
         // Compiled code works on an f16's own bits, which shows in its subnormals.
         const Value x = in.instruction.operand(0);
         return formula::ReducePrecision(x.type() == ElementType::kF16 ? x : in.x,
                                         in.instruction.Get(attr::kExponentBits),
                                         in.instruction.Get(attr::kMantissaBits));
       }},
      {kRemainder,
       [](In in) {
         return in.is_float ? formula::FloatRemainder(in.x, in.y) : in.x - in.x / in.y * in.y;
       },
       kOnRequest},
      {kRoundNearestAfz, Recipe::Of<formula::RoundHalfAway>},
      {kRoundNearestEven, Recipe::Of<formula::RoundHalfEven>},
      {kRsqrt, [](In in) { return 1 / Sqrt(in.x); }},
      {kSign, [](In in) { return Select(in.x > 0, 1, Select(in.x < 0, -1, in.x)); }},
      {kSinh, Recipe::Of<formula::Sinh>},
      {kTan, [](In in) { return Sin(in.x) / Cos(in.x); }},
      {kTanh, Recipe::Of<formula::TanhByExp>, kOnRequest},
  };
  return kRecipes;
}

Value ExpandElementwise(const Instruction& instruction) {
  if (IsComplex(instruction.operand(0)->element_type())) return {};
  if (instruction.shape().is_unbounded()) return Unsupported("it has a size without a bound");
  const absl::Span<const ElementwiseRecipe> recipes = ElementwiseRecipes();
  const ElementwiseRecipe& recipe =
      *std::ranges::find(recipes, instruction.opcode(), &ElementwiseRecipe::opcode);
  return Convert(recipe.lower(WidenedOperands(instruction)), instruction.element_type());
}

absl::Status CheckElementwiseOptions(const ElementwiseExpanderOptions& options) {
  std::vector<std::string_view> known = {"all"};
  for (const Opcode opcode : ExpandableElementwiseOpcodes()) known.push_back(NameOf(opcode));
  for (const std::string& name : options.opcodes) {
    if (std::ranges::count(known, name) == 0) {
      return Error("elementwise-expander cannot lower '", name, "'", DidYouMean(name, known));
    }
  }
  return absl::OkStatus();
}

bool IsChosen(const ElementwiseRecipe& recipe, const std::vector<std::string>& names) {
  if (names.empty()) return !recipe.only_on_request;
  return std::ranges::any_of(
      names, [&](std::string_view name) { return name == "all" || name == NameOf(recipe.opcode); });
}

}  // namespace

std::vector<Opcode> ExpandableElementwiseOpcodes() {
  std::vector<Opcode> opcodes;
  for (const ElementwiseRecipe& recipe : ElementwiseRecipes()) opcodes.push_back(recipe.opcode);
  return opcodes;
}

PassResult RunElementwiseExpander(Module& module, const PassContext& context,
                                  const ElementwiseExpanderOptions& options) {
  // Other formulas use abs, so it has a walk of its own after theirs.
  std::vector<Opcode> walks[2];
  for (const ElementwiseRecipe& recipe : ElementwiseRecipes()) {
    if (!IsChosen(recipe, options.opcodes)) continue;
    walks[recipe.opcode == Opcode::kAbs ? 1 : 0].push_back(recipe.opcode);
  }
  bool changed = false;
  for (const std::vector<Opcode>& opcodes : walks) {
    if (opcodes.empty()) continue;
    HLO_ASSIGN_OR_RETURN(const bool lowered, Lower(module, context, opcodes, ExpandElementwise));
    changed |= lowered;
  }
  return changed;
}

PassInfo DescribeElementwiseExpander() {
  return DescribePass<ElementwiseExpanderOptions>(
      "elementwise-expander", "Lowers erf, atan2, clamp, popcnt and the like to basic arithmetic.",
      RunElementwiseExpander,
      {{"opcodes", &ElementwiseExpanderOptions::opcodes,
        "Which to lower, or all. By default, all but abs, power, remainder and tanh.",
        /*sample=*/"all"}},
      CheckElementwiseOptions);
}

}  // namespace hlo
