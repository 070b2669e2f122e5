// The shape rules, by the file that holds them. rules.def says which opcode has which.

#pragma once

#include "lib/infer/inference.h"

namespace hlo::shape_rule {

// elementwise.cc
ShapeOr Unary(Inference& op);
ShapeOr Binary(Inference& op);
ShapeOr Complex(Inference& op);
ShapeOr Compare(Inference& op);
ShapeOr Select(Inference& op);
ShapeOr Clamp(Inference& op);
ShapeOr Convert(Inference& op);
ShapeOr BitcastConvert(Inference& op);
ShapeOr StochasticConvert(Inference& op);
ShapeOr ReducePrecision(Inference& op);

// values.cc
ShapeOr AsWritten(Inference& op);
ShapeOr AsOperand(Inference& op);
ShapeOr Token(Inference& op);
ShapeOr DeviceId(Inference& op);
ShapeOr Iota(Inference& op);
ShapeOr Tuple(Inference& op);
ShapeOr GetTupleElement(Inference& op);
ShapeOr AddDependency(Inference& op);
ShapeOr Rng(Inference& op);
ShapeOr RngBitGenerator(Inference& op);
ShapeOr RngState(Inference& op);

// data_movement.cc
ShapeOr Broadcast(Inference& op);
ShapeOr Reshape(Inference& op);
ShapeOr DynamicReshape(Inference& op);
ShapeOr Transpose(Inference& op);
ShapeOr Reverse(Inference& op);
ShapeOr Concatenate(Inference& op);
ShapeOr Pad(Inference& op);
ShapeOr GetDimensionSize(Inference& op);
ShapeOr SetDimensionSize(Inference& op);

// slicing.cc
ShapeOr Slice(Inference& op);
ShapeOr DynamicSlice(Inference& op);
ShapeOr DynamicUpdateSlice(Inference& op);
ShapeOr Gather(Inference& op);
ShapeOr Scatter(Inference& op);

// reductions.cc
ShapeOr Reduce(Inference& op);
ShapeOr ReduceWindow(Inference& op);
ShapeOr SelectAndScatter(Inference& op);
ShapeOr Map(Inference& op);
ShapeOr Sort(Inference& op);
ShapeOr TopK(Inference& op);
// `reducer` combines values like `initial` with elements of `inputs`.
absl::Status CheckReducer(Inference& op, const Computation* reducer, InstructionSpan initial,
                          InstructionSpan inputs);

// scan.cc
ShapeOr Scan(Inference& op);

// dot.cc
ShapeOr Dot(Inference& op);
ShapeOr ScaledDot(Inference& op);
ShapeOr RaggedDot(Inference& op);
// The written element type, or else the wider of those of `lhs` and `rhs`.
absl::StatusOr<ElementType> ProductType(Inference& op, Shape lhs, Shape rhs);

// convolution.cc
ShapeOr Convolution(Inference& op);
// How often `window` fits into `size` elements.
absl::StatusOr<int64_t> WindowCount(Inference& op, const WindowDimension& window, int64_t size);

// numerical.cc
ShapeOr Fft(Inference& op);
ShapeOr Cholesky(Inference& op);
ShapeOr TriangularSolve(Inference& op);
ShapeOr BatchNorm(Inference& op);

// calls.cc
ShapeOr Call(Inference& op);
ShapeOr Fusion(Inference& op);
ShapeOr While(Inference& op);
ShapeOr Conditional(Inference& op);
ShapeOr CustomCall(Inference& op);
ShapeOr AsyncStart(Inference& op);
ShapeOr AsyncUpdate(Inference& op);
ShapeOr AsyncDone(Inference& op);

// transfers.cc
ShapeOr Infeed(Inference& op);
ShapeOr Outfeed(Inference& op);
ShapeOr Send(Inference& op);
ShapeOr Recv(Inference& op);
ShapeOr RecvDone(Inference& op);
ShapeOr CopyStart(Inference& op);
ShapeOr CopyDone(Inference& op);
ShapeOr ResultOfStart(Inference& op);
// `(input, output, ...)`, followed by whatever context the written shape has.
ShapeOr StartShape(Inference& op, Shape input, Shape output);

// collectives.cc
ShapeOr AllReduce(Inference& op);
ShapeOr AllGather(Inference& op);
ShapeOr AllGatherStart(Inference& op);
ShapeOr ReduceScatter(Inference& op);
ShapeOr AllToAll(Inference& op);
ShapeOr RaggedAllToAll(Inference& op);
ShapeOr CollectiveBroadcast(Inference& op);
ShapeOr CollectivePermute(Inference& op);
ShapeOr CollectivePermuteStart(Inference& op);

}  // namespace hlo::shape_rule
