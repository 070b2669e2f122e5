// Changes which elements a tuple-shaped value has, together with the instructions that read them.
// A *read* is a get-tuple-element.

#pragma once

#include <cstdint>
#include <vector>

#include "passes/control_flow/call_group.h"

namespace hlo {

// Where an element of a rearranged tuple was before.
struct ElementSource {
  static constexpr int64_t kWhole = -1;

  int64_t element = 0;
  int64_t part = kWhole;  // The position within that element, if it is a tuple and is dissolved.
};

// The elements of a tuple after an edit, in their old order.
using Arrangement = std::vector<ElementSource>;

// Keeps the elements that are marked.
Arrangement KeepElements(const std::vector<bool>& kept);

inline int64_t IndexRead(const Instruction& read) { return read.Get(attr::kIndex); }

// Whether `instruction` is a get-tuple-element that may be renumbered.
bool IsPlainRead(const Instruction* instruction);
// Whether `value` is a tuple and only plain reads see it.
bool IsReadByElement(const Instruction* value);
// Whether `instruction` is a `tuple` whose operands may be changed.
bool IsPlainTuple(const Instruction* instruction);

// A copy of the plain reads of `value`, for a loop that edits them.
std::vector<Instruction*> ReadsOf(const Instruction& value);
// Marks the elements that `value`, which is read by element, has reads of.
void MarkElementsRead(const Instruction& value, std::vector<bool>& read);

// Makes each read of element i read `first[i]`, which has the same value. Returns whether any read
// changed, or with WouldRetargetReads, whether any would.
bool RetargetReads(const Instruction& value, const std::vector<int64_t>& first);
bool WouldRetargetReads(const Instruction& value, const std::vector<int64_t>& first);

// For a `tuple`, or a value that is read by element: changes its shape, sharding and origin, its
// operands if it is a `tuple`, and its reads. An element that goes must have no read, and the reads
// of a dissolved one must themselves be read by element, and have no control edges.
void Rearrange(Instruction& value, const Arrangement& arrangement, CallGroup& group);

// Gives `user` a rearranged copy of an operand, and `callee` one of its root.
void RearrangeOperand(Instruction& user, int64_t operand, const Arrangement& arrangement,
                      CallGroup& group);
void RearrangeRoot(Computation& callee, const Arrangement& arrangement, CallGroup& group);

// Makes a tuple of one element, which is read by element, be that element.
void UnwrapSingleElement(Instruction& value, CallGroup& group);

}  // namespace hlo
