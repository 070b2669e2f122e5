// Lowers the array form of all-to-all to the tuple form, between slices and a concatenate.

#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

constexpr int64_t kMaxAllToAllPieces = 1 << 16;

Value DecomposeAllToAll(const Instruction& exchange) {
  if (!exchange.Has(attr::kDimensions) || exchange.Get(attr::kConstrainLayout)) return {};
  const Value x = exchange.operand(0);
  const int64_t dimension = exchange.Get(attr::kDimensions)[0];
  const ReplicaGroups& groups = exchange.Get(attr::kReplicaGroups);
  const ModuleConfig& config = exchange.module().config();
  if (groups.group_count() == 0 && config.proto_remains != nullptr) {
    return Unsupported("it names no groups, and a proto does not say how many devices there are");
  }
  const int64_t everyone =
      exchange.Has(attr::kChannelId) ? config.num_partitions : config.replica_count;
  const int64_t count = groups.group_count() != 0 ? groups.group_size(0) : everyone;
  if (count <= 0 || count > kMaxAllToAllPieces || x.size(dimension) % count != 0) {
    return Unsupported("its dimension cannot be cut into ", count, " pieces");
  }
  const int64_t size = x.size(dimension) / count;
  Values pieces;
  for (int64_t i = 0; i < count; ++i)
    pieces.push_back(SliceIn(x, dimension, {i * size, (i + 1) * size}));
  return Concatenate(
      Unpack(Apply(Opcode::kAllToAll, pieces, exchange.attributes().Without(attr::kDimensions))),
      dimension);
}

PassResult RunAllToAllDecomposer(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kAllToAll}, DecomposeAllToAll);
}

}  // namespace

PassInfo DescribeAllToAllDecomposer() {
  return DescribePass("all_to_all_decomposer", "Lowers all-to-all of an array to that of a tuple.",
                      RunAllToAllDecomposer)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
