// Lowers collective-broadcast to an all-to-all, whose groups have the same meaning: each device
// sends its array to all, and keeps what the first of its group has sent.

#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

Value ExpandCollectiveBroadcast(const Instruction& broadcast) {
  if (broadcast.operand_count() != 1 || !broadcast.shape().is_array()) {
    return Unsupported("it has more than one array, or chooses its sender at run time");
  }
  const ReplicaGroups& groups = broadcast.Get(attr::kReplicaGroups);
  const ModuleConfig& config = broadcast.module().config();
  const int64_t everyone =
      broadcast.Has(attr::kChannelId) ? config.num_partitions : config.replica_count;
  const int64_t size = groups.group_count() != 0 ? groups.group_size(0) : everyone;
  for (int64_t g = 1; g < groups.group_count(); ++g) {
    if (groups.group_size(g) != size) return Unsupported("its groups differ in size");
  }
  if (size == 0 || (groups.group_count() != 0 && groups.group_count() * size < everyone)) {
    return Unsupported("its groups leave out some devices");
  }
  const Value x = broadcast.operand(0);
  const Value copies = Broadcast(x, Concatenated({size}, x.sizes()), Sequence(1, x.rank() + 1));
  Attributes attributes = broadcast.attributes().With(attr::kDimensions, IntList{0});
  if (groups.group_count() == 0) {  // XLA's CPU compiler wants them spelled out.
    ReplicaGroups one;
    one.form = ReplicaGroups::Form::kIota;
    one.iota_group_count = 1;
    one.iota_group_size = size;
    one.iota = DeviceList::Iota({size}, {0});
    attributes = attributes.With(attr::kReplicaGroups, one);
  }
  const Value received = Apply(Opcode::kAllToAll, {copies}, attributes);
  return Squeeze(SliceIn(received, 0, {0, 1}), 0);
}

PassResult RunCollectiveBroadcastExpander(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kCollectiveBroadcast}, ExpandCollectiveBroadcast);
}

}  // namespace

// The validator takes another kind of collective for another side effect.
PassInfo DescribeCollectiveBroadcastExpander() {
  return DescribePass("collective-broadcast-expander", "Lowers collective-broadcast to all-to-all.",
                      RunCollectiveBroadcastExpander)
      .Keeping(Keeps::kValidity);
}

}  // namespace hlo
