// Lowers triangular-solve to substitution, by blocks of rows.

#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

struct TriangularSolveExpanderOptions {
  int64_t block_size = 128;
};

absl::Status CheckBlockSize(const TriangularSolveExpanderOptions& options) {
  return options.block_size >= 1 ? absl::OkStatus() : Error("block_size must be at least 1");
}

// Solves a x = b, `block` rows in each round. `a` is zero outside its triangle, and the rows of x
// that are not known yet are zero too, so one product gives what the known ones contribute.
Value Substitute(Value a, Value b, bool lower, int64_t block) {
  const int64_t n = a.size(-1);
  return For(n / block, ZerosLike(b), [&](Value round, Value x) {
    const Value offset = block == 1 ? round : round * block;
    const Value start = lower ? offset : n - block - offset;
    const Value rows = DynamicSliceIn(a, -2, start, block);
    const Value corner = DynamicSliceIn(rows, -1, start, block);
    const Value beside = SetColumn(rows, start, ZerosLike(corner));
    const Value rest = DynamicSliceIn(b, -2, start, block) - MatMul(beside, x);
    return SetRow(x, start, block == 1 ? rest / corner : Substitute(corner, rest, lower, 1));
  });
}

Value SolveFromLeft(Value a, Value b, bool lower, bool unit_diagonal, int64_t block_size) {
  const int64_t n = a.size(-1);
  const int64_t block = n <= block_size ? 1 : block_size;
  const PaddingDimension spare = {.high = (block - n % block) % block};
  a = PadIn(PadIn(a, 0, -1, spare), 0, -2, spare);
  const Value i = RowIota(a);
  const Value j = ColumnIota(a);
  // A select, since a product with 0 would let a NaN in the other triangle through.
  Value is_read = lower ? i >= j : i <= j;
  if (unit_diagonal) is_read = lower ? i > j : i < j;
  if (spare.high != 0) is_read = is_read & (i < n);
  a = Select(is_read, a, unit_diagonal || spare.high != 0 ? IdentityLike(a) : Value(0));
  return SliceIn(Substitute(a, PadIn(b, 0, -2, spare), lower, block), -2, {0, n});
}

// x a = b is the transpose of a' x' = b'.
Value ExpandTriangularSolve(const Instruction& solve, int64_t block_size) {
  const Value b = solve.operand(1);
  if (b.shape().element_count() == 0) return b;
  const TransposeKind kind = solve.Get(attr::kTransposeA);
  const bool left = solve.Get(attr::kLeftSide);
  const bool flips = (kind == TransposeKind::kTranspose || kind == TransposeKind::kAdjoint) == left;
  Value a = Convert(solve.operand(0), b.type());
  if (kind == TransposeKind::kAdjoint) a = Conj(a);
  const Value x =
      SolveFromLeft(flips ? Transposed(a) : a, left ? b : Transposed(b),
                    solve.Get(attr::kLower) != flips, solve.Get(attr::kUnitDiagonal), block_size);
  return left ? x : Transposed(x);
}

PassResult RunTriangularSolveExpander(Module& module, const PassContext& context,
                                      const TriangularSolveExpanderOptions& options) {
  return Lower(module, context, {Opcode::kTriangularSolve}, [&](Instruction& solve) {
    return ExpandTriangularSolve(solve, options.block_size);
  });
}

}  // namespace

PassInfo DescribeTriangularSolveExpander() {
  return DescribePass<TriangularSolveExpanderOptions>(
      "triangular_solve_expander", "Lowers triangular-solve to loops of substitution.",
      RunTriangularSolveExpander,
      {{"block_size", &TriangularSolveExpanderOptions::block_size,
        "Larger matrices are solved in blocks of so many rows.", /*sample=*/"2"}},
      CheckBlockSize);
}

}  // namespace hlo
