#include <set>

#include "lib/build/build.h"
#include "lib/types/float_format.h"
#include "passes/elementwise/formulas.h"
#include "passes/precision/widener.h"
#include "passes/target/types.h"

namespace hlo {
namespace {

// Most integer operations give the right low bits in any wider type. These look at the top ones.
// Null if the plain way will do.
Value WidenedBitOperation(const Instruction& instruction, ElementType wide) {
  const ElementType type = instruction.operand(0)->element_type();
  const int bits = BitWidth(type);
  const int spare = BitWidth(wide) - bits;
  const Value x = Convert(instruction.operand(0), wide);
  const Value y = Convert(instruction.operands().back(), wide);
  const Value zero_extended = IsSigned(type) ? x & ((uint64_t{1} << bits) - 1) : x;
  const auto apply = [&](const Values& operands) {
    return Elementwise(instruction.opcode(), operands);
  };
  switch (instruction.opcode()) {
    case Opcode::kClz:
      return Convert(apply({zero_extended}) - spare, type);
    case Opcode::kPopulationCount:
      return Convert(apply({zero_extended}), type);
    case Opcode::kShiftRightLogical:
      return Convert(apply({zero_extended, y}), type);
    case Opcode::kShiftRightArithmetic:
      return Convert(apply({IsSigned(type) ? x : apply({x << spare, spare}), y}), type);
    case Opcode::kMulhi:
      return Convert((x * y) >> bits, type);
    case Opcode::kCompare:  // It may name its kind of integer.
      return IsSigned(type) == IsSigned(wide) ? Value()
                                              : Compare(instruction.Get(attr::kDirection), x, y);
    default:
      return {};
  }
}

// With an f16's own exponent or more, its subnormals round at fixed places. In a wider type they
// would be flushed, or keep more bits.
Value ReducedOnOwnBits(const Instruction& reduce) {
  const int64_t exponent_bits = reduce.Get(attr::kExponentBits);
  if (reduce.element_type() != ElementType::kF16 ||
      exponent_bits < FormatOf(ElementType::kF16).exponent_bits) {
    return {};
  }
  return formula::ReducePrecision(reduce.operand(0), exponent_bits,
                                  reduce.Get(attr::kMantissaBits));
}

// A collective hands on its values, but its reducer must be widened along with it. The bounds of an
// rng would be rounded another way.
bool NeedsNoWidening(const Instruction& instruction) {
  if (instruction.Is(Opcode::kAllReduce) || instruction.Is(Opcode::kReduceScatter)) return false;
  return OnlyHandsOn(instruction.opcode()) || instruction.Is(Opcode::kRng) ||
         instruction.is_opaque() || instruction.shape().holds_buffer();
}

std::set<ElementType> TypesToWiden(Editor& editor, const Target& target) {
  std::set<ElementType> types;
  const auto note = [&](const Shape& leaf, const ShapeIndex& /*index*/) {
    if (!target.ComputesIn(leaf.element_type())) types.insert(leaf.element_type());
  };
  editor.ForEach({.order = Walk::Order::kCreation, .fusions = true}, [&](Instruction& i) {
    if (NeedsNoWidening(i)) return;
    i.shape().ForEachLeaf(note);
    for (const Instruction* operand : i.operands()) operand->shape().ForEachLeaf(note);
  });
  std::erase_if(types, [&](ElementType type) { return !target.Widened(type); });
  return types;
}

}  // namespace

PassResult WidenTypes(Module& module, const PassContext& context, const Target& target) {
  Editor editor(module, context);
  if (!target.ComputesIn(ElementType::kF16)) {
    editor.ReplaceEach({.opcodes = {Opcode::kReducePrecision}, .fusions = true}, ReducedOnOwnBits);
  }
  for (const ElementType type : TypesToWiden(editor, target)) {
    const ElementType wide = *target.Widened(type);
    const auto is_integer_operation = [type](const Instruction& i) {
      return IsInteger(type) && IsElementwise(i.opcode()) && i.operand(0)->element_type() == type;
    };
    editor.ForEach({.fusions = true}, is_integer_operation,
                   [&](Instruction& i) { editor.Replace(i, WidenedBitOperation(i, wide)); });
    WidenType(editor, type, wide, NeedsNoWidening);
  }
  return editor.Finish();
}

}  // namespace hlo
