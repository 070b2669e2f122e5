#include "lib/types/sharding.h"

#include <algorithm>
#include <utility>

namespace hlo {
namespace {

bool HasShardingMetadata(Interned<Sharding> sharding) {
  return !sharding->metadata.empty() ||
         std::any_of(sharding->leaves.begin(), sharding->leaves.end(), HasShardingMetadata);
}

// Where there is no mesh, newer versions of XLA keep the reduction in an entry of the metadata.
std::string_view ReductionInMetadata(const Sharding& sharding) {
  for (const std::string& entry : sharding.metadata) {
    if (entry.starts_with(R"(op_type="sdy::reduction_op" op_name="M)")) return entry;
  }
  return {};
}

int64_t LeavesBefore(Shape tuple, int64_t index) {
  const bool flat =
      tuple.leaf_count() == tuple.tuple_size() && tuple.node_count() == tuple.tuple_size() + 1;
  if (flat) return index;
  int64_t count = 0;
  for (const Shape element : tuple.elements().first(index)) count += element.leaf_count();
  return count;
}

}  // namespace

Interned<Sharding> Sharding::Replicated() {
  static const Interned<Sharding> replicated(Sharding{});
  return replicated;
}

Interned<Sharding> Sharding::OnDevice(int64_t device) {
  return Interned<Sharding>(Sharding{.kind = Kind::kMaximal, .device = device});
}

Interned<Sharding> Sharding::Tuple(std::vector<Interned<Sharding>> leaves) {
  return Interned<Sharding>(Sharding{.kind = Kind::kTuple, .leaves = std::move(leaves)});
}

std::optional<int64_t> Sharding::UniqueDevice() const {
  if (kind == Kind::kMaximal) return device;
  if (kind == Kind::kNamed) return named.mesh.maximal_device;
  if (leaves.empty()) return std::nullopt;
  const std::optional<int64_t> first = leaves.front()->UniqueDevice();
  for (const Interned<Sharding> leaf : leaves) {
    if (leaf->UniqueDevice() != first) return std::nullopt;
  }
  return first;
}

Interned<Sharding> WithoutMetadata(Interned<Sharding> sharding) {
  if (!sharding || !HasShardingMetadata(sharding)) return sharding;
  Sharding bare = *sharding;
  bare.metadata.clear();
  for (Interned<Sharding>& leaf : bare.leaves) leaf = WithoutMetadata(leaf);
  return Interned<Sharding>(std::move(bare));
}

bool SameSharding(Interned<Sharding> a, Interned<Sharding> b) {
  if (a == b) return true;
  if (!a || !b || a->kind != b->kind || a->reduction != b->reduction) return false;
  if (a->is_tuple()) {
    return std::equal(a->leaves.begin(), a->leaves.end(), b->leaves.begin(), b->leaves.end(),
                      SameSharding);
  }
  if (a->kind == Sharding::Kind::kNamed) return WithoutMetadata(a) == WithoutMetadata(b);
  return a->device == b->device && a->tiles == b->tiles && a->subgroups == b->subgroups &&
         a->devices == b->devices && a->shard_group == b->shard_group &&
         ReductionInMetadata(*a) == ReductionInMetadata(*b);
}

Interned<Sharding> RepeatForLeaves(Interned<Sharding> sharding, Shape shape) {
  if (!sharding || sharding->is_tuple() || !shape.is_tuple()) return sharding;
  return Sharding::Tuple(std::vector(std::max<size_t>(shape.leaf_count(), 1), sharding));
}

Interned<Sharding> ElementSharding(Interned<Sharding> sharding, Shape shape, int64_t index) {
  const Shape element = shape.element(index);
  if (!sharding || !sharding->is_tuple()) return RepeatForLeaves(sharding, element);
  const int64_t offset = LeavesBefore(shape, index);
  // Parsing does not check that there is a sharding for every leaf.
  if (offset + element.leaf_count() > sharding->leaves.size()) return {};
  const auto first = sharding->leaves.begin() + offset;
  return element.is_tuple() ? Sharding::Tuple({first, first + element.leaf_count()}) : *first;
}

Interned<Sharding> JoinShardings(absl::Span<const Interned<Sharding>> elements, Shape tuple) {
  std::vector<Interned<Sharding>> leaves;
  for (size_t i = 0; i < elements.size(); ++i) {
    const Interned<Sharding> element = elements[i];
    if (!element) return {};
    const int64_t leaf_count = tuple.element(i).leaf_count();
    if (!element->is_tuple()) {
      leaves.insert(leaves.end(), leaf_count, element);
    } else if (leaf_count > 0) {
      leaves.insert(leaves.end(), element->leaves.begin(), element->leaves.end());
    }
  }
  return Sharding::Tuple(std::move(leaves));
}

}  // namespace hlo
