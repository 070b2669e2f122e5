// The rules that shrink what conditionals pass to their branches and get back. Each takes a group
// of conditionals that share their branches, and returns whether it changed anything.

#pragma once

#include "passes/control_flow/call_group.h"

namespace hlo {

// A result element that every branch takes from the same outer value, or sets to the same constant,
// is read from there.
bool ForwardCommonResults(Instruction& conditional, CallGroup& group);

// Of result elements that are equal in every branch, only the first is read.
bool MergeEqualResults(CallGroup& conditionals);

// Drops the result elements that nothing reads.
bool DropUnreadResults(CallGroup& conditionals);

// A result tuple of one element becomes that element.
bool UnwrapSingleResult(CallGroup& conditionals);

// Drops from each branch's operand the elements that are scalar constants, repeated or unread. A
// tuple of one element becomes that element.
bool ShrinkBranchOperands(CallGroup& conditionals);

}  // namespace hlo
