#include "parser/sharding_parser.h"

#include <algorithm>
#include <deque>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/support/limits.h"
#include "lib/support/spelling.h"
#include "lib/types/subgroups.h"
#include "parser/annotation_parser.h"
#include "parser/device_parser.h"

namespace hlo {
namespace {

// Takes the keyword of one of `kinds`, if it is next.
std::optional<Sharding::Kind> EatShardingKind(Scanner& in, absl::Span<const Sharding::Kind> kinds) {
  for (const Sharding::Kind kind : kinds) {
    if (in.EatWord(NameOf(kind))) return kind;
  }
  return std::nullopt;
}

std::optional<Sharding::Reduction> EatReduction(Scanner& in) {
  using enum Sharding::Reduction;
  for (const Sharding::Reduction reduction : {kSum, kMax, kMin}) {
    if (in.EatWord(NameOf(reduction))) return reduction;
  }
  return std::nullopt;
}

// As EatShardingKind, but `unreduced` may also be `unreduced=max` or the like.
std::optional<Sharding::Kind> EatKindWithReduction(Scanner& in,
                                                   absl::Span<const Sharding::Kind> kinds,
                                                   Sharding::Reduction& reduction) {
  if (!in.EatKey("unreduced")) return EatShardingKind(in, kinds);
  const std::optional<Sharding::Reduction> written = EatReduction(in);
  if (!written) in.Expected("'sum', 'max' or 'min'");
  reduction = *written;
  return Sharding::Kind::kUnreduced;
}

// `{fields}` or `{{fields}, {fields}}`.
void ReadShardingMetadata(Scanner& in, std::vector<std::string>& entries) {
  const auto read_entry = [&] {
    std::deque<std::string> saved;
    const auto save = [&](std::string_view text) -> std::string_view {
      return saved.emplace_back(text);
    };
    entries.push_back(ToString(ReadMetadata(in, save)));
  };
  const char* start = in.position();
  const bool is_list = in.Eat('{') && in.Peek() == '{';
  in.set_position(start);
  if (is_list) {
    in.ReadList('{', '}', read_entry);
  } else {
    read_entry();
  }
}

// Reads the inside of a sharding that has no mesh. Its parts may come in any order.
class UnnamedShardingReader {
 public:
  UnnamedShardingReader(Scanner& in, Location start) : in_(in), start_(start) {}

  Sharding Read() && {
    while (in_.Peek() != '}') ReadPart();
    if (kind_ == Kind::kTiled) return FinishTiled();
    Sharding simple = {.kind = kind_,
                       .shard_group = written_.shard_group,
                       .metadata = std::move(written_.metadata)};
    if (kind_ == Kind::kUnreduced) simple.reduction = reduction_;
    if (kind_ == Kind::kMaximal) {
      if (listed_.size() != 1) FailAt(start_, "a maximal sharding needs exactly one device");
      simple.device = listed_[0];
    } else if (!listed_.empty()) {
      FailAt(start_, "a sharding that is ", NameOf(kind_), " cannot name devices");
    }
    return simple;
  }

 private:
  using Kind = Sharding::Kind;

  void ReadPart() {
    constexpr Kind kKeywordKinds[] = {Kind::kReplicated, Kind::kMaximal, Kind::kManual,
                                      Kind::kUnknown, Kind::kUnreduced};
    if (in_.EatKey("devices")) {
      ReadDevices();
    } else if (const std::optional<Kind> kind =
                   EatKindWithReduction(in_, kKeywordKinds, reduction_)) {
      kind_ = std::min(kind_, *kind);  // The enumerators are in XLA's order of precedence.
    } else if (in_.EatWord("last_tile_dim_replicate")) {
      last_dimension_replicates_ = true;
    } else if (in_.EatKey("last_tile_dims")) {
      in_.ReadList('{', '}', [&] { written_.subgroups.push_back(ReadSubgroupKind()); });
    } else if (in_.EatKey("device")) {
      listed_ = {in_.ReadInt()};
    } else if (in_.EatKey("metadata")) {
      ReadShardingMetadata(in_, written_.metadata);
    } else if (in_.EatWord("shard_as")) {
      written_.shard_group = {.like = false, .id = in_.ReadInt()};
    } else if (in_.EatWord("shard_like")) {
      const bool like = !written_.shard_group || written_.shard_group->like;
      written_.shard_group = {.like = like, .id = in_.ReadInt()};
    } else {
      FailOnPart();
    }
  }

