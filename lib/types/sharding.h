// How a value is spread over devices.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/support/interned.h"
#include "lib/types/devices.h"
#include "lib/types/shape.h"

namespace hlo {

// Instructions hold an Interned<Sharding>, which is null for "no sharding".
struct Sharding {
  enum class Kind : uint8_t {
    kReplicated,
    kMaximal,
    kManual,
    kUnknown,
    kUnreduced,
    kTiled,
    kNamed,
    kTuple,
  };

  // How the partial results of an unreduced value are to be combined.
  enum class Reduction : uint8_t { kSum, kMax, kMin };

  struct ShardGroup {
    bool like = false;  // `shard_like`, not `shard_as`.
    int64_t id = 0;
    friend bool operator==(ShardGroup, ShardGroup) = default;
  };

  struct NamedDimension {
    std::vector<AxisRef> axes;
    bool open = false;
  };

  struct Named {
    Mesh mesh;
    std::vector<NamedDimension> dimensions;
    std::vector<AxisRef> replicated;
    std::vector<AxisRef> unreduced;
    std::vector<AxisRef> manual;
  };

  static Interned<Sharding> Replicated();
  static Interned<Sharding> OnDevice(int64_t device);
  static Interned<Sharding> Tuple(std::vector<Interned<Sharding>> leaves);

  bool is_tuple() const { return kind == Kind::kTuple; }
  // The one device that all leaves are on, if there is one.
  std::optional<int64_t> UniqueDevice() const;

  Kind kind = Kind::kReplicated;
  Reduction reduction = Reduction::kSum;   // kUnreduced and kNamed.
  int64_t device = 0;                      // kMaximal.
  std::vector<int64_t> tiles;              // kTiled: the counts, subgroup dimensions last.
  std::vector<Kind> subgroups;             // kTiled: `last_tile_dim_replicate` is {kReplicated}.
  DeviceList devices;                      // kTiled: one for each tile, once verified.
  Named named;                             // kNamed.
  std::vector<Interned<Sharding>> leaves;  // kTuple: flat, one for each leaf of the shape.
  std::optional<ShardGroup> shard_group;
  std::vector<std::string> metadata;  // The printed fields of each entry; nothing reads them.
};

// The keyword of a kind that has one, such as `manual`.
std::string_view NameOf(Sharding::Kind kind);
std::string_view NameOf(Sharding::Reduction reduction);

void Print(const Sharding& sharding, Output& out);

// These take and give null for "no sharding".

Interned<Sharding> WithoutMetadata(Interned<Sharding> sharding);

// Equality as XLA has it: metadata does not count, nor whether devices are a list or an iota.
bool SameSharding(Interned<Sharding> a, Interned<Sharding> b);

// `sharding` for a value of `shape`: one that is not a tuple is repeated for each leaf of a tuple.
Interned<Sharding> RepeatForLeaves(Interned<Sharding> sharding, Shape shape);

// The part of `sharding` that belongs to element `index` of the tuple shape `shape`.
Interned<Sharding> ElementSharding(Interned<Sharding> sharding, Shape shape, int64_t index);

// The sharding of a tuple whose elements have the shardings `elements`. Null if any of those is.
Interned<Sharding> JoinShardings(absl::Span<const Interned<Sharding>> elements, Shape tuple);

}  // namespace hlo
