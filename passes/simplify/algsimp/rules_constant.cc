// Rules that compute with constants, and that put constants and iotas in their smallest form.

#include <optional>

#include "passes/simplify/algsimp/match.h"
#include "passes/simplify/algsimp/range.h"
#include "passes/simplify/algsimp/rule.h"
#include "passes/simplify/portable.h"

namespace hlo::algsimp {
namespace {

Term FoldSplats(Instruction& root, Sketch& s) {
  absl::InlinedVector<Literal, 3> values;
  for (Instruction* operand : root.operands()) {
    const Literal* splat = SplatOf(operand);
    if (splat == nullptr) return {};
    values.push_back(splat->ElementAt(0));
  }
  if (!HasPortableValue(root)) return {};
  const std::optional<Literal> value =
      s.Fold(root.opcode(), root.element_type(), values, root.attributes());
  return value ? s.Splat(*value, root.shape().dimensions()) : Term();
}

Term BroadcastSplatConstant(Instruction& root, Sketch& s) {
  if (root.shape().element_count() <= kMaxDenseSplat) return {};
  const Literal* literal = LiteralOf(&root);
  if (literal == nullptr || !literal->IsSplat()) return {};
  return s.Splat(*literal, root.shape().dimensions());
}

Term RecognizeIota(Instruction& root, Sketch& s) {
  if (root.shape().rank() != 1 || root.shape().dimension(0) < 2) return {};
  const Literal* literal = LiteralOf(&root);
  if (literal == nullptr) return {};
  for (int64_t i = 0; i < root.shape().dimension(0); ++i) {
    if (IntegerAt(*literal, i) != i) return {};
  }
  return s.Iota(root.element_type(), root.shape().dimensions(), 0);
}

Term FoldUnitIota(Instruction& root, Sketch& s) {
  if (root.shape().dimension(root.Get(attr::kIotaDimension)) != 1) return {};
  return s.SplatLike(&root, 0);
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

Term RearrangeIota(Instruction& root, Sketch& s) {
  const Instruction* iota = As(root.operand(0), kIota);
  if (iota == nullptr) return {};
  const int64_t dimension = CountingDimension(root, iota->Get(attr::kIotaDimension));
  if (dimension == kNoDimension) return {};
  return s.Iota(root.element_type(), root.shape().dimensions(), dimension);
}

Term ConvertIota(Instruction& root, Sketch& s) {
  const Instruction* iota = As(root.operand(0), kIota);
  if (iota == nullptr || !IsInteger(iota->element_type())) return {};
  const int64_t dimension = iota->Get(attr::kIotaDimension);
  if (iota->shape().dimension(dimension) - 1 > RangeOfType(iota->element_type()).high) return {};
  return s.Iota(root.element_type(), root.shape().dimensions(), dimension);
}

// clang-format off
constexpr Rule kConstantRules[] = {
    {"fold-splats", kExact, "f(c1, c2, ...) -> c, for elementwise f",
     OpcodeSet::Elementwise(), kAnyType, FoldSplats},
    {"splat-constant", kExact, "{c, c, ...} -> broadcast(c), above 16 elements",
     {kConstant}, kAnyType, BroadcastSplatConstant},
    {"iota-constant", kExact, "{0, 1, 2, ...} -> iota, for integers",
     {kConstant}, kIntegers, RecognizeIota},
    {"unit-iota", kExact, "iota -> 0, along a dimension of size 1",
     {kIota}, kReals, FoldUnitIota},
    {"rearrange-iota", kExact, "broadcast, reshape, transpose or slice of iota -> iota",
     {kBroadcast, kReshape, kTranspose, kSlice}, kReals, RearrangeIota},
    {"convert-iota", kExact, "convert(iota) -> iota",
     {kConvert}, kReals, ConvertIota},
};
// clang-format on

}  // namespace

RuleList ConstantRules() { return kConstantRules; }

}  // namespace hlo::algsimp
