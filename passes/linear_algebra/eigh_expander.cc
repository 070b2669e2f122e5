// Lowers the custom call Eigh to two-sided Jacobi rotations.
//
// With an even order n, index p is paired with p + n/2, and all pairs rotate at once. The indices
// then change seats as in a round-robin tournament: after n - 1 rounds each has met each other one,
// and all are back where they began.

#include <algorithm>

#include "lib/eval/custom_calls.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

Value FirstHalf(Value m, int64_t d) { return SliceIn(m, d, {0, m.size(d) / 2}); }
Value SecondHalf(Value m, int64_t d) { return SliceIn(m, d, {m.size(d) / 2, m.size(d)}); }
Value OnDiagonal(Value m) { return RowIota(m) == ColumnIota(m); }
// As a row.
Value DiagonalOf(Value m) { return SumIn(Select(OnDiagonal(m), m, 0), -2); }

// The rotations that clear the element between the two of each pair.
class JacobiRotations {
 public:
  explicit JacobiRotations(Value a) {
    const Value diagonal = Real(DiagonalOf(a));
    const Value between = DiagonalOf(SecondHalf(FirstHalf(a, -2), -1));
    const Value size = Abs(between);
    const Value tau = (SecondHalf(diagonal, -1) - FirstHalf(diagonal, -1)) / (2 * size);
    const Value root = Sqrt(1 + tau * tau);
    const Value tangent = Select(size == 0, 0, 1 / (tau + Select(tau < 0, -root, root)));
    const Value phase = Select(size == 0, 0, between / Convert(size, a.type()));
    cosine_ = Convert(1 / Sqrt(1 + tangent * tangent), a.type());
    sine_ = Convert(tangent, a.type()) * cosine_ * phase;
  }

  Value OnColumns(Value m) const {
    const Value p = FirstHalf(m, -1);
    const Value q = SecondHalf(m, -1);
    return Concatenate({p * cosine_ - q * Conj(sine_), p * sine_ + q * cosine_}, -1);
  }

 private:
  Value cosine_;
  Value sine_;
};

// The first index keeps its seat, and the others move round it.
Value ChangeSeats(Value m, int64_t d) {
  const int64_t half = m.size(d) / 2;
  if (half == 1) return m;
  Values pieces;
  for (const SliceRange seats : {SliceRange{0, 1},
                                 {half, half + 1},
                                 {1, half - 1},
                                 {half + 1, 2 * half},
                                 {half - 1, half}}) {
    if (seats.start < seats.limit) pieces.push_back(SliceIn(m, d, seats));
  }
  return Concatenate(pieces, d);
}

// From a matrix and the product of the rotations so far, to the same after one sweep.
Value JacobiSweep(Value matrix, Value vectors) {
  const int64_t n = matrix.size(-1);
  return For(n - 1, Tuple({matrix, vectors}), [&](Value /*round*/, Value state) {
    const JacobiRotations rotations(state[0]);
    const Value rotated = rotations.OnColumns(Adjoint(rotations.OnColumns(state[0])));
    const Value a = Select(Abs(RowIota(rotated) - ColumnIota(rotated)) == n / 2, 0, rotated);
    return Tuple(
        {ChangeSeats(ChangeSeats(a, -1), -2), ChangeSeats(rotations.OnColumns(state[1]), -1)});
  });
}

// Gives the vectors, and the values as a row. An odd order gets a row and a column of zeros, which
// no rotation touches.
Value Diagonalize(Value hermitian, const EighConfig& config) {
  const int64_t n = hermitian.size(-1);
  const PaddingDimension spare = {.high = n % 2};
  const Value scale = ScaleOf(hermitian);
  const Value a =
      PadIn(PadIn(hermitian / Convert(scale, hermitian.type()), 0, -1, spare), 0, -2, spare);
  const Value enough = config.tolerance * Sqrt(SquaredNorm(a));
  const Value last = While(
      Tuple({a, IdentityLike(a), Scalar(IndexTypeFor(config.sweeps), 0)}),
      [&](Value state) {
        const Value off_diagonal = Sqrt(SquaredNorm(Select(OnDiagonal(a), 0, state[0])));
        return (state[2] < std::max<int64_t>(config.sweeps, 0)) &
               Any(off_diagonal > enough, Sequence(0, a.rank()));
      },
      [](Value state) {
        return Tuple(Joined(Unpack(JacobiSweep(state[0], state[1])), {state[2] + 1}));
      });
  const Value vectors = SliceIn(SliceIn(last[1], -2, {0, n}), -1, {0, n});
  const Value values = SliceIn(Real(DiagonalOf(last[0])), -1, {0, n}) * scale;
  const Value is_lost = IsNan(enough);
  return Tuple({Select(is_lost, kNaN, vectors), Select(is_lost, kNaN, values)});
}

Value ExpandEigh(const Instruction& call) {
  if (call.Get(attr::kCustomCallTarget) != "Eigh") return {};
  if (!IsKnownCustomCall(call)) return Unsupported("its shapes are not those that Eigh has");
  const absl::StatusOr<EighConfig> config = ReadEighConfig(call);
  if (!config.ok()) return Failed(config.status());
  const Value a = call.operand(0);
  if (a.shape().element_count() == 0) return Tuple({a, Splat(call.shape().element(1), 0)});

  const Value is_given =
      config->lower != 0 ? RowIota(a) > ColumnIota(a) : RowIota(a) < ColumnIota(a);
  const Value hermitian =
      Select(OnDiagonal(a), Convert(Real(a), a.type()), Select(is_given, a, Adjoint(a)));
  const Value found = Diagonalize(hermitian, *config);
  if (config->sorts == 0) return Tuple({found[0], Squeeze(found[1], -2)});
  const Value sorted = Sort(Tuple({found[0], BroadcastTo(found[1], a.sizes())}), -1,
                            [](Value x, Value y) { return x[1] < y[1]; });
  return Tuple({sorted[0], Squeeze(SliceIn(sorted[1], -2, {0, 1}), -2)});
}

PassResult RunEighExpander(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kCustomCall}, ExpandEigh);
}

}  // namespace

PassInfo DescribeEighExpander() {
  return DescribePass("eigh_expander", "Lowers the custom call Eigh to Jacobi rotations.",
                      RunEighExpander)
      .Keeping(Keeps::kOrdinaryValue);
}

}  // namespace hlo
