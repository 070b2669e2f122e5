// Rules that compute with constants, and that put constants and iotas in their smallest form.

#include "passes/simplify/algsimp/range.h"
#include "passes/simplify/algsimp/rule.h"

namespace hlo::algsimp {
namespace {

Value FoldSplats(Instruction& root) {
  for (const Instruction* x : root.operands()) {
    if (!(x->Is(kBroadcast) ? x->operand(0) : x)->Is(kConstant)) return {};
  }
  const Value c = FoldOnSplats(root);
  return c.is_null() ? c : SplatLike(&root, c);
}

Value BroadcastSplatConstant(Instruction& root) {
  const Literal* c = root.shape().element_count() > kMaxDenseSplat ? SplatValueOf(root) : nullptr;
  return c != nullptr ? SplatLike(&root, Constant(c->ElementAt(0))) : Value();
}

Value IotaLike(const Instruction& model, int64_t dimension) {
  return Iota(model.element_type(), model.shape().dimensions(), dimension);
}

Value RecognizeIota(Instruction& root) {
  if (root.shape().rank() != 1 || root.shape().dimension(0) < 2) return {};
  if (LiteralOf(root) == nullptr) return {};
  for (int64_t i = 0; i < root.shape().dimension(0); ++i) {
    if (IntegerAt(root.literal(), i) != i) return {};
  }
  return IotaLike(root, 0);
}

Value FoldUnitIota(Instruction& root) {
  return root.shape().dimension(root.Get(attr::kIotaDimension)) == 1 ? ZerosLike(&root) : Value();
}

// The dimension of `root` that counts as dimension `d` of its operand does.
int64_t CountingDimension(const Instruction& root, int64_t d) {
  switch (root.opcode()) {
    case kBroadcast:
      return root.Get(attr::kDimensions)[d];
    case kTranspose:
      return PositionOf(root.Get(attr::kDimensions), d);
    case kReshape:
      return TrackThroughReshape(root.operand(0)->shape().dimensions(),
                                 root.shape().dimensions())[d];
    default: {
      const SliceRange& range = root.Get(attr::kSlice)[d];
      return range.start == 0 && range.stride == 1 ? d : kNoDimension;
    }
  }
}

Value RearrangeIota(Instruction& root) {
  const Instruction* iota = As(root.operand(0), kIota);
  if (iota == nullptr) return {};
  const int64_t d = CountingDimension(root, iota->Get(attr::kIotaDimension));
  return d != kNoDimension ? IotaLike(root, d) : Value();
}

Value ConvertIota(Instruction& root) {
  const Instruction* iota = As(root.operand(0), kIota);
  if (iota == nullptr || !IsInteger(iota->element_type())) return {};
  const int64_t d = iota->Get(attr::kIotaDimension);
  const bool wraps = iota->shape().dimension(d) - 1 > RangeOfType(iota->element_type()).high;
  return wraps ? Value() : IotaLike(root, d);
}

// clang-format off
constexpr Rule kConstantRules[] = {
    {"fold-splats", kExact, "f(c1, c2, ...) -> c, for elementwise f",
     OpcodeSet::Elementwise(), kOnlySpreadOperands, kAnyType, FoldSplats},
    {"splat-constant", kExact, "{c, c, ...} -> broadcast(c), above 16 elements",
     {kConstant}, kAnyOperands, kAnyType, BroadcastSplatConstant},
    {"iota-constant", kExact, "{0, 1, 2, ...} -> iota, for integers",
     {kConstant}, kAnyOperands, kIntegers, RecognizeIota},
    {"unit-iota", kExact, "iota -> 0, along a dimension of size 1",
     {kIota}, kAnyOperands, kReals, FoldUnitIota},
    {"rearrange-iota", kExact, "broadcast, reshape, transpose or slice of iota -> iota",
     {kBroadcast, kReshape, kTranspose, kSlice}, {kIota}, kReals, RearrangeIota},
    {"convert-iota", kExact, "convert(iota) -> iota",
     {kConvert}, {kIota}, kReals, ConvertIota},
};
// clang-format on

}  // namespace

RuleList ConstantRules() { return kConstantRules; }

}  // namespace hlo::algsimp
