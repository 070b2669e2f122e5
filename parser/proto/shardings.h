// Shardings and replica groups, which share device iotas and meshes.

#pragma once

#include "lib/types/sharding.h"
#include "parser/proto/annotations.h"
#include "parser/proto/instruction.pb.h"

namespace hlo::proto {

// Normalised as in text.
Interned<Sharding> FromProto(const pb::OpSharding& proto, const Payloads& payloads);
void ToProto(const Sharding& sharding, pb::OpSharding& proto);

// From whichever field of the instruction has them.
ReplicaGroups ReplicaGroupsOf(const pb::HloInstructionProto& proto);
void SetReplicaGroups(const ReplicaGroups& groups, pb::HloInstructionProto& proto);

}  // namespace hlo::proto
