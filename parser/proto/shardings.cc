#include "parser/proto/shardings.h"

#include <algorithm>
#include <deque>

#include "lib/support/limits.h"
#include "lib/types/dimensions.h"
#include "lib/types/subgroups.h"
#include "parser/annotation_parser.h"
#include "parser/proto/reread.h"
#include "parser/sharding_parser.h"

namespace hlo::proto {
namespace {

template <typename Message>
using Messages = google::protobuf::RepeatedPtrField<Message>;

// By OpSharding::Type.
constexpr auto kShardingKinds = [] {
  using enum Sharding::Kind;
  return std::array{kReplicated, kMaximal, kTuple, kTiled, kManual, kUnknown, kUnreduced};
}();

Sharding::Kind KindOf(int type) {
  if (!pb::OpSharding::Type_IsValid(type)) Refuse("there is no type of sharding ", type);
  return kShardingKinds[type];
}

pb::OpSharding::Type TypeOf(Sharding::Kind kind) {
  return static_cast<pb::OpSharding::Type>(std::ranges::find(kShardingKinds, kind) -
                                           kShardingKinds.begin());
}

int64_t CountDevices(IntSpan counts) {
  if (counts.empty() || counts.size() > kMaxRank) {
    Refuse("an arrangement of devices needs from 1 to ", kMaxRank, " dimensions");
  }
  int64_t product = 1;
  for (const int64_t count : counts) {
    if (count < 1) Refuse("a number of devices must be positive, but one is ", count);
    if (__builtin_mul_overflow(product, count, &product)) {
      Refuse("a number of devices does not fit in 64 bits");
    }
  }
  return product;
}

DeviceList IotaOf(const std::vector<int64_t>& sizes, const std::vector<int64_t>& permutation) {
  CountDevices(sizes);
  if (!std::ranges::is_permutation(permutation, Sequence(0, std::ssize(sizes)))) {
    Refuse(permutation, " is no permutation of the dimensions of the iota ", sizes);
  }
  return DeviceList::Iota(sizes, permutation);
}

void RequireDevices(const DeviceList& devices, IntSpan counts) {
  if (const int64_t needed = CountDevices(counts); devices.size() != needed) {
    Refuse("the arrangement ", counts, " needs ", needed, " devices, but has ", devices.size());
  }
}

// Only as valid as printing needs. The grammar has the other rules of meshes and their axes.
Mesh MeshOf(const pb::MeshProto& proto) {
  Mesh mesh;
  Dimensions sizes;
  for (const pb::MeshProto::MeshAxis& axis : proto.axes()) {
    mesh.axes.push_back({axis.name(), sizes.emplace_back(axis.size())});
  }
  if (!sizes.empty()) CountDevices(sizes);
  if (sizes.empty() && proto.device_ids_size() == 1) {
    mesh.maximal_device = proto.device_ids(0);
  } else if (proto.has_iota_transform()) {
    const pb::MeshProto::IotaTransform& iota = proto.iota_transform();
    mesh.devices = IotaOf(ListOf(iota.reshape_dims()), ListOf(iota.transpose_perm()));
  } else if (!proto.device_ids().empty()) {
    mesh.devices = DeviceList::Listed(ListOf(proto.device_ids()));
  }
  return mesh;
}

void MeshToProto(const Mesh& mesh, pb::MeshProto& proto) {
  for (const Mesh::Axis& axis : mesh.axes) {
    pb::MeshProto::MeshAxis& written = *proto.add_axes();
    written.set_name(axis.name);
    written.set_size(axis.size);
  }
  if (mesh.maximal_device) proto.add_device_ids(*mesh.maximal_device);
  if (!mesh.devices) return;
  if (!mesh.devices->is_iota()) return Fill(mesh.devices->listed(), proto.mutable_device_ids());
  pb::MeshProto::IotaTransform& iota = *proto.mutable_iota_transform();
  Fill(mesh.devices->iota_sizes(), iota.mutable_reshape_dims());
  Fill(mesh.devices->iota_permutation(), iota.mutable_transpose_perm());
}

std::vector<AxisRef> AxesOf(const Messages<pb::AxisRefProto>& protos, const Mesh& mesh) {
  std::vector<AxisRef> axes;
  Dimensions sizes = {1};
  for (const pb::AxisRefProto& proto : protos) {
    const int64_t axis = proto.mesh_axis_index();
    if (axis < 0 || axis >= mesh.axes.size()) Refuse("the mesh has no axis ", axis);
    const auto& part = proto.sub_axis_info();
    axes.push_back(proto.has_sub_axis_info() ? AxisRef{axis, true, part.pre_size(), part.size()}
                                             : AxisRef{axis, false, 1, mesh.axes[axis].size});
    if (axes.back().size != 1) sizes.push_back(axes.back().size);
  }
  CountDevices(sizes);
  return axes;
}

void AxesToProto(const std::vector<AxisRef>& axes, Messages<pb::AxisRefProto>* protos) {
  for (const AxisRef& axis : axes) {
    pb::AxisRefProto& proto = *protos->Add();
    proto.set_mesh_axis_index(axis.axis);
    if (!axis.is_part) continue;
    proto.mutable_sub_axis_info()->set_pre_size(axis.pre_size);
    proto.mutable_sub_axis_info()->set_size(axis.size);
  }
}

std::vector<std::string> MetadataTextsOf(const Messages<pb::OpMetadata>& protos,
                                         const Payloads& payloads) {
  std::vector<std::string> texts;
  for (const pb::OpMetadata& proto : protos) {
    texts.push_back(ToString(ReadMetadata(proto.SerializeAsString(), payloads)));
  }
  return texts;
}

void MetadataTextsToProto(const std::vector<std::string>& texts, Messages<pb::OpMetadata>* protos) {
  std::deque<std::string> saved;
  const auto save = [&](std::string_view text) -> std::string_view {
    return saved.emplace_back(text);
  };
  for (const std::string& fields : texts) {
    Reread(StrCat('{', fields, '}'),
           [&](Scanner& in) { ToProto(hlo::ReadMetadata(in, save), *protos->Add()); });
  }
}

Interned<Sharding> NamedShardingOf(const pb::NamedShardingProto& proto, const Payloads& payloads) {
  Sharding sharding = {.kind = Sharding::Kind::kNamed,
                       .named = {.mesh = MeshOf(proto.mesh())},
                       .metadata = MetadataTextsOf(proto.metadata(), payloads)};
  Sharding::Named& named = sharding.named;
  for (const auto& dimension : proto.dim_shardings()) {
    named.dimensions.push_back({AxesOf(dimension.axes(), named.mesh), !dimension.is_closed()});
  }
  named.replicated = AxesOf(proto.replicated_axes(), named.mesh);
  named.unreduced = AxesOf(proto.unreduced_axes(), named.mesh);
  named.manual = AxesOf(proto.manual_axes(), named.mesh);
  return Reread(ToString(sharding), ReadSharding);
}

void NamedShardingToProto(const Sharding& sharding, pb::NamedShardingProto& proto) {
  const Sharding::Named& named = sharding.named;
  MeshToProto(named.mesh, *proto.mutable_mesh());
  for (const Sharding::NamedDimension& dimension : named.dimensions) {
    pb::NamedShardingProto::DimensionSharding& written = *proto.add_dim_shardings();
    AxesToProto(dimension.axes, written.mutable_axes());
    written.set_is_closed(!dimension.open);
  }
  AxesToProto(named.replicated, proto.mutable_replicated_axes());
  AxesToProto(named.unreduced, proto.mutable_unreduced_axes());
  AxesToProto(named.manual, proto.mutable_manual_axes());
  MetadataTextsToProto(sharding.metadata, proto.mutable_metadata());
}

Sharding WithTiling(Sharding sharding, const pb::OpSharding& proto) {
  using Kind = Sharding::Kind;
  sharding.tiles = ListOf(proto.tile_assignment_dimensions());
  sharding.devices =
      proto.iota_reshape_dims().empty()
          ? DeviceList::Listed(ListOf(proto.tile_assignment_devices()))
          : IotaOf(ListOf(proto.iota_reshape_dims()), ListOf(proto.iota_transpose_perm()));
  RequireDevices(sharding.devices, sharding.tiles);
  if (sharding.devices.size() == 1) {
    return {.shard_group = sharding.shard_group, .metadata = std::move(sharding.metadata)};
  }
  for (const int type : proto.last_tile_dims()) {
    const Kind kind = sharding.subgroups.emplace_back(KindOf(type));
    if (kind == Kind::kTuple || kind == Kind::kTiled || kind == Kind::kUnknown) {
      Refuse("last_tile_dims cannot have a dimension that is ", NameOf(kind));
    }
  }
  if (proto.replicate_on_last_tile_dim()) {
    if (!sharding.subgroups.empty()) {
      Refuse("a sharding cannot have both replicate_on_last_tile_dim and last_tile_dims");
    }
    sharding.subgroups = {Kind::kReplicated};
  }
  if (sharding.subgroups.size() > sharding.tiles.size()) {
    Refuse("last_tile_dims names more dimensions than the tiling ", sharding.tiles, " has");
  }
  std::optional<Sharding> normal = NormalizeSubgroups(std::move(sharding));
  if (!normal) Refuse("a sharding would list more devices than the limit of ", kMaxListedDevices);
  return *std::move(normal);
}

ReplicaGroups ListedGroupsOf(const Messages<pb::ReplicaGroup>& protos) {
  ReplicaGroups groups;
  for (const pb::ReplicaGroup& group : protos) groups.lists.push_back(ListOf(group.replica_ids()));
  return groups;
}

ReplicaGroups IotaGroupsOf(const pb::IotaReplicaGroupListProto& proto) {
  ReplicaGroups groups = {
      .form = ReplicaGroups::Form::kIota,
      .iota_group_count = proto.num_replica_groups(),
      .iota_group_size = proto.num_devices_per_group(),
      .iota = IotaOf(ListOf(proto.iota_reshape_dims()), ListOf(proto.iota_transpose_perm()))};
  return Reread(ToString(groups), ReadReplicaGroups);
}

ReplicaGroups MeshGroupsOf(const pb::MeshAxesReplicaGroupListProto& proto) {
  ReplicaGroups groups = {.form = ReplicaGroups::Form::kMesh, .mesh = MeshOf(proto.mesh())};
  groups.axes = AxesOf(proto.axes(), groups.mesh);
  return Reread(ToString(groups), ReadReplicaGroups);
}

}  // namespace

Interned<Sharding> FromProto(const pb::OpSharding& proto, const Payloads& payloads) {
  if (proto.has_named_sharding()) return NamedShardingOf(proto.named_sharding(), payloads);
  Sharding sharding = {.kind = KindOf(proto.type())};
  if (sharding.is_tuple()) {
    for (const pb::OpSharding& leaf : proto.tuple_shardings()) {
      if (sharding.leaves.emplace_back(FromProto(leaf, payloads))->is_tuple()) {
        Refuse("a tuple sharding is flat, with one entry for each leaf");
      }
    }
    return Sharding::Tuple(std::move(sharding.leaves));
  }
  sharding.metadata = MetadataTextsOf(proto.metadata(), payloads);
  if (proto.is_shard_group()) {
    if (!pb::OpSharding::ShardGroupType_IsValid(proto.shard_group_type())) {
      Refuse("there is no type of shard group ", int64_t{proto.shard_group_type()});
    }
    sharding.shard_group = {.like = proto.shard_group_type() == pb::OpSharding::LIKE,
                            .id = proto.shard_group_id()};
  }
  if (sharding.kind == Sharding::Kind::kMaximal) {
    if (proto.tile_assignment_devices_size() != 1) {
      Refuse("a maximal sharding needs exactly one device");
    }
    sharding.device = proto.tile_assignment_devices(0);
  }
  if (sharding.kind == Sharding::Kind::kTiled) sharding = WithTiling(std::move(sharding), proto);
  return Interned(std::move(sharding));
}

void ToProto(const Sharding& sharding, pb::OpSharding& proto) {
  using Kind = Sharding::Kind;
  if (sharding.reduction != Sharding::Reduction::kSum) {
    Refuse("the reduction of an unreduced sharding has no field in a proto");
  }
  if (sharding.kind == Kind::kNamed) {
    return NamedShardingToProto(sharding, *proto.mutable_named_sharding());
  }
  proto.set_type(TypeOf(sharding.kind));
  for (const Interned<Sharding>& leaf : sharding.leaves)
    ToProto(*leaf, *proto.add_tuple_shardings());
  MetadataTextsToProto(sharding.metadata, proto.mutable_metadata());
  if (sharding.shard_group) {
    proto.set_is_shard_group(true);
    proto.set_shard_group_id(sharding.shard_group->id);
    proto.set_shard_group_type(sharding.shard_group->like ? pb::OpSharding::LIKE
                                                          : pb::OpSharding::AS);
  }
  if (sharding.kind == Kind::kMaximal) {
    proto.add_tile_assignment_dimensions(1);
    proto.add_tile_assignment_devices(sharding.device);
  }
  if (sharding.kind != Kind::kTiled) return;
  RequireDevices(sharding.devices, sharding.tiles);
  Fill(sharding.tiles, proto.mutable_tile_assignment_dimensions());
  Fill(sharding.devices.listed(), proto.mutable_tile_assignment_devices());
  Fill(sharding.devices.iota_sizes(), proto.mutable_iota_reshape_dims());
  Fill(sharding.devices.iota_permutation(), proto.mutable_iota_transpose_perm());
  if (sharding.subgroups == std::vector{Kind::kReplicated}) {
    proto.set_replicate_on_last_tile_dim(true);
  } else {
    for (const Kind kind : sharding.subgroups) proto.add_last_tile_dims(TypeOf(kind));
  }
}

ReplicaGroups ReplicaGroupsOf(const pb::HloInstructionProto& proto) {
  if (proto.has_iota_collective_device_list()) {
    return IotaGroupsOf(proto.iota_collective_device_list());
  }
  if (proto.has_mesh_axes_replica_group_list()) {
    return MeshGroupsOf(proto.mesh_axes_replica_group_list());
  }
  if (!proto.replica_groups().empty()) return ListedGroupsOf(proto.replica_groups());
  const pb::CollectiveDeviceListProto& list = proto.collective_device_list();
  // XLA ignores this field of old writers, and so makes one group of everybody.
  if (list.has_iota_replica_group_list()) return IotaGroupsOf(list.iota_replica_group_list());
  return ListedGroupsOf(list.replica_groups());
}

void SetReplicaGroups(const ReplicaGroups& groups, pb::HloInstructionProto& proto) {
  if (groups.form == ReplicaGroups::Form::kIota) {
    pb::IotaReplicaGroupListProto& iota = *proto.mutable_iota_collective_device_list();
    iota.set_num_replica_groups(groups.iota_group_count);
    iota.set_num_devices_per_group(groups.iota_group_size);
    Fill(groups.iota.iota_sizes(), iota.mutable_iota_reshape_dims());
    Fill(groups.iota.iota_permutation(), iota.mutable_iota_transpose_perm());
  } else if (groups.form == ReplicaGroups::Form::kMesh) {
    pb::MeshAxesReplicaGroupListProto& mesh = *proto.mutable_mesh_axes_replica_group_list();
    MeshToProto(groups.mesh, *mesh.mutable_mesh());
    AxesToProto(groups.axes, mesh.mutable_axes());
  } else {
    pb::CollectiveDeviceListProto& list = *proto.mutable_collective_device_list();
    for (const std::vector<int64_t>& group : groups.lists) {
      Fill(group, list.add_replica_groups()->mutable_replica_ids());
    }
  }
}

}  // namespace hlo::proto
