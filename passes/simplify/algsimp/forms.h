// Values that many rules give, besides those of lib/build.

#pragma once

#include <cstddef>
#include <utility>

#include "lib/build/build.h"

namespace hlo::algsimp {

// The opcode, attributes, callees, element type and sizes of `model`, on other operands.
inline Value Like(const Instruction& model, Values operands) {
  return ApplyLike(model, std::move(operands), model.shape().Plain());
}

inline Value WithOperand(const Instruction& model, size_t i, const Value& operand) {
  Values operands = OperandsOf(model);
  operands[i] = operand;
  return Like(model, std::move(operands));
}

// A broadcast in which only the dimensions of `x` that are not units are given their `places`.
Value Spread(Instruction* x, IntSpan sizes, IntSpan places);

// The one value of an `x` that IsUniform.
Value ScalarOf(Instruction* x);

// The scalar constant that one elementwise operation gives for splats. Null if there is none on
// which all backends agree and that text can hold.
Value FoldOnSplats(const Instruction& x);
// The same for an operation on scalar constants that is not built.
Value Fold(const Value& operation);

// Of a constant, built or not; else null.
const Literal* LiteralIn(const Value& x);
inline double NumberIn(const Value& constant) { return LiteralIn(constant)->GetDouble(0); }

// Whether `number` is finite in the float type `type`, and neither zero nor subnormal.
bool IsNormal(ElementType type, double number);

}  // namespace hlo::algsimp
