// Recognises the tuple elements that are constant for every member of a group, and copies them into
// a callee.

#pragma once

#include <cstdint>

#include "passes/control_flow/call_group.h"

namespace hlo {

// Whether `a` and `b` are the same known constant, broadcast of one, or iota. They may be in
// different computations.
bool IsSameConstantValue(const Instruction& a, const Instruction& b);
inline bool IsConstantValue(const Instruction& value) { return IsSameConstantValue(value, value); }

// Element `index` of operand `operand`, if that is the same constant value for all the members.
// Otherwise null.
const Instruction* FindCommonConstant(const CallGroup& group, int64_t operand, int64_t index);

// Whether the constant value is small enough for each of its users to have a copy.
bool MayCopyForEachUser(const Instruction& constant);

// Whether the users of `read` may use a copy of the constant value `constant` instead.
bool MayRedirectToConstant(const Instruction& read, const Instruction& constant);
// Makes them do so. `read` stays.
void RedirectToConstant(Instruction& read, const Instruction& constant, CallGroup& group);

}  // namespace hlo
