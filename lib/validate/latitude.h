// How far HLO leaves the result of an operation open. Two right programs may differ that far.

#pragma once

#include <complex>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "lib/ir/instruction.h"

namespace hlo::validate {

// Whether the instruction computes or compares floats, and does not just move them.
bool IsFloatArithmetic(const Instruction& instruction);

// Whether its last bits are open, as those of a sum or of a sine are, or whether it may hide an
// operation of which they are.
bool RoundsFreely(const Instruction& instruction);

// `cholesky`, `triangular-solve`, or a call of `Qr`, `Eigh` or the product of reflectors.
bool IsFactorization(const Instruction& instruction);
bool IsEigh(const Instruction& instruction);

// Whether it has no one right result on these operands. NaNs have no place in an order that is not
// total, and each algorithm for a factorization spreads infinities in its own way.
bool IsUnspecified(const Instruction& instruction, absl::Span<const Literal> operands,
                   const Literal& value);

// Multiplies each column of a batch of square matrices by a factor, which is asked for by the
// position of the column's first element.
void TurnColumns(Literal& matrices, absl::FunctionRef<std::complex<double>(int64_t first)> factor);

// Eigenvectors, with the signs or phases that they have whichever they had before.
Literal WithFixedPhases(Literal vectors);

}  // namespace hlo::validate
