// The table from opcodes to kernels.

#include "lib/eval/kernels.h"

#include <utility>

#include "lib/eval/evaluator.h"
#include "lib/eval/interpreter.h"

namespace hlo::eval {
namespace {

Result RefuseTransfer(const Invocation& /*call*/) {
  return NoValue("it needs the host or another device");
}

}  // namespace

absl::Status Invocation::Afford(Cost cost) const {
  cost.bytes += static_cast<double>(ByteSize(shape));
  return interpreter.budget().Spend(cost);
}

Literal Invocation::Bundle(std::vector<Literal> values) const {
  return shape.is_tuple() ? Literal::Tuple(std::move(values)) : std::move(values[0]);
}

Kernel KernelFor(const Instruction& instruction) {
  constexpr Kernel::Kind kStructural = Kernel::Kind::kStructural;
  switch (instruction.opcode()) {
    case Opcode::kBatchNormGrad:
      return {EvaluateBatchNormGrad};
    case Opcode::kBatchNormInference:
      return {EvaluateBatchNormInference};
    case Opcode::kBatchNormTraining:
      return {EvaluateBatchNormTraining};
    case Opcode::kBitcast:
      return {EvaluateBitcast};
    case Opcode::kBitcastConvert:
      return {EvaluateBitcastConvert};
    case Opcode::kBroadcast:
      return {EvaluateBroadcast};
    case Opcode::kCholesky:
      return {EvaluateCholesky};
    case Opcode::kConcatenate:
      return {EvaluateConcatenate};
    case Opcode::kConvolution:
      return {EvaluateConvolution};
    case Opcode::kDot:
      return {EvaluateDot};
    case Opcode::kDynamicSlice:
      return {EvaluateDynamicSlice};
    case Opcode::kDynamicUpdateSlice:
      return {EvaluateDynamicUpdateSlice};
    case Opcode::kFft:
      return {EvaluateFft};
    case Opcode::kGather:
      return {EvaluateGather};
    case Opcode::kIota:
      return {EvaluateIota};
    case Opcode::kMap:
      return {EvaluateMap};
    case Opcode::kPad:
      return {EvaluatePad};
    case Opcode::kRaggedAllToAll:
      return {EvaluateRaggedAllToAll};
    case Opcode::kRaggedDot:
      return {EvaluateRaggedDot};
    case Opcode::kReduce:
      return {EvaluateReduce};
    case Opcode::kReduceWindow:
      return {EvaluateReduceWindow};
    case Opcode::kReverse:
      return {EvaluateReverse};
    case Opcode::kRng:
      return {EvaluateRng};
    case Opcode::kRngBitGenerator:
      return {EvaluateRngBitGenerator};
    case Opcode::kRngGetAndUpdateState:
      return {EvaluateRngGetAndUpdateState};
    case Opcode::kScaledDot:
      return {EvaluateScaledDot};
    case Opcode::kScatter:
      return {EvaluateScatter};
    case Opcode::kSelectAndScatter:
      return {EvaluateSelectAndScatter};
    case Opcode::kSlice:
      return {EvaluateSlice};
    case Opcode::kSort:
      return {EvaluateSort};
    case Opcode::kTopK:
      return {EvaluateTopK};
    case Opcode::kTranspose:
      return {EvaluateTranspose};
    case Opcode::kTriangularSolve:
      return {EvaluateTriangularSolve};
    case Opcode::kReshape:
    case Opcode::kDynamicReshape:
      return {EvaluateReshape};
    case Opcode::kAsyncStart:
      return {EvaluateAsyncStart, kStructural};
    case Opcode::kAsyncUpdate:
      return {EvaluateAsyncUpdate, kStructural};
    case Opcode::kAsyncDone:
      return {EvaluateAsyncDone, kStructural};
    case Opcode::kConditional:
      return {EvaluateConditional, kStructural};
    case Opcode::kConstant:
      return {EvaluateConstant, kStructural};
    case Opcode::kCopyStart:
      return {EvaluateCopyStart, kStructural};
    case Opcode::kGetDimensionSize:
      return {EvaluateGetDimensionSize, kStructural};
    case Opcode::kGetTupleElement:
      return {EvaluateGetTupleElement, kStructural};
    case Opcode::kScan:
      return {EvaluateScan, kStructural};
    case Opcode::kSetDimensionSize:
      return {EvaluateSetDimensionSize, kStructural};
    case Opcode::kTuple:
      return {EvaluateTuple, kStructural};
    case Opcode::kWhile:
      return {EvaluateWhile, kStructural};
    case Opcode::kCall:
    case Opcode::kFusion:
      return {EvaluateCall, kStructural};
    case Opcode::kAfterAll:
    case Opcode::kPartitionId:
    case Opcode::kReplicaId:
      return {EvaluateZero, kStructural};
    case Opcode::kAddDependency:
    case Opcode::kAllReduceDone:
    case Opcode::kCopy:
    case Opcode::kDomain:
    case Opcode::kOptimizationBarrier:
      return {EvaluateIdentity, kStructural};
    case Opcode::kAllGatherDone:
    case Opcode::kCollectivePermuteDone:
    case Opcode::kCopyDone:
      return {EvaluateDone, kStructural};
    case Opcode::kAllGather:
    case Opcode::kAllGatherStart:
    case Opcode::kAllReduce:
    case Opcode::kAllReduceStart:
    case Opcode::kAllToAll:
    case Opcode::kCollectiveBroadcast:
    case Opcode::kCollectivePermute:
    case Opcode::kCollectivePermuteStart:
    case Opcode::kReduceScatter:
      return {EvaluateCollective, kStructural};
    case Opcode::kCustomCall:
      return CustomCallKernel(instruction);
    case Opcode::kInfeed:
    case Opcode::kOutfeed:
    case Opcode::kRecv:
    case Opcode::kRecvDone:
    case Opcode::kSend:
    case Opcode::kSendDone:
      return {RefuseTransfer, kStructural};
    default:
      return {IsElementwise(instruction.opcode()) ? EvaluateElementwise : nullptr};
  }
}

}  // namespace hlo::eval
