// Applies patterns to a module, and says why one did not apply.

#include <algorithm>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "lib/analysis/conventions.h"
#include "lib/analysis/target.h"
#include "lib/ir/walk.h"
#include "lib/patterns/pattern_set.h"
#include "lib/patterns/replace.h"
#include "lib/support/diagnostic.h"

namespace hlo {
namespace patterns {
namespace {

class PatternApplier {
 public:
  // The notes are about `watched`, which may be null.
  PatternApplier(absl::Span<const std::shared_ptr<const Pattern>> patterns, Module& module,
                 const PassContext& context, const Instruction* watched = nullptr)
      : patterns_(patterns), editor_(module, context), rules_(context.rules), watched_(watched) {}

  PassResult Run() {
    Walk walk;
    for (const std::shared_ptr<const Pattern>& pattern : patterns_) {
      walk.opcodes.push_back(pattern->skeleton[kMatch]->entry()->root()->opcode());
      if (rules_ != nullptr) rules_->counts.try_emplace(pattern->name, 0);
    }
    if (watched_ != nullptr) walk.opcodes.clear();
    editor_.ForEachComputation(walk, [&](const Computation& computation) {
      const std::vector<Instruction*> order = PostOrder(computation);
      for (auto root = order.rbegin(); root != order.rend(); ++root) {
        if (!(*root)->is_removed()) TryEach(**root);
      }
    });
    return editor_.Finish();
  }

  const std::vector<std::string>& notes() const { return notes_; }

 private:
  void TryEach(Instruction& root) {
    for (const std::shared_ptr<const Pattern>& pattern : patterns_) {
      if (rules_ != nullptr && rules_->exhausted()) return;
      std::string why;
      const bool is_watched = &root == watched_;
      const std::optional<Match> match =
          matcher_.Find(*pattern, kMatch, root, is_watched ? &why : nullptr);
      if (match) why = Apply(*match);
      if (match && why.empty()) return NoteApplied(*pattern, *match);
      if (is_watched) notes_.push_back(StrCat(pattern->name, " does not match: ", why));
    }
  }

  void NoteApplied(const Pattern& pattern, const Match& match) {
    const Instruction& root = *match.steps[0].found;
    if (rules_ != nullptr) rules_->Record(pattern.name, root.location());
    if (&root == watched_) {
      notes_.push_back(StrCat(pattern.name, " matches"));
    } else if (watched_ != nullptr && watched_->is_removed() && notes_.empty()) {
      notes_.push_back(
          StrCat("it is a part of what ", pattern.name, " matches at '", root.name(), "'"));
    }
  }

  // Empty, or why it cannot.
  std::string Apply(const Match& match) {
    const Computation& replacement = *(*match.instance)[kReplace]->entry();
    const Target* target = editor_.context().target;
    for (const Instruction* i : replacement.instructions()) {
      if (target == nullptr || !i->Is(Opcode::kCustomCall) || target->HasOperation(*i)) continue;
      return StrCat("the target lacks the custom call ", Quoted{i->Get(attr::kCustomCallTarget)});
    }
    for (const Match::Step& step : match.steps) {
      if (editor_.HasRunTimeSize(*step.found)) {
        return StrCat("'", step.found->name(), "' may have a size that is only known at run time");
      }
      if (editor_.after_backend() && !KeepsBuffers(step, replacement)) {
        return StrCat("a backend has fixed the layout or the buffer of '", step.found->name(), "'");
      }
    }
    if (ReplaceMatch(match, kReplace, editor_)) return "";
    return "its replacement would leave the target, or break a sharding or an ordering";
  }

  // An input is read later than it was. It is judged once, by the users that the backend gave it.
  bool KeepsBuffers(const Match::Step& step, const Computation& replacement) {
    if (step.found->shape() != step.written->shape() || step.found->Is(Opcode::kCopy)) return false;
    if (!step.written->Is(Opcode::kParameter)) return true;
    const auto [is_at_risk, is_new] = may_be_overwritten_.try_emplace(step.found);
    if (is_new) is_at_risk->second = MayBeOverwritten(*step.found);
    return !is_at_risk->second &&
           IsLeftIntact(*replacement.parameter(step.written->parameter_number()));
  }

  static bool IsLeftIntact(const Instruction& input) {
    const auto is_plain_call = [](const Instruction* user) {
      return user->Is(Opcode::kCustomCall) && !user->Has(attr::kOutputToOperandAliasing);
    };
    return IsOnlyRead(input) ||
           (!input.is_root() && std::ranges::all_of(input.users(), is_plain_call));
  }

  absl::Span<const std::shared_ptr<const Pattern>> patterns_;
  Editor editor_;
  RuleLog* rules_;
  Matcher matcher_;
  absl::flat_hash_map<const Instruction*, bool> may_be_overwritten_;
  const Instruction* watched_;
  std::vector<std::string> notes_;
};

}  // namespace
}  // namespace patterns

PassResult PatternSet::Apply(Module& module, const PassContext& context) const {
  return patterns::PatternApplier(patterns_, module, context).Run();
}

absl::StatusOr<std::string> PatternSet::Explain(const Module& module, std::string_view instruction,
                                                const PassContext& context) const {
  const std::unique_ptr<Module> copy = module.Clone();
  const Instruction* watched = copy->FindInstruction(instruction);
  if (watched == nullptr) {
    return Error("no instruction is named '", instruction, "' when the patterns are tried");
  }
  PassContext quiet = context;
  quiet.rules = nullptr;
  patterns::PatternApplier applier(patterns_, *copy, quiet, watched);
  HLO_RETURN_IF_ERROR(applier.Run().status());
  std::vector<std::string> notes = applier.notes();
  if (notes.empty())
    notes = {"no pattern is tried in a fusion, in an async wrapper or on another thread"};
  std::string text = RenderMessage(module.source(), watched->location(), "note",
                                   StrCat("at '", instruction, "':"));
  for (const std::string& note : notes) text += StrCat("\nnote: ", note);
  return text + '\n';
}

}  // namespace hlo
