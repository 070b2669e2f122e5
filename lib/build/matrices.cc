#include "lib/build/matrices.h"

#include "lib/build/arrays.h"
#include "lib/build/elementwise.h"
#include "lib/build/reductions.h"

namespace hlo {
namespace {

Value ReduceEachMatrix(const Value& m, Opcode opcode) {
  return ExpandDim(ExpandDim(Reduce(m, 0, {m.rank() - 2, m.rank() - 1}, opcode), -1), -1);
}

}  // namespace

Value Dot(const Value& lhs, const Value& rhs, DotDimensions dimensions, ElementType result,
          Attributes attributes) {
  attributes = attributes.With(attr::kLhsBatchDims, std::move(dimensions.lhs_batch))
                   .With(attr::kLhsContractingDims, std::move(dimensions.lhs_contracting))
                   .With(attr::kRhsBatchDims, std::move(dimensions.rhs_batch))
                   .With(attr::kRhsContractingDims, std::move(dimensions.rhs_contracting));
  Value product = Apply(Opcode::kDot, {lhs, rhs}, attributes);
  if (!product.ok() || product.type() == result) return product;
  return Apply(Opcode::kDot, {lhs, rhs}, attributes, product.shape().WithElementType(result));
}

Value MatMul(const Value& a, const Value& b) {
  const IntList batch = ToList(Sequence(0, a.rank() - 2));
  return Dot(
      a, b, {batch, {a.rank() - 1}, batch, {a.rank() - 2}}, a.type(),
      Attributes().With(attr::kOperandPrecision, {Precision::kHighest, Precision::kHighest}));
}

Value Transposed(const Value& m) {
  if (m.size(-1) != 1 && m.size(-2) != 1) return MoveDim(m, -1, -2);
  Dimensions sizes = SizesWith(m, -1, m.size(-2));
  if (m.rank() >= 2) sizes[m.rank() - 2] = m.size(-1);
  return Reshape(m, sizes);
}

Value Adjoint(const Value& m) { return Conj(Transposed(m)); }

Value Row(const Value& m, const Value& i) { return DynamicSliceIn(m, -2, i); }
Value Column(const Value& m, const Value& j) { return DynamicSliceIn(m, -1, j); }

Value SetRow(const Value& m, const Value& i, const Value& row) {
  return DynamicUpdateSliceIn(m, row, -2, i);
}

Value SetColumn(const Value& m, const Value& j, const Value& column) {
  return DynamicUpdateSliceIn(m, column, -1, j);
}

Value RowIota(const Value& m) { return m.ok() ? Iota(ElementType::kS32, m.sizes(), -2) : m; }
Value ColumnIota(const Value& m) { return m.ok() ? Iota(ElementType::kS32, m.sizes(), -1) : m; }
Value IdentityLike(const Value& m) { return Convert(RowIota(m) == ColumnIota(m), m.type()); }

Value ScaleOf(const Value& m) {
  const Value largest = ReduceEachMatrix(Abs(m), Opcode::kMaximum);
  return Select(largest == 0, 1, largest);
}

Value SquaredNorm(const Value& m) { return ReduceEachMatrix(Real(m * Conj(m)), Opcode::kAdd); }

Value AnyPerMatrix(const Value& m) { return ReduceEachMatrix(m, Opcode::kOr); }

}  // namespace hlo
