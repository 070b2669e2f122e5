// Checks the devices that collectives name against the counts in the module's header.

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "lib/infer/inference.h"
#include "lib/infer/sizes.h"
#include "lib/verify/checks.h"

namespace hlo {
namespace {

// What the numbers in a collective's groups stand for.
struct IdSpace {
  std::string_view name;
  int64_t count;  // 1 is taken for "not known".
  int64_t devices_per_id = 1;
};

IdSpace IdSpaceOf(const Instruction& collective) {
  const ModuleConfig& config = collective.module().config();
  if (!collective.Has(attr::kChannelId)) return {"replica_count", config.replica_count};
  if (!TakesAttribute(collective.opcode(), attr::kUseGlobalDeviceIds.id)) {
    return {"num_partitions", config.num_partitions};
  }
  if (!collective.Get(attr::kUseGlobalDeviceIds)) {
    return {"replica_count", config.replica_count, config.num_partitions};
  }
  return {"replica_count * num_partitions",
          SaturatedProduct(config.replica_count, config.num_partitions)};
}

// Groups that are not a list hold each id once by construction.
bool CheckListedGroups(const Instruction& collective, const std::vector<IntList>& groups,
                       int64_t id_count, Faults& faults) {
  const bool may_differ =
      collective.Is(Opcode::kAllReduce) || collective.Is(Opcode::kAllReduceStart);
  absl::InlinedVector<bool, 64> seen(id_count);
  for (const IntList& group : groups) {
    if (group.empty()) {
      faults.Add(collective, "has an empty replica group");
      return false;
    }
    if (!may_differ && group.size() != groups[0].size()) {
      faults.Add(collective, "needs replica groups of one size, but has {} and {}", groups[0],
                 group);
      return false;
    }
    for (const int64_t id : group) {
      if (InRange(id, id_count) && !std::exchange(seen[id], true)) continue;
      faults.Add(collective, "needs replica groups that hold 0 to {} once each, but has {}{}",
                 id_count - 1, id, InRange(id, id_count) ? " twice" : "");
      return false;
    }
  }
  return true;
}

std::optional<int64_t> IdsToFillFrom(const ReplicaGroups& groups) {
  if (groups.form == ReplicaGroups::Form::kIota) return groups.iota.size();
  if (groups.mesh.devices) return groups.mesh.devices->size();
  return std::nullopt;
}

bool CheckGroupIds(const Instruction& collective, const IdSpace& ids, Faults& faults) {
  const ReplicaGroups& groups = collective.Get(attr::kReplicaGroups);
  if (groups.group_count() == 0) return true;
  int64_t id_count = 0;
  if (groups.form == ReplicaGroups::Form::kList) {
    for (const IntList& group : groups.lists) id_count += std::ssize(group);
    if (!CheckListedGroups(collective, groups.lists, id_count, faults)) return false;
  } else {
    id_count = SaturatedProduct(groups.group_count(), groups.group_size(0));
  }
  if (const int64_t given = IdsToFillFrom(groups).value_or(id_count); given != id_count) {
    faults.Add(collective, "has {} of {}, but {} to fill them with",
               Counted(groups.group_count(), "replica group"), groups.group_size(0),
               Counted(given, "id"));
    return false;
  }
  if (ids.count == 1 || id_count == ids.count) return true;
  faults.Add(collective, "has {} in its replica groups, but the module's {} is {}",
             Counted(id_count, "id"), ids.name, ids.count);
  return false;
}

// For all-gather and reduce-scatter, the number of shards that the first operand implies.
int64_t ShardCount(const Instruction& collective) {
  Shape result = collective.shape();
  if (collective.Is(Opcode::kAllGatherStart)) result = result.element(1);
  if (result.is_tuple()) result = result.element(0);
  const int64_t d = collective.Get(attr::kDimensions)[0];
  const int64_t before = collective.operand(0)->shape().dimension(d);
  const int64_t after = result.dimension(d);
  return collective.Is(Opcode::kReduceScatter) ? DivideRoundingUp(before, after)
                                               : DivideRoundingUp(after, before);
}

void CheckAllToAll(const Instruction& all_to_all, int64_t group_size, Faults& faults) {
  if (!all_to_all.Has(attr::kDimensions)) {
    if (all_to_all.operand_count() == group_size) return;
    return faults.Add(all_to_all, "needs one operand for each device in a group of {}, but got {}",
                      group_size, all_to_all.operand_count());
  }
  const int64_t d = all_to_all.Get(attr::kDimensions)[0];
  if (group_size < 1 || all_to_all.shape().dimension(d) % group_size != 0) {
    faults.Add(all_to_all, "cannot split dimension {} of {} among a group of {}", d,
               all_to_all.operand(0), group_size);
  }
}

// An in-place permute may name a device once for each slice that it moves.
int64_t AllowedRepeats(const Instruction& permute) {
  if (permute.Get(attr::kPermuteSliceSizes).lists.empty()) return 1;
  const Shape offsets = permute.operand(2)->shape();
  const bool nested = permute.operand(0)->shape().is_tuple() && offsets.tuple_size() != 0;
  return (nested ? offsets.element(0) : offsets).tuple_size();
}

}  // namespace

void CheckReplicaGroups(const Instruction& collective, Faults& faults) {
  const ReplicaGroups& groups = collective.Get(attr::kReplicaGroups);
  const bool has_channel = collective.Has(attr::kChannelId);
  if (collective.Get(attr::kUseGlobalDeviceIds) && (!has_channel || groups.group_count() == 0)) {
    return faults.Add(collective, "has use_global_device_ids=true, and so needs {}",
                      has_channel ? "replica groups" : "a channel_id");
  }
  if (const int64_t channel = collective.Get(attr::kChannelId);
      collective.Is(Opcode::kAllReduce) && has_channel && channel <= 0) {
    return faults.Add(collective, "needs a positive channel_id, but has {}", channel);
  }
  const IdSpace ids = IdSpaceOf(collective);
  if (!CheckGroupIds(collective, ids, faults)) return;

  const int64_t group_size = SaturatedProduct(
      groups.group_count() == 0 ? ids.count : groups.group_size(0), ids.devices_per_id);
  switch (collective.opcode()) {
    case Opcode::kAllGather:
    case Opcode::kAllGatherStart:
    case Opcode::kReduceScatter:
      if (const int64_t shards = ShardCount(collective); group_size != 1 && shards != group_size) {
        faults.Add(collective,
                   "needs one shard for each device in a group of {}, but {} and {} make {}",
                   group_size, collective.operand(0), collective.shape(), Counted(shards, "shard"));
      }
      return;
    case Opcode::kAllToAll:
      return CheckAllToAll(collective, group_size, faults);
    default:
      return;
  }
}

void CheckSourceTargetPairs(const Instruction& permute, Faults& faults) {
  const IdSpace ids = IdSpaceOf(permute);
  const int64_t repeats = AllowedRepeats(permute);
  for (const int side : {0, 1}) {
    const std::string_view role = side == 0 ? "source" : "target";
    absl::InlinedVector<int64_t, 64> devices;
    for (const IntList& pair : permute.Get(attr::kSourceTargetPairs).lists) {
      if (pair.size() != 2) return faults.Add(permute, "needs pairs of devices, but has {}", pair);
      if (pair[side] < 0) return faults.Add(permute, "has the negative {} {}", role, pair[side]);
      if (ids.count != 1 && pair[side] >= ids.count) {
        return faults.Add(permute, "has the {} {}, but the module's {} is {}", role, pair[side],
                          ids.name, ids.count);
      }
      devices.push_back(pair[side]);
    }
    std::sort(devices.begin(), devices.end());
    for (int64_t i = repeats; i < std::ssize(devices); ++i) {
      if (devices[i] != devices[i - repeats]) continue;
      return faults.Add(permute, "has the {} {} in more than {}", role, devices[i],
                        Counted(repeats, "pair"));
    }
  }
}

}  // namespace hlo
