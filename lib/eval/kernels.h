// The function that evaluates each opcode, and what it is given.

#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "lib/eval/budget.h"
#include "lib/ir/module.h"
#include "lib/support/status.h"
#include "lib/types/literal.h"

namespace hlo::eval {

class Interpreter;

using Values = absl::Span<const Literal>;

// A kernel's value may differ from the shape asked for in layouts and in float types: the
// interpreter converts it. The interpreter also gives errors their location.
using Result = absl::StatusOr<Literal>;

// How far a call, a branch or a loop has come. Its kernel does not run a callee, which would
// recurse as deep as calls nest: it asks for one, and is invoked again with the callee's value.
struct Progress {
  // What the kernel returns in the place of a value. `given` must outlive the callee's run.
  Result AskFor(const Computation& computation, Values given) {
    callee = &computation;
    arguments = given;
    return Literal();
  }
  void Deliver(Literal value) {
    callee = nullptr;
    returned = std::move(value);
    ++runs;
  }

  const Computation* callee = nullptr;
  Values arguments;
  int64_t runs = 0;
  Literal returned;            // By the last run.
  std::vector<Literal> state;  // What a loop keeps from one run to the next.
};

// One execution of an instruction. Sizes must be read from `operands` and `shape`, since with
// dynamic dimensions they are smaller than those of the instruction.
struct Invocation {
  const Instruction& instruction;
  Values operands;
  Shape shape;
  Interpreter& interpreter;
  Progress& progress;

  const Literal& operand(int64_t i) const { return operands[i]; }
  template <typename T>
  decltype(auto) Get(AttributeKey<T> key) const {
    return instruction.Get(key);
  }
  int64_t dimension() const { return Get(attr::kDimensions)[0]; }
  // The result's array, or the first of its arrays.
  Shape first_array() const { return shape.is_tuple() ? shape.element(0) : shape; }

  // Pays for work and scratch memory beyond those of making the result, before they are used.
  absl::Status Afford(Cost cost) const;
  // The same instruction on other operands, for a value of another shape.
  Invocation With(Values other_operands, Shape other_shape) const {
    return {instruction, other_operands, other_shape, interpreter, progress};
  }
  // A tuple of `values` if the result is one, and else the only value.
  Literal Bundle(std::vector<Literal> values) const;
};

// Why an instruction has no value on one device. A stand-in may then give it one.
template <typename... Pieces>
absl::Status NoValue(const Pieces&... reason) {
  return absl::UnimplementedError(StrCat(reason...));
}

struct Kernel {
  enum class Kind : uint8_t {
    // Makes new arrays, which are paid for already. Sees only the live part of a dynamic operand,
    // and is not called if the result has no elements.
    kArray,
    // Passes values on as they are, and pays for any that it makes.
    kStructural,
  };

  Result (*evaluate)(const Invocation& call);
  Kind kind = Kind::kArray;
};

Kernel KernelFor(const Instruction& instruction);

// custom_calls.cc
Kernel CustomCallKernel(const Instruction& call);

// elementwise.cc
Result EvaluateElementwise(const Invocation& call);

// data_movement.cc
Result EvaluateBroadcast(const Invocation& call);
Result EvaluateConcatenate(const Invocation& call);
Result EvaluateDynamicSlice(const Invocation& call);
Result EvaluateDynamicUpdateSlice(const Invocation& call);
Result EvaluateIota(const Invocation& call);
Result EvaluatePad(const Invocation& call);
Result EvaluateReshape(const Invocation& call);
Result EvaluateReverse(const Invocation& call);
Result EvaluateSlice(const Invocation& call);
Result EvaluateTranspose(const Invocation& call);

// bitcast.cc
Result EvaluateBitcast(const Invocation& call);
Result EvaluateBitcastConvert(const Invocation& call);

// gather_scatter.cc
Result EvaluateGather(const Invocation& call);
Result EvaluateScatter(const Invocation& call);

// reduce.cc
Result EvaluateMap(const Invocation& call);
Result EvaluateReduce(const Invocation& call);

// reduce_window.cc
Result EvaluateReduceWindow(const Invocation& call);
Result EvaluateSelectAndScatter(const Invocation& call);

// sort.cc
Result EvaluateSort(const Invocation& call);
Result EvaluateTopK(const Invocation& call);
Result EvaluateTopKCall(const Invocation& call);

// dot.cc
Result EvaluateDot(const Invocation& call);
Result EvaluateRaggedDot(const Invocation& call);
Result EvaluateScaledDot(const Invocation& call);

// convolution.cc
Result EvaluateConvolution(const Invocation& call);

// linear_algebra.cc
Result EvaluateCholesky(const Invocation& call);
Result EvaluateTriangularSolve(const Invocation& call);

// householder.cc
Result EvaluateQr(const Invocation& call);
Result EvaluateReflectorProduct(const Invocation& call);

// eigh.cc
Result EvaluateEigh(const Invocation& call);

// fft.cc
Result EvaluateFft(const Invocation& call);

// batch_norm.cc
Result EvaluateBatchNormGrad(const Invocation& call);
Result EvaluateBatchNormInference(const Invocation& call);
Result EvaluateBatchNormTraining(const Invocation& call);

// async.cc
Result EvaluateAsyncStart(const Invocation& call);
Result EvaluateAsyncUpdate(const Invocation& call);
Result EvaluateAsyncDone(const Invocation& call);

// control_flow.cc
Result EvaluateCall(const Invocation& call);
Result EvaluateConditional(const Invocation& call);
Result EvaluateScan(const Invocation& call);
Result EvaluateWhile(const Invocation& call);

// tuples.cc
Result EvaluateConstant(const Invocation& call);
Result EvaluateCopyStart(const Invocation& call);
Result EvaluateDone(const Invocation& call);
Result EvaluateGetTupleElement(const Invocation& call);
Result EvaluateIdentity(const Invocation& call);
Result EvaluateTuple(const Invocation& call);
Result EvaluateZero(const Invocation& call);
// The value of a start: its two leading members, and zeros for any context after them.
Result StartTuple(const Invocation& call, Literal first, Literal second);

// collectives.cc
Result EvaluateCollective(const Invocation& call);
Result EvaluateRaggedAllToAll(const Invocation& call);

// rng.cc
Result EvaluateRng(const Invocation& call);
Result EvaluateRngGetAndUpdateState(const Invocation& call);

// bit_generator.cc
Result EvaluateRngBitGenerator(const Invocation& call);

// dynamic_dimensions.cc
Result EvaluateGetDimensionSize(const Invocation& call);
Result EvaluateSetDimensionSize(const Invocation& call);
absl::Status RequireFullSizes(Values arrays);
// Runs an array kernel on the live parts of the operands, and pads its value to the bounds.
Result EvaluateOnLiveElements(Kernel kernel, const Invocation& call);

}  // namespace hlo::eval