  [[noreturn]] void FailOnPart() {
    constexpr std::string_view kParts[] = {"replicated",
                                           "maximal",
                                           "manual",
                                           "unknown",
                                           "unreduced",
                                           "devices",
                                           "device",
                                           "metadata",
                                           "shard_as",
                                           "shard_like",
                                           "last_tile_dims",
                                           "mesh",
                                           "last_tile_dim_replicate"};
    const std::string_view word = in_.PeekWord();
    if (word.empty() || std::find(kParts, std::end(kParts), word) != std::end(kParts)) {
      in_.Expected("a part of a sharding, such as 'replicated' or 'devices=', or '}'");
    }
    FailAt(in_.location(), "'", word, "' is not a part of a sharding", DidYouMean(word, kParts));
  }

  void ReadDevices() {
    written_.tiles = ReadDeviceCounts(in_);
    if (in_.Eat("<=")) {
      written_.devices = ReadDeviceIota(in_, DeviceCountOf(written_.tiles), "tiles");
      return;
    }
    if (!in_.AtInteger()) in_.Expected("a list of devices, or '<=' and an iota");
    do {
      listed_.push_back(in_.ReadInt());
    } while (in_.Eat(','));
  }

  Kind ReadSubgroupKind() {
    const std::optional<Kind> kind =
        EatShardingKind(in_, {Kind::kReplicated, Kind::kManual, Kind::kMaximal, Kind::kUnreduced});
    if (!kind) in_.Expected("'replicated', 'manual', 'maximal' or 'unreduced'");
    return *kind;
  }

  DeviceList FinishListedDevices() {
    if (listed_.size() < 2) FailAt(start_, "a tiled sharding must list more than one device");
    if (const int64_t tiles = DeviceCountOf(written_.tiles); tiles != std::ssize(listed_)) {
      FailAt(start_, "this sharding lists ", listed_.size(),
             " devices, but the number of tiles is ", tiles);
    }
    return DeviceList::Listed(std::move(listed_));
  }

  Sharding FinishTiled() {
    if (written_.tiles.empty()) {
      FailAt(start_, "a sharding needs 'devices=[...]', or a kind such as 'replicated'");
    }
    if (!written_.devices.is_iota()) {
      written_.devices = FinishListedDevices();
    } else if (!listed_.empty()) {
      FailAt(start_, "a sharding cannot have both an iota and a list of devices");
    }
    if (last_dimension_replicates_) {
      if (!written_.subgroups.empty()) {
        FailAt(start_, "a sharding cannot have both last_tile_dim_replicate and last_tile_dims");
      }
      written_.subgroups = {Kind::kReplicated};
    }
    if (written_.subgroups.size() > written_.tiles.size()) {
      FailAt(start_, "last_tile_dims names ", written_.subgroups.size(),
             " dimensions, but the tiling has only ", written_.tiles.size());
    }
    std::optional<Sharding> normal = NormalizeSubgroups(std::move(written_));
    if (!normal) {
      FailAt(start_,
             "the subgroups of this sharding do not line up with its iota, and listing its ",
             "devices would pass the limit of ", kMaxListedDevices);
    }
    return *std::move(normal);
  }

