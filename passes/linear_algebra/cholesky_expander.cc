// Lowers cholesky to a loop over the columns.

#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// Left-looking, and reading only the lower triangle. A matrix that is not positive definite becomes
// NaN throughout.
Value LowerCholesky(Value a) {
  const Value factor = For(a.size(-1), ZerosLike(a), [&](Value j, Value l) {
    const Value v = Column(a, j) - MatMul(l, Adjoint(Row(l, j)));
    const Value square = Real(Row(v, j));
    const Value pivot = Convert(Sqrt(Select(square > 0, square, kNaN)), a.type());
    const Value i = RowIota(v);
    return SetColumn(l, j, Select(i > j, v / pivot, Select(i == j, pivot, 0)));
  });
  return Select(AnyPerMatrix(IsNan(factor)), kNaN, factor);
}

Value ExpandCholesky(const Instruction& cholesky) {
  const Value a = cholesky.operand(0);
  if (a.shape().element_count() == 0) return a;
  return cholesky.Get(attr::kLower) ? LowerCholesky(a) : Transposed(LowerCholesky(Transposed(a)));
}

PassResult RunCholeskyExpander(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kCholesky}, ExpandCholesky);
}

}  // namespace

PassInfo DescribeCholeskyExpander() {
  return DescribePass("cholesky_expander", "Lowers cholesky to a loop over the columns.",
                      RunCholeskyExpander);
}

}  // namespace hlo
