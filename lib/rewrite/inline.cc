// Replaces one call by a copy of its callee.

#include "lib/rewrite/inline.h"

#include <optional>
#include <string_view>

#include "lib/ir/schedule.h"
#include "lib/ir/walk.h"
#include "lib/rewrite/clone.h"
#include "lib/rewrite/inherit.h"
#include "lib/support/check.h"

namespace hlo {
namespace {

bool IsFusible(const Instruction& instruction, SideEffects& effects) {
  switch (instruction.opcode()) {
    case Opcode::kCall:
    case Opcode::kConditional:
    case Opcode::kDomain:
    case Opcode::kWhile:
      return false;
    case Opcode::kFusion:
    case Opcode::kMap:
    case Opcode::kReduce:
    case Opcode::kReduceWindow:
      return true;
    case Opcode::kRng:
      return instruction.user_count() <= 1;
    default:
      return !effects.Has(instruction);
  }
}

// What is left of the call's frontend attributes passes to its replacement.
void DropCompositeAttributes(Instruction& call) {
  for (const std::string_view key :
       {"composite.name", "composite.attributes", "composite.version"}) {
    call.SetFrontendAttribute(key, std::nullopt);
  }
}

}  // namespace

void InheritFusionRequests(const Instruction& call, Instruction& instruction) {
  const std::string_view strength =
      call.FrontendAttribute("MUST_FUSE") ? "MUST_FUSE" : "MAXIMAL_FUSE";
  for (const std::string_view key : {strength, std::string_view("mosaic_fusion_group")}) {
    const std::optional<std::string_view> value = call.FrontendAttribute(key);
    if (value && !instruction.FrontendAttribute(key)) instruction.SetFrontendAttribute(key, value);
  }
}

InstructionSpan Inliner::OrderOf(Computation& callee) {
  const auto [entry, is_new] = orders_.try_emplace(&callee);
  if (is_new) {
    UpdateSchedule(callee);
    entry->second = WalkOrder(callee);
  }
  return entry->second;
}

void Inliner::CopyBody(Instruction& call, Splice& splice, SideEffects& effects) {
  if (call.Get(attr::kIsComposite)) DropCompositeAttributes(call);
  const bool has_attributes = static_cast<bool>(call.annotations().frontend_attributes);
  context_.Enter(call);
  splice.Copy([&](const Instruction& original, InstructionSpan operands) {
    Instruction* copy = CloneInstruction(original, operands, *call.parent());
    if (has_attributes && IsFusible(original, effects)) InheritFusionRequests(call, *copy);
    context_.NestOrigin(original, *copy);
    context_.NestMetadata(original.id(), *copy);
    return copy;
  });
}

// The result keeps the origin that it has, and does not get the call's.
void Inliner::ReplaceCall(Instruction& call, Instruction* result, Rewriter& rewriter) {
  if (const Interned<Origin> origin = OriginOf(*result)) {
    result->mutable_annotations().origin = origin;
  }
  if (call.annotations().origin) call.mutable_annotations().origin = {};
  context_.Settle(call);
  context_.Settle(*result);
  const bool replaced = rewriter.Replace(&call, result, {.relay = true, .keep_operands = true});
  HLO_CHECK(replaced);
}

void Inliner::Inline(Instruction& call, Rewriter& rewriter, Observer observe) {
  const InstructionSpan order = OrderOf(*call.callee());
  Splice splice(call, order, rewriter.effects());
  CopyBody(call, splice, rewriter.effects());
  for (const Instruction* original : order) observe(*original, splice.CounterpartOf(*original));
  ReplaceCall(call, splice.Result(), rewriter);
}

void Inliner::InlineAndConsume(Instruction& call, Rewriter& rewriter) {
  Computation* callee = call.callee();
  Splice splice(call, OrderOf(*callee), rewriter.effects());
  const bool moves = !call.annotations().frontend_attributes && splice.MayMove();
  if (moves) {
    context_.Enter(call);
    splice.Move([&](uint32_t old_id, Instruction& moved) { context_.NestMetadata(old_id, moved); });
  } else {
    CopyBody(call, splice, rewriter.effects());
  }
  ReplaceCall(call, splice.Result(), rewriter);
  if (!moves) return;
  orders_.erase(callee);
  call.module().RemoveComputation(callee);
}

absl::StatusOr<InlinedInstructions> InlineCall(Instruction& call, SideEffects& effects) {
  if (!call.Is(Opcode::kCall)) {
    return ErrorAt(call, "only a call can be inlined, but '", call.name(), "' is ", call.opcode());
  }
  if (call.is_opaque() || call.is_removed()) {
    return ErrorAt(call, "'", call.name(), "' cannot be inlined: it ",
                   call.is_removed() ? "has been removed" : "has unknown attributes");
  }
  if (!Compatible(call.shape(), call.callee()->root()->shape()) ||
      call.operand_count() != call.callee()->parameter_count()) {
    return ErrorAt(call, "'", call.name(), "' does not fit the signature of its callee");
  }
  InlinedInstructions counterparts;
  Rewriter rewriter(*call.parent(), effects);
  Inliner(call.module())
      .Inline(call, rewriter, [&](const Instruction& original, Instruction* copy) {
        counterparts[&original] = copy;
      });
  return counterparts;
}

absl::StatusOr<InlinedInstructions> InlineCall(Instruction& call) {
  SideEffects effects;
  return InlineCall(call, effects);
}

}  // namespace hlo
