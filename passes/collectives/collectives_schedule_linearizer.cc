// Orders the collectives of each computation by control edges, so that all devices issue them
// alike.

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/ir/walk.h"
#include "lib/rewrite/editor.h"
#include "passes/collectives/async_pairs.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// Whether `to` depends on `from`, by a path that stays at or before the position `ceiling`.
bool Reaches(const Instruction* from, const Instruction* to, const std::vector<size_t>& positions,
             size_t ceiling) {
  std::vector<const Instruction*> pending = {from};
  absl::flat_hash_set<const Instruction*> seen;
  while (!pending.empty()) {
    const Instruction* x = pending.back();
    pending.pop_back();
    if (x == to) return true;
    for (const InstructionSpan followers : {x->users(), x->control_successors()}) {
      for (const Instruction* next : followers) {
        if (positions[next->id()] <= ceiling && seen.insert(next).second) pending.push_back(next);
      }
    }
  }
  return false;
}

// As in XLA, permutes are left out: they pair up by their channels and devices.
bool IssuesGroupCollective(const Instruction& x) {
  const Opcode whole =
      x.Is(Opcode::kAsyncStart) ? Opcode::kUnknown : CollectiveStartedBy(x).value_or(x.opcode());
  return whole != Opcode::kCollectivePermute && CollectiveKinds().Has(whole);
}

void Linearize(Computation& computation, Editor& editor) {
  const std::vector<Instruction*> order = ExecutionOrder(computation);
  std::vector<size_t> positions(computation.id_bound());
  for (size_t p = 0; p < order.size(); ++p) positions[order[p]->id()] = p;
  Instruction* previous = nullptr;
  size_t last_done = 0;  // No new edge starts later, so nothing later leads back.
  for (Instruction* start : order) {
    if (!IssuesGroupCollective(*start)) continue;
    if (previous != nullptr && !Reaches(previous, start, positions, positions[start->id()]) &&
        !Reaches(start, previous, positions, last_done)) {
      start->AddControlPredecessor(previous);
      editor.NoteChange();
    }
    previous = OpensAsyncChain(*start) && start->user_count() != 0 ? start->users()[0] : start;
    last_done = std::max(last_done, positions[previous->id()]);
  }
}

PassResult RunCollectivesScheduleLinearizer(Module& module, const PassContext& context) {
  Editor editor(module, context);
  editor.ForEachComputation({}, [&](Computation& computation) { Linearize(computation, editor); });
  return editor.Finish();
}

}  // namespace

PassInfo DescribeCollectivesScheduleLinearizer() {
  return DescribePass("collectives-schedule-linearizer", "Orders collectives by control edges.",
                      RunCollectivesScheduleLinearizer)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
