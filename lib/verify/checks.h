// The verifier's rules, beyond the shape rules of lib/infer. A check of an instruction may count on
// that instruction's shape rule having held, but not on those of its operands and users.

#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "lib/ir/module.h"
#include "lib/verify/faults.h"

namespace hlo {

// structure.cc. All other checks count on there being no fault here.

// An entry, and in each computation a root and parameters without gaps.
void CheckSignatures(const Module& module, Faults& faults);
// Edges, cycles, schedules and names. Counts on CheckSignatures.
void CheckGraphs(const Module& module, Faults& faults);

// header.cc

void CheckHeader(const Module& module, Faults& faults);

// callers.cc

void CheckFusion(const Instruction& fusion, Faults& faults);
void CheckComposite(const Instruction& call, Faults& faults);
void CheckCalleeThreads(const Instruction& caller, Faults& faults);
void CheckWrappedComputation(const Instruction& start, Faults& faults);
void CheckOperandAliases(const Instruction& caller, Faults& faults);
void CheckContextAliases(const Instruction& update, Faults& faults);

// async_chains.cc

using InstructionSet = absl::flat_hash_set<const Instruction*>;
using OpcodeFlags = std::array<bool, kOpcodeCount>;
// `present` has the module's opcodes, and `faulty` the instructions whose shape rules have failed.
void CheckAsyncChains(const Module& module, const OpcodeFlags& present,
                      const InstructionSet& faulty, Faults& faults);

// transfers.cc

// For a copy-start, a send, a recv, or the done of one.
void CheckTransferNeighbours(const Instruction& member, Faults& faults);

// The first host transfer on each channel.
using HostChannels = absl::flat_hash_map<int64_t, const Instruction*>;
// For a send or a recv.
void CheckChannel(const Instruction& transfer, HostChannels& host_channels, Faults& faults);

// collectives.cc

// For all-gather, all-reduce, all-to-all and reduce-scatter, in all their forms.
void CheckReplicaGroups(const Instruction& collective, Faults& faults);
void CheckSourceTargetPairs(const Instruction& permute, Faults& faults);

// annotations.cc

// Pairs that are known to fit. A sharding may list many devices, and is on many instructions.
using FittingShardings = absl::flat_hash_set<std::pair<Interned<Sharding>, Shape>>;
void CheckSharding(const Instruction& instruction, FittingShardings& fitting, Faults& faults);
// For a while or a conditional.
void CheckCalleeShardings(const Instruction& caller, Faults& faults);
void CheckOrigin(const Instruction& instruction, Faults& faults);

// buffers.cc

// Pin, Unpin and CreateBuffer.
bool MakesOrEndsBuffer(const Instruction& custom_call);
// Needed only if the computation has one of those, or a value that holds a buffer.
void CheckBuffers(const Computation& computation, Faults& faults);

}  // namespace hlo
