// The normal form of the subgroup dimensions (`last_tile_dims`) of a tiled sharding.

#pragma once

#include <optional>

#include "lib/types/sharding.h"

namespace hlo {

// Brings the subgroups into XLA's order, merges those of one kind, drops those of size 1, and sorts
// the devices that replicate each other. If nothing is tiled, the result may be a simple sharding.
//
// `tiled` has a tile count for each subgroup. Nothing is returned if an
// iota would have to be spelled out to more than kMaxListedDevices.
std::optional<Sharding> NormalizeSubgroups(Sharding tiled);

}  // namespace hlo
