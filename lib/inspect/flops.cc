#include "lib/inspect/flops.h"

#include <algorithm>
#include <cmath>

#include "lib/analysis/device_view.h"
#include "lib/inspect/library_flops.h"
#include "lib/memory/sizes.h"

namespace hlo {
namespace {

double ResultElements(const Instruction& instruction) {
  return ElementsOf(FirstArray(instruction.shape()));
}

double OperandElements(const Instruction& instruction, int64_t i) {
  return ElementsOf(FirstArray(instruction.operand(i)->shape()));
}

// Of operand 0; 1 if it has no such dimension.
double SizeAlong(const Instruction& instruction, int64_t dimension) {
  const Shape shape = instruction.operand(0)->shape();
  if (dimension < 0 || dimension >= shape.rank()) return 1;
  return static_cast<double>(std::max<int64_t>(shape.dimension(dimension), 0));
}

double WindowElements(const Window& window) {
  double product = 1;
  for (const WindowDimension& dimension : window) {
    product = std::min(product * static_cast<double>(dimension.size), kMaxAmount);
  }
  return product;
}

double DotFlops(const Instruction& dot) {
  double depth = 1;
  for (const int64_t d : dot.Get(attr::kLhsContractingDims)) {
    depth = std::min(depth * SizeAlong(dot, d), kMaxAmount);
  }
  return 2 * ResultElements(dot) * depth;
}

// Each element of the lhs meets one group of the rhs.
double RaggedDotFlops(const Instruction& dot) {
  const IntList& contracting = dot.Get(attr::kLhsContractingDims);
  const bool result_has_groups =
      std::count(contracting.begin(), contracting.end(), dot.Get(attr::kLhsRaggedDims)[0]) != 0;
  return DotFlops(dot) / (result_has_groups ? std::max<int64_t>(dot.shape().dimension(0), 1) : 1);
}

// Products with padding count; those with the holes of a dilated input do not.
double ConvolutionFlops(const Instruction& convolution) {
  const int64_t features =
      convolution.shape().dimension(convolution.Get(attr::kDimLabels).output_feature);
  if (features <= 0) return 0;
  double taps = OperandElements(convolution, 1) / static_cast<double>(features);
  for (const WindowDimension& dimension : convolution.Get(attr::kWindow)) {
    taps /= static_cast<double>(dimension.base_dilation);
  }
  return std::round(2 * ResultElements(convolution) * taps);
}

double FftFlops(const Instruction& fft) {
  double stages = 0;
  for (const int64_t length : fft.Get(attr::kFftLength)) {
    stages += std::log2(std::max<int64_t>(length, 1));
  }
  return std::round(5 * std::min(ResultElements(fft), OperandElements(fft, 0)) * stages);
}

double MatrixOrder(const Instruction& instruction) {
  return SizeAlong(instruction, instruction.operand(0)->shape().rank() - 1);
}

double ScanLength(const Instruction& scan) {
  const int64_t dimension = scan.Get(attr::kDimensions)[0];
  if (scan.operand_count() > scan.Get(attr::kNumCarries)) return SizeAlong(scan, dimension);
  return static_cast<double>(std::max<int64_t>(FirstArray(scan.shape()).dimension(dimension), 0));
}

double AllOperandElements(const Instruction& instruction) {
  double sum = 0;
  for (const Instruction* operand : instruction.operands()) sum += ElementsOf(operand->shape());
  return sum;
}

}  // namespace

Shape FirstArray(Shape shape) {
  while (!shape.elements().empty()) shape = shape.element(0);
  return shape;
}

std::optional<double> OwnFlops(const Instruction& instruction) {
  if (instruction.is_opaque()) return std::nullopt;
  switch (instruction.opcode()) {
    case Opcode::kCopy:
      return 0;
    case Opcode::kDot:
    case Opcode::kScaledDot:
      return DotFlops(instruction);
    case Opcode::kRaggedDot:
      return RaggedDotFlops(instruction);
    case Opcode::kConvolution:
      return ConvolutionFlops(instruction);
    case Opcode::kFft:
      return FftFlops(instruction);
    case Opcode::kCholesky:
      return std::round(ResultElements(instruction) * MatrixOrder(instruction) / 3);
    case Opcode::kTriangularSolve:
      return ResultElements(instruction) * MatrixOrder(instruction);
    case Opcode::kBatchNormInference:  // Centre, normalise, scale and shift.
      return 4 * ResultElements(instruction);
    case Opcode::kBatchNormTraining:  // Those, a sum, and a sum of squares.
      return 7 * ResultElements(instruction);
    case Opcode::kBatchNormGrad:  // Centre, a sum, a sum of products, and five to combine them.
      return 9 * ResultElements(instruction);
    case Opcode::kCustomCall:
      return IsMarkerCall(instruction) ? 0 : LibraryFlops(instruction);
    case Opcode::kRng:
    case Opcode::kRngBitGenerator:
    case Opcode::kTopK:
      return std::nullopt;
    default:
      return IsElementwise(instruction.opcode()) ? ResultElements(instruction) : 0;
  }
}

double CalleeApplications(const Instruction& caller, size_t slot) {
  if (caller.is_opaque()) return 1;
  switch (caller.opcode()) {
    case Opcode::kMap:
      return ResultElements(caller);
    case Opcode::kReduce:
      return std::max(OperandElements(caller, 0) - ResultElements(caller), 0.0);
    case Opcode::kReduceWindow:
      return ResultElements(caller) * (WindowElements(caller.Get(attr::kWindow)) - 1);
    case Opcode::kSelectAndScatter:
      return OperandElements(caller, 1) *
             (slot == 0 ? WindowElements(caller.Get(attr::kWindow)) - 1 : 1);
    case Opcode::kScatter:
      return OperandElements(caller, caller.operand_count() - 1);
    case Opcode::kSort:
      return ResultElements(caller) *
             std::ceil(
                 std::log2(std::max(SizeAlong(caller, caller.Get(attr::kDimensions)[0]), 1.0)));
    case Opcode::kScan:
      return ScanLength(caller);
    case Opcode::kAllReduce:
    case Opcode::kAllReduceStart:
    case Opcode::kReduceScatter:
      return AllOperandElements(caller);
    default:
      return 1;
  }
}

}  // namespace hlo
