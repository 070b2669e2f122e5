// Products, and arrays seen as batches of matrices: the last two dimensions are rows and columns.
// A row, a column or one element of each matrix is again a batch of matrices, with sizes of 1 that
// stretch in arithmetic.

#pragma once

#include "lib/build/value.h"

namespace hlo {

// The dimension numbers of a dot.
struct DotDimensions {
  IntList lhs_batch = {};
  IntList lhs_contracting = {};
  IntList rhs_batch = {};
  IntList rhs_contracting = {};
};

// `attributes` may give the precision or the algorithm.
Value Dot(const Value& lhs, const Value& rhs, DotDimensions dimensions, ElementType result,
          Attributes attributes = {});

// At the highest precision.
Value MatMul(const Value& a, const Value& b);
Value Transposed(const Value& m);
Value Adjoint(const Value& m);

Value Row(const Value& m, const Value& i);
Value Column(const Value& m, const Value& j);
Value SetRow(const Value& m, const Value& i, const Value& row);
Value SetColumn(const Value& m, const Value& j, const Value& column);

// For each element of `m`, the number of its row or of its column, as an s32.
Value RowIota(const Value& m);
Value ColumnIota(const Value& m);
Value IdentityLike(const Value& m);

// The largest magnitude in each matrix, or 1 if all are 0. Dividing by it keeps squares in range.
Value ScaleOf(const Value& m);
// The sum of the squared magnitudes in each matrix.
Value SquaredNorm(const Value& m);
// Whether each matrix of preds has a true element.
Value AnyPerMatrix(const Value& m);

}  // namespace hlo
