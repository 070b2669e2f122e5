#include "lib/validate/latitude.h"

#include <cmath>

#include "absl/algorithm/container.h"
#include "lib/eval/custom_calls.h"
#include "lib/eval/random_bits.h"
#include "lib/ir/computation.h"
#include "lib/types/integer_range.h"
#include "lib/validate/stand_ins.h"
#include "lib/validate/values.h"

namespace hlo::validate {
namespace {

bool IsKnownCallOf(const Instruction& instruction, std::string_view target) {
  return instruction.Is(Opcode::kCustomCall) &&
         instruction.Get(attr::kCustomCallTarget) == target && IsKnownCustomCall(instruction);
}

template <typename Test>
bool HasNumber(absl::Span<const Literal> values, Test test) {
  return absl::c_any_of(LiveArrays(Literal::Tuple({values.begin(), values.end()})),
                        [&](const Literal& array) {
                          if (!IsInexact(array.shape().element_type())) return false;
                          for (int64_t i = 0; i < array.shape().element_count(); ++i) {
                            if (test(std::abs(array.GetComplex(i)))) return true;
                          }
                          return false;
                        });
}

bool HasNan(absl::Span<const Literal> values) {
  return HasNumber(values, [](double size) { return std::isnan(size); });
}

bool HasInfinity(absl::Span<const Literal> values) {
  return HasNumber(values, [](double size) { return std::isinf(size); });
}

bool IsTotalOrder(const Computation& comparator) {
  for (const Instruction* instruction : comparator.instructions()) {
    if (instruction->Is(Opcode::kCompare) &&
        instruction->Get(attr::kComparisonType) == ComparisonType::kTotalOrder) {
      return true;
    }
  }
  return false;
}

bool HasSaturatedInteger(const Literal& array) {
  const ElementType type = array.shape().element_type();
  for (int64_t i = 0; IsInteger(type) && i < array.shape().element_count(); ++i) {
    const int64_t x = array.GetInt(i);
    const IntegerRange range(type);
    if (static_cast<uint64_t>(x) == range.max() || (x < 0 && x == range.min())) return true;
  }
  return false;
}

bool AreGroupsOutOfRange(const Instruction& ragged_dot, const Literal& sizes) {
  const int64_t length =
      ragged_dot.operand(0)->shape().dimension(ragged_dot.Get(attr::kLhsRaggedDims)[0]);
  int64_t left = 0;
  for (int64_t i = 0; i < sizes.shape().element_count(); ++i) {
    if (i % sizes.shape().dimensions().back() == 0) left = length;
    if (sizes.GetInt(i) < 0 || sizes.GetInt(i) > left) return true;
    left -= sizes.GetInt(i);
  }
  return false;
}

}  // namespace

bool IsFloatArithmetic(const Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::kCopy:
    case Opcode::kSelect:
      return false;
    case Opcode::kCompare:
      return IsInexact(instruction.operand(0)->element_type());
    case Opcode::kBatchNormGrad:
    case Opcode::kBatchNormInference:
    case Opcode::kBatchNormTraining:
    case Opcode::kConvolution:
    case Opcode::kDot:
    case Opcode::kFft:
    case Opcode::kMap:
    case Opcode::kRaggedDot:
    case Opcode::kReduce:
    case Opcode::kReduceWindow:
    case Opcode::kScaledDot:
    case Opcode::kScatter:
    case Opcode::kSelectAndScatter:
      return instruction.shape().is_tuple() || IsInexact(instruction.element_type());
    default:
      return IsFactorization(instruction) ||
             (IsElementwise(instruction.opcode()) && IsInexact(instruction.element_type()));
  }
}

bool RoundsFreely(const Instruction& instruction) {
  if (!instruction.callees().empty() || NeedsStandIn(instruction)) return true;
  if (!IsFloatArithmetic(instruction) || instruction.Is(Opcode::kConvert)) return false;
  const ElementType type = instruction.operand(0)->element_type();
  return !IsElementwise(instruction.opcode()) || IsComplex(type) ||
         (type != instruction.element_type() && !instruction.Is(Opcode::kCompare)) ||
         TakesAttribute(instruction.opcode(), attr::kResultAccuracy.id) ||
         instruction.Is(Opcode::kPower) || instruction.Is(Opcode::kAtan2);
}

bool IsFactorization(const Instruction& instruction) {
  return instruction.Is(Opcode::kCholesky) || instruction.Is(Opcode::kTriangularSolve) ||
         IsEigh(instruction) || IsKnownCallOf(instruction, "Qr") ||
         IsKnownCallOf(instruction, "ProductOfElementaryHouseholderReflectors");
}

bool IsEigh(const Instruction& instruction) { return IsKnownCallOf(instruction, "Eigh"); }

bool IsUnspecified(const Instruction& instruction, absl::Span<const Literal> operands,
                   const Literal& value) {
  switch (instruction.opcode()) {
    case Opcode::kSelectAndScatter:
      return HasNan(operands.first(1));
    case Opcode::kSort:
      return !IsTotalOrder(*instruction.callee()) && HasNan(operands);
    case Opcode::kConvolution:  // XLA's evaluator saturates integer sums, and its compiler wraps.
      return HasSaturatedInteger(value);
    case Opcode::kRaggedDot:  // XLA multiplies the other groups by zeros.
      return HasNan(operands) || HasInfinity(operands) ||
             AreGroupsOutOfRange(instruction, operands[2]);
    case Opcode::kCholesky:  // A matrix that is not positive definite must become NaN.
      return HasInfinity(operands) || (HasNan(operands) && HasNan({value}));
    default:
      if (IsKnownCallOf(instruction, "TopK")) {
        return !instruction.callees().empty() && !IsTotalOrder(*instruction.callee()) &&
               HasNan(operands);
      }
      // A NaN in a triangle that is not read leaves the result as it is.
      return IsFactorization(instruction) &&
             (HasInfinity(operands) || HasInfinity({value}) || HasNan({value}));
  }
}

void TurnColumns(Literal& matrices, absl::FunctionRef<std::complex<double>(int64_t first)> factor) {
  const int64_t size = matrices.shape().dimensions().back();
  for (int64_t matrix = 0; matrix < matrices.shape().element_count(); matrix += size * size) {
    for (int64_t first = matrix; first < matrix + size; ++first) {
      const std::complex<double> turn = factor(first);
      for (int64_t i = first; i < matrix + size * size; i += size) {
        matrices.SetComplex(i, turn * matrices.GetComplex(i));
      }
    }
  }
}

// Makes a sum of each column's elements positive. Its weights are random, so that it is not zero.
Literal WithFixedPhases(Literal vectors) {
  const int64_t size = vectors.shape().dimensions().back();
  TurnColumns(vectors, [&](int64_t first) {
    RandomBits weights(0);
    std::complex<double> sum = 0;
    for (int64_t i = 0; i < size; ++i)
      sum += weights.Fraction() * vectors.GetComplex(first + i * size);
    return std::conj(sum) / std::abs(sum);
  });
  return vectors;
}

}  // namespace hlo::validate
