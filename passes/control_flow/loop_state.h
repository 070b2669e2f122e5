// The rules that shrink the state of while loops. Each takes a group of loops that share their body
// and condition, and for which HasElementwiseState holds; each returns whether it changed anything.

#pragma once

#include <cstdint>
#include <vector>

#include "passes/control_flow/call_group.h"

namespace hlo {

inline Computation& BodyOf(const CallGroup& loops) { return loops.callee(0); }
inline Computation& ConditionOf(const CallGroup& loops) { return loops.callee(1); }
inline int64_t StateSize(const CallGroup& loops) {
  return BodyOf(loops).parameter(0)->shape().tuple_size();
}

// Whether the state is a tuple that the body and the condition read by element, and that the body
// writes by element.
bool HasElementwiseState(const CallGroup& loops);

// Marks each element that the body returns in another position than its own.
std::vector<bool> FindMovedElements(const Computation& body);

// Code after the loop reads an element that never changes from the initial value instead.
bool ForwardUnchangedElements(Instruction& loop, CallGroup& loops);

// The body and the condition get their own copy of an element that is constant throughout: of
// scalars and of what the body rewrites anyway, or of all.
bool SinkScalarConstants(CallGroup& loops);
bool SinkAllConstants(CallGroup& loops);

// Of elements that are equal in every iteration, only the first is read.
bool MergeEqualElements(CallGroup& loops);

// A nested tuple that is written and read by element becomes elements of the state. One level.
bool FlattenNestedElements(CallGroup& loops);

// Drops the elements on which no result, side effect or iteration count depends.
bool DropDeadElements(CallGroup& loops);

}  // namespace hlo