  Scanner& in_;
  Location start_;
  Kind kind_ = Kind::kTiled;
  Sharding::Reduction reduction_ = Sharding::Reduction::kSum;
  Sharding written_ = {.kind = Kind::kTiled};
  std::vector<int64_t> listed_;
  bool last_dimension_replicates_ = false;
};

// `{'x', 'y', ?}`.
Sharding::NamedDimension ReadNamedDimension(Scanner& in, AxisReader& axes) {
  Sharding::NamedDimension dimension;
  in.ReadList('{', '}', [&] {
    if (dimension.open) FailAt(in.location(), "'?' must come last in a dimension's axes");
    dimension.open = in.Eat('?');
    if (!dimension.open) axes.ReadInto(dimension.axes);
  });
  return dimension;
}

// `replicated`, `unreduced` or `manual` in place of the dimensions.
bool EatNamedShortForm(Scanner& in, Sharding& sharding) {
  using Kind = Sharding::Kind;
  Sharding::Named& named = sharding.named;
  const Location location = in.location();
  const std::optional<Kind> kind = EatKindWithReduction(
      in, {Kind::kReplicated, Kind::kUnreduced, Kind::kManual}, sharding.reduction);
  if (!kind || kind == Kind::kReplicated) return kind.has_value();
  if (named.mesh.axes.empty()) FailAt(location, "'", NameOf(*kind), "' needs a mesh with axes");
  std::vector<AxisRef>& list = kind == Kind::kManual ? named.manual : named.unreduced;
  for (int64_t i = 0; i < named.mesh.axes.size(); ++i) {
    list.push_back({.axis = i, .size = named.mesh.axes[i].size});
  }
  return true;
}

// The dimensions, and the keyed parts in any order.
void ReadNamedLongForm(Scanner& in, Sharding& sharding) {
  Sharding::Named& named = sharding.named;
  AxisReader axes(in, named.mesh);
  if (in.Peek() != '[')
    in.Expected("'[' and each dimension's axes, or a kind such as 'replicated'");
  in.ReadList('[', ']', [&] { named.dimensions.push_back(ReadNamedDimension(in, axes)); });

  std::vector<std::string_view> seen;
  while (in.Eat(',')) {
    const Location location = in.location();
    const std::string_view key = in.ReadKey();
    if (std::find(seen.begin(), seen.end(), key) != seen.end()) {
      FailAt(location, "'", key, "' is given twice");
    }
    seen.push_back(key);
    if (key == "replicated") {
      named.replicated = axes.ReadSortedList();
    } else if (key == "unreduced") {
      const std::optional<Sharding::Reduction> reduction = EatReduction(in);
      named.unreduced = axes.ReadSortedList();
      if (reduction && !named.unreduced.empty()) sharding.reduction = *reduction;
    } else if (key == "manual") {
      named.manual = axes.ReadSortedList();
    } else if (key == "metadata") {
      ReadShardingMetadata(in, sharding.metadata);
    } else {
      FailAt(location, "'", key, "' is not a part of a named sharding",
             DidYouMean(key, {"replicated", "unreduced", "manual", "metadata"}));
    }
  }
}

Sharding ReadNamedSharding(Scanner& in) {
  Sharding sharding = {.kind = Sharding::Kind::kNamed, .named = {.mesh = ReadMesh(in)}};
  if (!sharding.named.mesh.maximal_device) {
    in.Eat(',');
    if (!EatNamedShortForm(in, sharding)) ReadNamedLongForm(in, sharding);
  }
  if (in.Eat(',')) {
    in.ExpectKey("metadata");
    ReadShardingMetadata(in, sharding.metadata);
  }
  return sharding;
}

Interned<Sharding> ReadLeafSharding(Scanner& in) {
  const Location start = in.location();
  in.Expect('{');
  if (in.Peek() == '{') FailAt(start, "a tuple sharding is flat, with one entry for each leaf");
  Sharding sharding = AtMesh(in) ? ReadNamedSharding(in) : UnnamedShardingReader(in, start).Read();
  in.Expect('}');
  return Interned<Sharding>(std::move(sharding));
}

ReplicaGroups ReadIotaGroups(Scanner& in) {
  const Location location = in.location();
  const std::vector<int64_t> counts = ReadDeviceCounts(in);
  if (counts.size() != 2) {
    FailAt(location, "expected [number of groups, group size], but found ", counts.size(),
           counts.size() == 1 ? " number" : " numbers");
  }
  in.Expect("<=");
  return {.form = ReplicaGroups::Form::kIota,
          .iota_group_count = counts[0],
          .iota_group_size = counts[1],
          .iota = ReadDeviceIota(in, DeviceCountOf(counts), "places in the groups")};
}

ReplicaGroups ReadMeshGroups(Scanner& in) {
  ReplicaGroups groups = {.form = ReplicaGroups::Form::kMesh, .mesh = ReadMesh(in)};
  in.Eat(',');
  const Location location = in.location();
  groups.axes = AxisReader(in, groups.mesh).ReadList();
  if (groups.axes.empty()) FailAt(location, "a replica group needs at least one axis of the mesh");
  return groups;
}

}  // namespace

Interned<Sharding> ReadSharding(Scanner& in) {
  const char* start = in.position();
  in.Expect('{');
  const bool is_tuple = in.Peek() == '{' || in.Peek() == '}';
  in.set_position(start);
  if (!is_tuple) return ReadLeafSharding(in);
  std::vector<Interned<Sharding>> leaves;
  in.ReadList('{', '}', [&] { leaves.push_back(ReadLeafSharding(in)); });
  return Sharding::Tuple(std::move(leaves));
}

ReplicaGroups ReadReplicaGroups(Scanner& in) {
  if (in.Peek() == '[') return ReadIotaGroups(in);
  if (AtMesh(in)) return ReadMeshGroups(in);
  if (in.Peek() != '{') in.Expected("replica groups: '{{0,1},...}', '[2,4]<=[8]' or 'mesh[...]'");
  ReplicaGroups groups;
  in.ReadList('{', '}', [&] { groups.lists.push_back(in.ReadInts()); });
  return groups;
}

}  // namespace hlo
