#include "lib/analysis/target.h"

#include "lib/types/float_format.h"

namespace hlo {

bool Target::HasOperation(const Instruction& instruction) const {
  if (!Has(instruction.opcode())) return false;
  return !instruction.Is(Opcode::kCustomCall) || !custom_calls ||
         custom_calls->contains(instruction.Get(attr::kCustomCallTarget));
}

bool Target::ComputesIn(ElementType type) const {
  return !IsArrayType(type) || (!narrow.contains(type) && (!types || types->contains(type)));
}

std::optional<ElementType> Target::Widened(ElementType type) const {
  std::optional<ElementType> best;
  const auto cost = [type](ElementType wide) {
    return std::pair(BitWidth(wide), ClassOf(wide) != ClassOf(type));
  };
  for (const ElementTypeInfo& info : kElementTypes) {
    const ElementType wide = info.type;
    const bool same_kind = (IsFloat(type) && IsFloat(wide)) || (IsInteger(type) && IsInteger(wide));
    if (same_kind && ComputesIn(wide) && ConversionIsLossless(type, wide) &&
        (!best || cost(wide) < cost(*best))) {
      best = wide;
    }
  }
  return best;
}

bool Target::Stores(ElementType type) const {
  return ComputesIn(type) || narrow.contains(type) || Widened(type);
}

std::optional<ElementType> Target::LackedType(const Instruction& instruction) const {
  if (!types && narrow.empty()) return std::nullopt;
  const bool only_stores = OnlyHandsOn(instruction.opcode());
  std::optional<ElementType> lacked;
  const auto look_at = [&](const Shape& leaf, const ShapeIndex& /*index*/) {
    const ElementType type = leaf.element_type();
    if (!lacked && !(only_stores ? Stores(type) : ComputesIn(type))) lacked = type;
  };
  instruction.shape().ForEachLeaf(look_at);
  // A wide tuple is not walked again for each of its elements.
  if (instruction.Is(Opcode::kGetTupleElement)) return lacked;
  for (const Instruction* operand : instruction.operands()) operand->shape().ForEachLeaf(look_at);
  return lacked;
}

bool OnlyHandsOn(Opcode opcode) {
  switch (opcode) {
    case Opcode::kAddDependency:
    case Opcode::kAsyncStart:
    case Opcode::kAsyncUpdate:
    case Opcode::kBitcast:
    case Opcode::kBitcastConvert:
    case Opcode::kCall:
    case Opcode::kConditional:
    case Opcode::kConstant:
    case Opcode::kConvert:
    case Opcode::kCopyStart:
    case Opcode::kCustomCall:
    case Opcode::kDomain:
    case Opcode::kDynamicSlice:  // These two are how a loop loads and stores.
    case Opcode::kDynamicUpdateSlice:
    case Opcode::kFusion:
    case Opcode::kGetTupleElement:
    case Opcode::kInfeed:
    case Opcode::kOptimizationBarrier:
    case Opcode::kOutfeed:
    case Opcode::kParameter:
    case Opcode::kRecv:
    case Opcode::kRngBitGenerator:
    case Opcode::kScaledDot:  // It is there to read narrow types.
    case Opcode::kScan:
    case Opcode::kSend:
    case Opcode::kStochasticConvert:
    case Opcode::kTuple:
    case Opcode::kWhile:
      return true;
    default:  // What a collective computes is in its reducer.
      return HasTrait(opcode, kEndsChain) || IsCollective(opcode);
  }
}

}  // namespace hlo
