// What one instruction takes from another, apart from its uses and control edges.

#include "lib/rewrite/inherit.h"

#include <algorithm>
#include <optional>
#include <string_view>

namespace hlo {
namespace {

bool SameStructureAndRanks(Shape a, Shape b) {
  if (a == b) return true;
  if (a.is_array() || b.is_array()) return a.is_array() && b.is_array() && a.rank() == b.rank();
  return a.element_type() == b.element_type() &&
         std::equal(a.elements().begin(), a.elements().end(), b.elements().begin(),
                    b.elements().end(), SameStructureAndRanks);
}

// Whether `sharding` equals all the others that are tied together by `holder`, if that is a loop or
// a conditional. `changing` is the one that is about to get it.
bool FitsControlFlow(const Instruction& holder, const Instruction* changing,
                     Interned<Sharding> sharding) {
  const auto fits = [&](const Instruction* tied) {
    return tied == changing || !tied->sharding() || SameSharding(tied->sharding(), sharding);
  };
  if (holder.Is(Opcode::kWhile)) {
    return fits(&holder) && fits(holder.while_body()->root()) &&
           fits(holder.while_body()->parameter(0)) && fits(holder.while_condition()->parameter(0));
  }
  if (!holder.Is(Opcode::kConditional)) return true;
  return fits(&holder) && std::ranges::all_of(holder.callees(), [&](const Computation* branch) {
           return fits(branch->root());
         });
}

}  // namespace

void DeriveFrom(const Instruction& source, Instruction& instruction) {
  instruction.set_metadata(source.metadata());
  if (source.Has(attr::kResultAccuracy) &&
      TakesAttribute(instruction.opcode(), attr::kResultAccuracy.id)) {
    instruction.Set(attr::kResultAccuracy, source.Get(attr::kResultAccuracy));
  }

  const Annotations& theirs = source.annotations();
  Annotations ours = instruction.annotations();
  ours.statistics = theirs.statistics;
  ours.frontend_attributes = theirs.frontend_attributes;
  // These two move dimensions, so equal ranks do not make a sharding fit.
  const bool rearranges = instruction.Is(Opcode::kReshape) || instruction.Is(Opcode::kTranspose);
  if (theirs.sharding && !rearranges &&
      SameStructureAndRanks(source.shape(), instruction.shape())) {
    ours.sharding = theirs.sharding;
  }
  if (source.opcode() == instruction.opcode()) {
    ours.backend_config = theirs.backend_config;
    ours.proto_fields = theirs.proto_fields;
  }
  if (ours == instruction.annotations()) return;
  instruction.set_annotations(ours);

  constexpr std::string_view kComputeType = "_xla_compute_type";
  if (instruction.FrontendAttribute(kComputeType)) {
    instruction.SetFrontendAttribute(kComputeType, std::nullopt);
  }
}

void InheritMissing(const Instruction& old_value, Instruction& replacement) {
  if (replacement.op_name().empty() && !old_value.op_name().empty()) {
    replacement.set_metadata(old_value.metadata());
  }
  const Annotations& theirs = old_value.annotations();
  if (theirs.frontend_attributes && !replacement.annotations().frontend_attributes) {
    replacement.mutable_annotations().frontend_attributes = theirs.frontend_attributes;
  }
  if (theirs.sharding && !replacement.sharding() &&
      SameStructureAndRanks(old_value.shape(), replacement.shape()) &&
      MayHaveSharding(replacement, theirs.sharding)) {
    replacement.set_sharding(theirs.sharding);
  }
}

Interned<Origin> OriginOf(const Instruction& instruction) {
  // Asking about every link of a long chain must not be quadratic.
  constexpr int kMaxTuplesSearched = 32;
  const Instruction* value = &instruction;
  for (int i = 0; i < kMaxTuplesSearched && value->Is(Opcode::kGetTupleElement) &&
                  !value->annotations().origin && value->operand(0)->Is(Opcode::kTuple);
       ++i) {
    value = value->operand(0)->operand(value->Get(attr::kIndex));
  }
  return value->annotations().origin;
}

bool MayHaveSharding(const Instruction& instruction, Interned<Sharding> sharding) {
  const Computation& computation = *instruction.parent();
  if (instruction.is_root() && !RootMayHaveSharding(computation, sharding)) return false;
  if (!instruction.Is(Opcode::kParameter)) {
    return FitsControlFlow(instruction, &instruction, sharding);
  }
  return std::ranges::all_of(computation.call_sites(), [&](CallSite site) {
    return !site.instruction->Is(Opcode::kWhile) ||
           FitsControlFlow(*site.instruction, &instruction, sharding);
  });
}

bool RootMayHaveSharding(const Computation& computation, Interned<Sharding> sharding) {
  if (!sharding) return true;
  // A root that is also the parameter keeps its own sharding when another root takes over.
  const Instruction* root = computation.root();
  const Instruction* changing = root->Is(Opcode::kParameter) ? nullptr : root;
  return std::ranges::all_of(computation.call_sites(), [&](CallSite site) {
    const bool is_condition = site.instruction->Is(Opcode::kWhile) && site.slot == 1;
    return is_condition || FitsControlFlow(*site.instruction, changing, sharding);
  });
}

}  // namespace hlo
