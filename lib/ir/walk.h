// The orders in which XLA visits instructions and computations. They decide the printed text, and
// the names that passes give out. Each is a snapshot, made in linear time and without recursion.

#pragma once

#include <vector>

#include "lib/ir/module.h"

namespace hlo {

// From each instruction without users, in creation order: its control predecessors from last to
// first, then its operands, then itself.
std::vector<Instruction*> PostOrder(const Computation& computation);

// The order of XLA's visitors. From each dead instruction without a control successor, and from the
// root last: its operands, then its control predecessors, then itself.
std::vector<Instruction*> WalkOrder(const Computation& computation);

// The schedule if there is one, and else PostOrder. This is also the print order.
std::vector<Instruction*> ExecutionOrder(const Computation& computation);

// Module order, except that callees are moved ahead of their callers. Straight after parsing,
// nothing moves.
std::vector<Computation*> CalleesFirstOrder(const Module& module);

// Depth first from each computation that nothing calls, callees before their caller.
std::vector<Computation*> CallGraphOrder(const Module& module);

// The order of the text. It is CallGraphOrder, but that a callee that one instruction names twice
// counts at its last position.
std::vector<Computation*> PrintOrder(const Module& module);

// `start` and all that it calls, directly or not, callees before their caller.
std::vector<Computation*> ReachableComputations(Computation* start);

}  // namespace hlo
