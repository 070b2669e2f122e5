#include "passes/simplify/algsimp/forms.h"

#include <cmath>
#include <optional>

#include "lib/eval/elementwise.h"
#include "lib/rewrite/builder.h"
#include "lib/types/float_format.h"
#include "lib/types/literal_text.h"
#include "passes/simplify/algsimp/patterns.h"
#include "passes/simplify/dimensions.h"
#include "passes/simplify/portable.h"

namespace hlo::algsimp {

Value Spread(Instruction* x, IntSpan sizes, IntSpan places) {
  for (Instruction* source : {As(x, kReshape) != nullptr ? x->operand(0) : x, x}) {
    const IntSpan inner = source->shape().dimensions();
    if (!DifferInUnitsOnly(inner, x->shape().dimensions())) continue;
    if (const auto placed = PlaceDimensions(inner, sizes, places)) {
      return Broadcast(source, sizes, *placed);
    }
  }
  return Broadcast(Reshape(x, NonUnitSizes(x->shape().dimensions())), sizes, places);
}

Value ScalarOf(Instruction* x) {
  if (x->shape().rank() == 0) return x;
  if (x->Is(kBroadcast) && x->operand(0)->shape().rank() == 0) return x->operand(0);
  return Constant(SplatOf(*x)->ElementAt(0));
}

Value FoldOnSplats(const Instruction& x) {
  absl::InlinedVector<Literal, 3> operands;
  for (const Instruction* operand : x.operands()) {
    const Literal* splat = SplatOf(*operand);
    if (splat == nullptr) return {};
    operands.push_back(splat->ElementAt(0));
  }
  const std::optional<eval::ElementwiseOp> op = eval::ElementwiseOp::For(x);
  if (!op || !HasPortableValue(x)) return {};
  eval::ElementwiseOp::Operands addresses = {};
  for (size_t i = 0; i < operands.size(); ++i) addresses[i] = operands[i].bytes().data();
  Literal result = Literal::Zeros(Shape::Scalar(x.element_type()));
  op->Apply(addresses, result.mutable_bytes().data(), 1);
  const bool is_sure = TextCanHold(result) && IsPortableResult(x.opcode(), operands, result);
  return is_sure ? Constant(std::move(result)) : Value();
}

Value Fold(const Value& operation) {
  if (!operation.ok()) return {};
  if (LiteralIn(operation) != nullptr) return operation;
  // The interpreter takes instructions, so one is made in a module of no other use.
  Module scratch("scratch");
  return FoldOnSplats(*Builder(*scratch.NewComputation("scratch")).Build(operation));
}

const Literal* LiteralIn(const Value& x) {
  if (x.instruction() != nullptr) return LiteralOf(*x.instruction());
  return x.node() != nullptr && x.node()->opcode == kConstant ? &x.node()->literal : nullptr;
}

bool IsNormal(ElementType type, double number) {
  const double magnitude = std::abs(number);
  return magnitude >= std::ldexp(1, 1 - FormatOf(type).bias) && magnitude <= LargestFinite(type);
}

}  // namespace hlo::algsimp
