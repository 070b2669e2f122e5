#include "lib/rewrite/editor.h"

#include <algorithm>
#include <utility>

#include "lib/analysis/by_opcode.h"
#include "lib/analysis/conventions.h"
#include "lib/analysis/run_time_sizes.h"
#include "lib/build/materialize.h"
#include "lib/ir/walk.h"

namespace hlo {
namespace {

// `found` is in creation order.
void PutInOrder(Walk::Order order, std::vector<Instruction*>& found) {
  if (order == Walk::Order::kCreation || found.size() < 2) return;
  const Computation& computation = *found.front()->parent();
  std::vector<bool> is_found(computation.id_bound());
  for (const Instruction* instruction : found) is_found[instruction->id()] = true;
  found = order == Walk::Order::kPost ? PostOrder(computation) : WalkOrder(computation);
  std::erase_if(found, [&](const Instruction* i) { return !is_found[i->id()]; });
}

}  // namespace

Editor::Editor(Module& module, PassContext context)
    : module_(module), context_(std::move(context)) {}

Editor::~Editor() { Finish().IgnoreError(); }

bool Editor::after_backend() {
  if (!after_backend_) after_backend_ = IsAfterBackend(module_);
  return *after_backend_;
}

const RunTimeSizes& Editor::run_time_sizes() {
  if (run_time_sizes_ == nullptr) run_time_sizes_ = std::make_unique<RunTimeSizes>(module_);
  return *run_time_sizes_;
}

bool Editor::HasRunTimeSize(const Instruction& instruction) {
  return run_time_sizes().Affect(instruction);
}

bool Editor::HasRunTimeSize(const Computation& computation) {
  const auto has_one = [this](const Instruction* x) { return HasRunTimeSize(*x); };
  return run_time_sizes().any() && std::ranges::any_of(computation.instructions(), has_one);
}

bool Editor::Includes(const Computation& computation, const Walk& walk) const {
  const auto may_have = [&](Opcode opcode) { return computation.MayHave(opcode); };
  return (walk.fusions || !computation.is_fused()) &&
         (walk.opcodes.empty() || std::ranges::any_of(walk.opcodes, may_have)) &&
         (walk.async_wrappers || computation.async_start() == nullptr) &&
         context_.Includes(computation);
}

void Editor::ForEachComputation(const Walk& walk, absl::FunctionRef<void(Computation&)> visit) {
  const auto is_included = [&](const Computation* c) { return Includes(*c, walk); };
  if (std::ranges::none_of(module_.computations(), is_included)) return;
  for (Computation* computation : CalleesFirstOrder(module_)) {
    if (ok() && computation->is_in_module() && is_included(computation)) visit(*computation);
  }
}

void Editor::ForEachChangedComputation(const Walk& walk,
                                       absl::FunctionRef<void(Computation&)> visit) {
  if (context_.last_run == nullptr) return ForEachComputation(walk, visit);
  // Run-time sizes also pass from callers to callees.
  const bool is_static = std::ranges::none_of(module_.computations(), MayGiveRunTimeSize);
  const LastRun last =
      std::exchange(*context_.last_run, {is_static ? module_.edit_count() : 0, after_backend()});
  if (!is_static || last.edit_count == 0 || last.edit_count < module_.last_header_edit() ||
      last.after_backend != after_backend()) {
    return ForEachComputation(walk, visit);
  }
  std::vector<bool> calls_changed(module_.id_bound());
  for (Computation* computation : CalleesFirstOrder(module_)) {
    if (!ok() || !computation->is_in_module()) continue;
    const auto is_changed = [&] {
      return computation->last_edit() > last.edit_count || calls_changed[computation->id()];
    };
    if ((is_changed() || computation->is_fused()) && Includes(*computation, walk)) {
      visit(*computation);
    }
    if (!is_changed()) continue;
    calls_changed.resize(module_.id_bound());
    for (const CallSite site : computation->call_sites()) {
      calls_changed[site.instruction->parent()->id()] = true;
    }
  }
}

void Editor::ForEach(const Walk& walk, absl::FunctionRef<void(Instruction&)> visit) {
  ForEach(
      walk, [](const Instruction& /*instruction*/) { return true; }, visit);
}

void Editor::ForEach(const Walk& walk, absl::FunctionRef<bool(const Instruction&)> wanted,
                     absl::FunctionRef<void(Instruction&)> visit) {
  ForEachComputation(walk, [&](Computation& computation) {
    std::vector<Instruction*> found = walk.opcodes.empty()
                                          ? computation.instructions().ToVector()
                                          : InstructionsWithAny(walk.opcodes, computation);
    std::erase_if(found, [&](const Instruction* i) { return i->is_opaque() || !wanted(*i); });
    PutInOrder(walk.order, found);
    for (Instruction* instruction : found) {
      if (ok() && !instruction->is_removed()) visit(*instruction);
    }
  });
}

void Editor::ReplaceEach(const Walk& walk, absl::FunctionRef<Value(Instruction&)> replacement) {
  ForEach(walk, [&](Instruction& instruction) { Replace(instruction, replacement(instruction)); });
}

bool Editor::Replace(Instruction& old_value, const Value& value, ReplaceOptions options) {
  if (value.is_null() || value.instruction() == &old_value || !ok()) return false;
  if (absl::IsUnimplemented(value.status())) {
    Decline(old_value, MessageOf(value.status()));
    return false;
  }
  Rewriter& rewriter = At(old_value);
  const bool had_effect = effects_.Has(old_value);
  Instruction* replacement =
      rewriter.Build(options.any_shape ? value : Conform(value, old_value.shape()));
  const auto has_effect = [this](const Instruction* built) { return effects_.Has(*built); };
  if (!had_effect && std::ranges::any_of(rewriter.built(), has_effect)) effects_ = SideEffects();
  return ReplaceAsIs(old_value, replacement, options);
}

bool Editor::ReplaceAsIs(Instruction& old_value, Instruction* replacement, ReplaceOptions options) {
  Rewriter& rewriter = RewriterOf(*old_value.parent());
  if (rewriter.source() != &old_value) rewriter.BuildFor(&old_value);
  if (ok() && rewriter.Replace(&old_value, replacement, options)) return NoteChange();
  rewriter.DiscardUnused();
  return false;
}

void Editor::ReplaceOperand(Instruction& user, int64_t i, const Value& value) {
  Instruction& old_operand = *user.operand(i);
  Instruction* operand = At(user).Build(value);
  if (!ok()) return;
  user.SetOperand(i, operand);
  NoteChange();
  if (!effects_.Has(old_operand)) Prune(old_operand);
}

bool Editor::Prune(Instruction& instruction, PruneOptions options) {
  return NoteChange(PruneInstruction(instruction, effects_, options));
}

void Editor::SetCallee(CallSite site, Computation& callee) {
  site.instruction->SetCallee(site.slot, &callee);
  NoteChange();
}

void Editor::Remove(Computation& computation) {
  module_.RemoveComputation(&computation);
  NoteChange();
}

Rewriter& Editor::RewriterOf(Computation& computation) {
  if (last_rewriter_ != nullptr && &last_rewriter_->computation() == &computation) {
    return *last_rewriter_;
  }
  std::unique_ptr<Rewriter>& rewriter = rewriters_[&computation];
  if (rewriter == nullptr) {
    rewriter = std::make_unique<Rewriter>(computation, effects_);
    rewriter->ReportTo(status_);
    rewriter->KeepWithin(context_.target);
  }
  last_rewriter_ = rewriter.get();
  return *rewriter;
}

Rewriter& Editor::In(Computation& computation) {
  Rewriter& rewriter = RewriterOf(computation);
  rewriter.BuildFor(nullptr);
  return rewriter;
}

Rewriter& Editor::At(const Instruction& source) {
  Rewriter& rewriter = RewriterOf(*source.parent());
  rewriter.BuildFor(&source);
  return rewriter;
}

void Editor::Decline(const Instruction& instruction, std::string_view reason) const {
  if (context_.on_declined) context_.on_declined(instruction, reason);
}

bool Editor::Check(absl::Status status) {
  const bool fine = status.ok();
  status_.Update(std::move(status));
  return fine;
}

PassResult Editor::Finish() {
  const bool changed = std::exchange(changed_, false);
  if (changed || !rewriters_.empty()) module_.Compact();
  rewriters_.clear();
  last_rewriter_ = nullptr;
  return ok() ? PassResult(changed) : status_;
}

}  // namespace hlo
