#include "lib/types/subgroups.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace hlo {
namespace {

constexpr Sharding::Kind kSubgroupOrder[] = {Sharding::Kind::kMaximal, Sharding::Kind::kManual,
                                             Sharding::Kind::kUnreduced,
                                             Sharding::Kind::kReplicated};

size_t DataRank(const Sharding& tiled) { return tiled.tiles.size() - tiled.subgroups.size(); }

// Whether the data is not cut up, and all subgroups are of `kind`.
bool IsWholly(const Sharding& tiled, Sharding::Kind kind) {
  const size_t rank = DataRank(tiled);
  return !tiled.subgroups.empty() &&
         std::count(tiled.tiles.begin(), tiled.tiles.begin() + rank, 1) == rank &&
         std::count(tiled.subgroups.begin(), tiled.subgroups.end(), kind) == tiled.subgroups.size();
}

Sharding AsSimpleSharding(Sharding tiled) {
  return {.kind = tiled.subgroups.front(),
          .shard_group = tiled.shard_group,
          .metadata = std::move(tiled.metadata)};
}

// Leaves one dimension for each kind, in order. False if the devices are too many.
bool MergeSubgroups(Sharding& tiled) {
  const size_t rank = DataRank(tiled);
  const std::vector<int64_t> old_tiles = tiled.tiles;
  const std::vector<Sharding::Kind> old_kinds = std::exchange(tiled.subgroups, {});
  tiled.tiles.resize(rank);
  std::vector<int64_t> permutation(rank);
  std::iota(permutation.begin(), permutation.end(), 0);
  for (const Sharding::Kind kind : kSubgroupOrder) {
    int64_t size = 1;
    for (size_t d = rank; d < old_tiles.size(); ++d) {
      if (old_kinds[d - rank] != kind) continue;
      permutation.push_back(static_cast<int64_t>(d));
      size *= old_tiles[d];
    }
    if (size == 1) continue;
    tiled.tiles.push_back(size);
    tiled.subgroups.push_back(kind);
  }
  std::optional<DeviceList> devices = tiled.devices.Transposed(old_tiles, permutation);
  if (!devices) return false;
  tiled.devices = *std::move(devices);
  return true;
}

}  // namespace

std::optional<Sharding> NormalizeSubgroups(Sharding tiled) {
  using Kind = Sharding::Kind;
  if (tiled.subgroups.empty()) return tiled;
  const Kind first = tiled.subgroups.front();
  if (first != Kind::kMaximal && IsWholly(tiled, first)) return AsSimpleSharding(std::move(tiled));

  if (!MergeSubgroups(tiled)) return std::nullopt;
  // XLA leaves out kUnreduced this time.
  if (IsWholly(tiled, Kind::kManual) || IsWholly(tiled, Kind::kReplicated)) {
    return AsSimpleSharding(std::move(tiled));
  }
  if (!tiled.subgroups.empty() && tiled.subgroups.back() == Kind::kReplicated) {
    std::optional<DeviceList> sorted = tiled.devices.WithSortedRuns(tiled.tiles.back());
    if (!sorted) return std::nullopt;
    tiled.devices = *std::move(sorted);
  }
  return tiled;
}

}  // namespace hlo
