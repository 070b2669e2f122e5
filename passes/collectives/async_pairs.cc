#include "passes/collectives/async_pairs.h"

#include <algorithm>

namespace hlo {
namespace {

constexpr AsyncOpcodes kAsyncOpcodes[] = {
    {Opcode::kAllGather, Opcode::kAllGatherStart, Opcode::kAllGatherDone},
    {Opcode::kAllReduce, Opcode::kAllReduceStart, Opcode::kAllReduceDone},
    {Opcode::kCollectivePermute, Opcode::kCollectivePermuteStart, Opcode::kCollectivePermuteDone},
};

struct KindOption {
  Opcode opcode;
  std::string_view name;
  bool CollectiveKinds::*member;
};

constexpr KindOption kKindOptions[] = {
    {Opcode::kAllGather, "all_gather", &CollectiveKinds::all_gather},
    {Opcode::kAllReduce, "all_reduce", &CollectiveKinds::all_reduce},
    {Opcode::kAllToAll, "all_to_all", &CollectiveKinds::all_to_all},
    {Opcode::kCollectiveBroadcast, "collective_broadcast", &CollectiveKinds::collective_broadcast},
    {Opcode::kCollectivePermute, "collective_permute", &CollectiveKinds::collective_permute},
    {Opcode::kRaggedAllToAll, "ragged_all_to_all", &CollectiveKinds::ragged_all_to_all},
    {Opcode::kReduceScatter, "reduce_scatter", &CollectiveKinds::reduce_scatter},
};

Instruction* BuildSynchronous(const Instruction& start, const Instruction& done, Rewriter& b) {
  if (!start.Is(Opcode::kAsyncStart)) {
    Instruction* whole = b.Add({*CollectiveStartedBy(start), done.shape(), start.operands(),
                                start.attributes(), start.callees()});
    whole->set_backend_config(start.backend_config());
    return whole;
  }
  const Instruction& wrapped = *start.callee()->root();
  std::vector<Instruction*> operands;
  for (const Instruction* parameter : wrapped.operands())
    operands.push_back(start.operand(parameter->parameter_number()));
  return b.Clone(wrapped, operands);
}

}  // namespace

std::optional<AsyncOpcodes> AsyncOpcodesOf(Opcode any_of_the_three) {
  for (const AsyncOpcodes& row : kAsyncOpcodes) {
    if (row.whole == any_of_the_three || row.start == any_of_the_three ||
        row.done == any_of_the_three)
      return row;
  }
  return std::nullopt;
}

std::vector<PassOption<CollectiveKinds>> CollectiveKinds::Options() {
  std::vector<PassOption<CollectiveKinds>> options;
  for (const KindOption& kind : kKindOptions)
    options.emplace_back(kind.name, kind.member, "Take this kind of collective.");
  return options;
}

bool CollectiveKinds::Has(Opcode opcode) const {
  return std::ranges::any_of(kKindOptions, [&](const KindOption& kind) {
    return kind.opcode == opcode && this->*kind.member;
  });
}

std::optional<Opcode> CollectiveStartedBy(const Instruction& start) {
  if (start.is_opaque()) return std::nullopt;
  if (const auto opcodes = AsyncOpcodesOf(start.opcode()); opcodes && start.Is(opcodes->start))
    return opcodes->whole;
  if (!start.Is(Opcode::kAsyncStart)) return std::nullopt;
  const Computation& wrapper = *start.callee();
  const bool is_whole = start.operand_count() == wrapper.parameter_count() &&
                        wrapper.instruction_count() == wrapper.parameter_count() + 1;
  return is_whole && CollectiveKinds().Has(wrapper.root()->opcode())
             ? std::optional(wrapper.root()->opcode())
             : std::nullopt;
}

std::optional<Opcode> CollectiveEndedBy(const Instruction& done) {
  if (!HasTrait(done.opcode(), kEndsChain) || done.is_opaque()) return std::nullopt;
  const Instruction& start = *done.operand(0);
  return start.user_count() == 1 && !start.is_root() ? CollectiveStartedBy(start) : std::nullopt;
}

// What was to run after the start need not wait for the end, and so follows only what the start
// did.
void MakeSynchronous(Instruction& done, Editor& editor) {
  Instruction& start = *done.operand(0);
  Rewriter& b = editor.At(start);
  Instruction* whole = BuildSynchronous(start, done, b);
  if (start.metadata() != nullptr) whole->set_metadata(start.metadata());
  if (!start.Is(Opcode::kAsyncStart))
    whole->mutable_annotations().frontend_attributes = start.annotations().frontend_attributes;
  whole->SetFrontendAttribute("async_collective_name", start.name());
  if (!whole->sharding()) whole->set_sharding(done.sharding());
  for (Instruction* before : start.control_predecessors()) whole->AddControlPredecessor(before);
  done.RemoveControlPredecessor(&start);
  b.Substitute(&done, whole);
  Computation* wrapper = start.Is(Opcode::kAsyncStart) ? start.callee() : nullptr;
  b.Remove(&start);
  if (wrapper != nullptr && wrapper->call_sites().empty()) editor.Remove(*wrapper);
  editor.NoteChange();
}

}  // namespace hlo
