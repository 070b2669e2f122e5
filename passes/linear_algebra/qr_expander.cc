// Lowers the custom calls Qr and ProductOfElementaryHouseholderReflectors, which are LAPACK's geqrf
// and orgqr, to loops of Householder reflections.

#include <algorithm>

#include "lib/eval/custom_calls.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// (I - tau v v^H) m.
Value Reflect(Value m, Value v, Value tau) { return m - (tau * v) * MatMul(Adjoint(v), m); }

// The reflector that column j holds below the diagonal, with the 1 that is implied on it.
Value ReflectorIn(Value column, Value j) {
  const Value i = RowIota(column);
  return Select(i > j, column, Convert(i == j, column.type()));
}

// Round j reflects column j onto its diagonal element beta, and stores the reflector below that.
Value FactorQr(Value matrix) {
  const ElementType type = matrix.type();
  const int64_t count = std::min(matrix.size(-2), matrix.size(-1));
  const Value no_taus = ZerosLike(SliceIn(Row(matrix, 0), -1, {0, count}));
  const Value packed = For(count, Tuple({matrix, no_taus}), [&](Value j, Value state) {
    const Value a = state[0];
    const Value x = Column(a, j);
    const Value i = RowIota(x);
    const Value alpha = Row(x, j);
    const Value tail = Select(i >= j, x, 0);
    const Value scale = ScaleOf(tail);
    const Value norm = scale * Sqrt(SquaredNorm(tail / Convert(scale, type)));
    Value reflects = AnyPerMatrix((i > j) & (x != 0));
    if (IsComplex(type)) reflects = reflects | (Imag(alpha) != 0);
    const Value beta = Select(reflects, Convert(Select(Real(alpha) < 0, norm, -norm), type), alpha);
    const Value tau = Select(reflects, (beta - alpha) / beta, 0);
    const Value column =
        Select(i < j, x, Select(i == j, beta, Select(reflects, x / (alpha - beta), 0)));
    const Value rest = Select(ColumnIota(a) > j, Reflect(a, ReflectorIn(column, j), Conj(tau)), a);
    return Tuple({SetColumn(rest, j, column), SetColumn(state[1], j, tau)});
  });
  return Tuple({packed[0], Squeeze(packed[1], -2)});
}

Value MultiplyReflectors(Value packed, Value taus) {
  const int64_t count = taus.size(-1);
  return For(count, IdentityLike(packed), [&](Value round, Value q) {
    const Value j = count - 1 - round;
    return Reflect(q, ReflectorIn(Column(packed, j), j), Column(ExpandDim(taus, -2), j));
  });
}

Value ExpandHouseholderCall(const Instruction& call) {
  const std::string_view target = call.Get(attr::kCustomCallTarget);
  if (target != "Qr" && target != "ProductOfElementaryHouseholderReflectors") return {};
  if (!IsKnownCustomCall(call))
    return Unsupported("its shapes are not those that ", target, " has");
  const Value a = call.operand(0);
  if (target != "Qr") return MultiplyReflectors(a, call.operand(1));
  return a.shape().element_count() == 0 ? Tuple({a, Splat(call.shape().element(1), 0)})
                                        : FactorQr(a);
}

PassResult RunQrExpander(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kCustomCall}, ExpandHouseholderCall);
}

}  // namespace

PassInfo DescribeQrExpander() {
  return DescribePass("qr_expander", "Lowers the custom calls of QR to Householder reflections.",
                      RunQrExpander)
      .Keeping(Keeps::kOrdinaryValue);
}

}  // namespace hlo
