// The grammar of shardings and replica groups.

#pragma once

#include "lib/types/devices.h"
#include "lib/types/sharding.h"
#include "parser/scanner.h"

namespace hlo {

// From `{` to `}`, normalised as XLA does.
Interned<Sharding> ReadSharding(Scanner& in);

ReplicaGroups ReadReplicaGroups(Scanner& in);

}  // namespace hlo
