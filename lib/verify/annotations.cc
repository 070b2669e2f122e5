// Checks that shardings and origins fit the values that they are on.

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "lib/infer/sizes.h"
#include "lib/verify/checks.h"

namespace hlo {
namespace {

// Completes "has a sharding that ...".
using Misfit = std::optional<std::string>;

Misfit FindDeviceMisfit(int64_t device, int64_t partitions) {
  if (device < 0) return StrCat("names the negative device ", device);
  if (partitions <= 1 || device < partitions) return std::nullopt;
  return StrCat("names device ", device, ", but the module's num_partitions is ", partitions);
}

Misfit FindRankMisfit(int64_t rank, Shape array) {
  if (rank == array.rank()) return std::nullopt;
  return StrCat("splits ", Counted(rank, "dimension"), ", but ", array.ToStringWithoutLayout(),
                " has ", array.rank());
}

Misfit FindCountMisfit(int64_t devices, int64_t partitions) {
  if (partitions <= 1 || devices == partitions) return std::nullopt;
  return StrCat("uses ", Counted(devices, "device"), ", but the module's num_partitions is ",
                partitions);
}

Misfit FindTilingMisfit(const Sharding& sharding, Shape array, int64_t partitions) {
  const int64_t rank = std::ssize(sharding.tiles) - std::ssize(sharding.subgroups);
  if (Misfit misfit = FindRankMisfit(rank, array)) return misfit;
  int64_t tiles = 1;
  for (const int64_t count : sharding.tiles) tiles = SaturatedProduct(tiles, count);
  if (tiles <= 1) return "has just one tile; write it as maximal or replicated";
  std::vector<int64_t> listed = sharding.devices.listed();
  std::sort(listed.begin(), listed.end());
  for (size_t i = 0; i < listed.size(); ++i) {
    if (Misfit misfit = FindDeviceMisfit(listed[i], partitions)) return misfit;
    if (i > 0 && listed[i] == listed[i - 1]) return StrCat("names device ", listed[i], " twice");
  }
  return FindCountMisfit(tiles, partitions);
}

int64_t DevicesAlong(const std::vector<AxisRef>& axes) {
  int64_t count = 1;
  for (const AxisRef& axis : axes) count = SaturatedProduct(count, axis.size);
  return count;
}

// Whether it is replicated, manual or unreduced as a whole, and so fits any array.
bool IsUniform(const Sharding::Named& named) {
  for (const Sharding::NamedDimension& dimension : named.dimensions) {
    if (DevicesAlong(dimension.axes) > 1) return false;
  }
  return (named.manual.empty() && named.unreduced.empty()) ||
         DevicesAlong(named.manual) == named.mesh.device_count() ||
         DevicesAlong(named.unreduced) == named.mesh.device_count();
}

Misfit FindNamedMisfit(const Sharding::Named& named, Shape array, int64_t partitions) {
  if (named.mesh.maximal_device) return FindDeviceMisfit(*named.mesh.maximal_device, partitions);
  if (IsUniform(named)) return std::nullopt;
  if (Misfit misfit = FindRankMisfit(std::ssize(named.dimensions), array)) return misfit;
  return FindCountMisfit(named.mesh.device_count(), partitions);
}

Misfit FindLeafMisfit(const Sharding& sharding, Shape leaf, int64_t partitions) {
  const Shape array = leaf.is_buffer() ? leaf.element(0) : leaf;
  switch (sharding.kind) {
    case Sharding::Kind::kTuple:
      return StrCat("is for a tuple, but its shape is ", leaf.ToStringWithoutLayout());
    case Sharding::Kind::kMaximal:
      return FindDeviceMisfit(sharding.device, partitions);
    case Sharding::Kind::kTiled:
      return FindTilingMisfit(sharding, array, partitions);
    case Sharding::Kind::kNamed:
      return FindNamedMisfit(sharding.named, array, partitions);
    default:
      return std::nullopt;
  }
}

Misfit FindShardingMisfit(const Sharding& sharding, Shape shape, int64_t partitions) {
  if (shape.is_token()) return std::nullopt;
  if (!shape.is_tuple()) return FindLeafMisfit(sharding, shape, partitions);
  if (!sharding.is_tuple()) return "is for an array, but its shape is a tuple";
  const int64_t count = std::ssize(sharding.leaves);
  if (count != shape.leaf_count() && !(count == 1 && shape.leaf_count() == 0)) {
    return StrCat("has ", Counted(count, "element"), ", but its shape needs ", shape.leaf_count());
  }
  Misfit misfit;
  auto next = sharding.leaves.begin();
  shape.ForEachLeaf([&](Shape leaf, const ShapeIndex& /*index*/) {
    if (!misfit) misfit = FindLeafMisfit(**next++, leaf, partitions);
  });
  return misfit;
}

// Tuples without leaves may be missing from the end of either.
bool HasStructureOf(const Origin& origin, Shape shape) {
  if (origin.kind != Origin::Kind::kTuple) return !shape.is_tuple();
  if (!shape.is_tuple()) return false;
  int64_t leaves = 0;
  for (int64_t i = 0; i < std::ssize(origin.elements); ++i) {
    const Shape element = i < shape.tuple_size() ? shape.element(i) : Shape::Tuple({});
    if (!HasStructureOf(origin.elements[i], element)) return false;
    leaves += element.leaf_count();
  }
  return leaves == shape.leaf_count();
}

}  // namespace

void CheckSharding(const Instruction& instruction, FittingShardings& fitting, Faults& faults) {
  const std::pair key(instruction.sharding(), instruction.shape());
  if (fitting.contains(key)) return;
  if (const Misfit misfit = FindShardingMisfit(*key.first, key.second,
                                               instruction.module().config().num_partitions)) {
    return faults.Add(instruction, "has a sharding that {}", *misfit);
  }
  fitting.insert(key);
}

void CheckCalleeShardings(const Instruction& caller, Faults& faults) {
  absl::InlinedVector<const Instruction*, 4> same_values = {&caller};
  if (caller.Is(Opcode::kWhile)) {
    same_values.insert(same_values.end(),
                       {caller.while_body()->root(), caller.while_body()->parameter(0),
                        caller.while_condition()->parameter(0)});
  } else {
    for (const Computation* branch : caller.callees()) same_values.push_back(branch->root());
  }
  const Instruction* first = nullptr;
  for (const Instruction* value : same_values) {
    if (!value->sharding()) continue;
    if (first == nullptr) first = value;
    if (SameSharding(first->sharding(), value->sharding())) continue;
    return faults.Add(caller, "needs one sharding for its result, but those of {} and {} differ",
                      Cited{first}, Cited{value});
  }
}

void CheckOrigin(const Instruction& instruction, Faults& faults) {
  const Origin& origin = *instruction.annotations().origin;
  if (origin.kind != Origin::Kind::kSyntheticCall && !HasStructureOf(origin, instruction.shape())) {
    faults.Add(instruction, "needs an origin with the tuple structure of {}", instruction.shape());
  }
}

}  // namespace hlo
