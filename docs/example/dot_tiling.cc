#include "passes/expand/expander.h"
#include "tutorial.h"

using hlo::Value;

// A long contraction becomes a loop that adds up the products of tiles.
static Value TileDot(hlo::Instruction& dot) {
  constexpr int64_t kTile = 128;
  const hlo::IntList& left = dot.Get(hlo::attr::kLhsContractingDims);
  const hlo::IntList& right = dot.Get(hlo::attr::kRhsContractingDims);
  const Value a = dot.operand(0);
  const Value b = dot.operand(1);
  if (left.size() != 1 || a.size(left[0]) <= kTile) return {};
  if (a.size(left[0]) % kTile != 0) return hlo::Unsupported("its depth is no multiple of ", kTile);

  return For(a.size(left[0]) / kTile, ZerosLike(Value(&dot)), [&](Value i, Value sum) {
    const Value a_tile = DynamicSliceIn(a, left[0], i * kTile, kTile);
    const Value b_tile = DynamicSliceIn(b, right[0], i * kTile, kTile);
    return sum + ApplyLike(dot, {a_tile, b_tile}, dot.shape());
  });
}

hlo::PassResult RunDotTiling(hlo::Module& module, const hlo::PassContext& context) {
  return hlo::Lower(module, context, {hlo::Opcode::kDot}, TileDot);
}
