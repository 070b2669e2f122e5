#include "lib/analysis/device_view.h"

#include <algorithm>
#include <iterator>
#include <string>

#include "lib/analysis/conventions.h"
#include "lib/ir/walk.h"
#include "re2/re2.h"

namespace hlo {
namespace {

std::string_view TargetOrNothing(const Instruction& instruction) {
  if (!instruction.Is(Opcode::kCustomCall)) return {};
  return instruction.Get(attr::kCustomCallTarget);
}

bool GivesShard(std::string_view target) {
  return target == "SPMDFullToShardShape" || target == "xla.sdy.GlobalToLocalShape";
}

bool JoinsShards(std::string_view target) {
  return target == "SPMDShardToFullShape" || target == "xla.sdy.LocalToGlobalShape";
}

// Of the largest of Shardy's meshes, as in `mesh = #sdy.mesh<["x"=2, "y"=2]>`: the product of the
// axes that `axes` quotes, or of all if that is empty.
double ShardyDevices(const Module& module, std::string_view axes) {
  static const RE2 kAxisOrEnd(R"re(("[^"]*")=(\d+)|\]>|\], )re");
  if (!module.config().frontend_attributes) return 1;
  const auto& values = module.config().frontend_attributes->values;
  const auto meshes = values.find("xla.sdy.meshes");
  if (meshes == values.end()) return 1;
  re2::StringPiece rest = meshes->second;
  double largest = 1;
  double product = 1;
  for (std::string name, size; RE2::FindAndConsume(&rest, kAxisOrEnd, &name, &size);) {
    if (name.empty()) {
      product = 1;
    } else if (axes.empty() || axes.find(name) != axes.npos) {
      product = std::min(product * std::strtod(size.c_str(), nullptr), 0x1p62);
      largest = std::max(largest, product);
    }
  }
  return largest;
}

double TileCount(const Sharding& sharding) {
  if (sharding.kind == Sharding::Kind::kNamed) {
    return static_cast<double>(sharding.named.mesh.device_count());
  }
  double count = 1;
  for (const int64_t tiles : sharding.tiles) count *= static_cast<double>(tiles);
  return std::min(count, 0x1p62);
}

// Into how many manual shards the sharding of `value` cuts it.
double ManualShards(const Instruction& value, double devices) {
  if (!value.sharding()) return 1;
  const Sharding& sharding = *value.sharding();
  if (sharding.kind == Sharding::Kind::kManual) return devices;
  double shards = 1;
  for (const AxisRef& axis : sharding.named.manual) shards *= static_cast<double>(axis.size);
  for (size_t i = 1; i <= std::min(sharding.subgroups.size(), sharding.tiles.size()); ++i) {
    if (sharding.subgroups.end()[-i] != Sharding::Kind::kManual) continue;
    shards *= static_cast<double>(sharding.tiles.end()[-i]);
  }
  return std::clamp(shards, 1.0, devices);
}

struct PartitionSigns {
  double devices = 1;
  bool has_shardings = false;
  bool has_collectives = false;
  std::vector<const Computation*> with_manual_regions;
};

PartitionSigns FindPartitionSigns(const Module& module) {
  PartitionSigns signs;
  const double shardy_devices = ShardyDevices(module, "");
  signs.has_shardings = shardy_devices > 1;
  signs.devices = std::max(static_cast<double>(module.config().num_partitions), shardy_devices);
  for (const Computation* computation : module.computations()) {
    bool is_manual = false;
    for (const Instruction* instruction : computation->instructions()) {
      const std::string_view target = TargetOrNothing(*instruction);
      is_manual |= GivesShard(target) || JoinsShards(target);
      signs.has_collectives |= IsCollective(instruction->opcode());
      if (!instruction->sharding()) continue;
      signs.has_shardings = true;
      signs.devices = std::max(signs.devices, TileCount(*instruction->sharding()));
    }
    if (is_manual) signs.with_manual_regions.push_back(computation);
  }
  return signs;
}

}  // namespace

std::string_view NameOf(FigureView view) {
  return view == FigureView::kGlobal ? "global" : "per-device";
}

bool IsMarkerCall(const Instruction& instruction) {
  constexpr std::string_view kTargets[] = {
      "Sharding", "LayoutConstraint",         "MoveToDevice", "MoveToHost", "Pin",
      "Unpin",    "annotate_device_placement"};
  const std::string_view target = TargetOrNothing(instruction);
  return !target.empty() &&
         (GivesShard(target) || JoinsShards(target) || target.starts_with("xla.sdy.") ||
          std::find(std::begin(kTargets), std::end(kTargets), target) != std::end(kTargets));
}

DeviceView::DeviceView(const Module& module) : shards_(module.id_bound()) {
  // XLA's partitioner renames the entry. It leaves shardings on parameters, so those tell nothing.
  if (module.entry()->name().find("_spmd") != std::string_view::npos) return;
  const PartitionSigns signs = FindPartitionSigns(module);
  const bool is_sharded = signs.has_shardings && !signs.has_collectives;
  if (signs.devices <= 1 || (!is_sharded && signs.with_manual_regions.empty())) return;
  view_ = FigureView::kGlobal;
  for (const Computation* computation : signs.with_manual_regions) {
    FollowManualRegions(*computation, signs.devices);
  }
}

void DeviceView::FollowManualRegions(const Computation& computation, double devices) {
  const auto shards_at = [&](const Instruction& marker) {
    if (const auto axes = marker.FrontendAttribute("xla.sdy.manual_axes")) {
      return ShardyDevices(computation.module(), *axes);
    }
    const double outer = marker.operand_count() > 0 ? ManualShards(*marker.operand(0), devices) : 1;
    return std::max(ManualShards(marker, devices) / outer, 1.0);
  };
  std::vector<double>& shards = shards_[computation.id()];
  shards.assign(computation.id_bound(), 1);
  for (const Instruction* instruction : PostOrder(computation)) {
    const std::string_view target = TargetOrNothing(*instruction);
    if (JoinsShards(target)) continue;
    double& own = shards[instruction->id()];
    for (const Instruction* operand : instruction->operands()) {
      own = std::max(own, shards[operand->id()]);
    }
    if (GivesShard(target)) own = std::min(own * shards_at(*instruction), devices);
    const bool has_no_input = instruction->Is(Opcode::kCall) && instruction->operand_count() == 0;
    if (has_no_input && IsManualBody(*instruction->callee())) own = devices;
  }
}

}  // namespace hlo
