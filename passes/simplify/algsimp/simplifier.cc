#include "passes/simplify/algsimp/simplifier.h"

#include <bit>
#include <vector>

#include "lib/rewrite/editor.h"
#include "passes/simplify/algsimp/replacer.h"
#include "passes/simplify/algsimp/rule_index.h"

namespace hlo::algsimp {
namespace {

// Rewrites for each instruction of a computation. Real programs stay below one; the bound keeps the
// time linear where many users each sink through the same long chain.
constexpr int64_t kRewritesPerInstruction = 16;
// Moving this many users to a replacement counts as one more rewrite.
constexpr int64_t kUsersPerRewrite = 16;

// How far from an edit, in edges and in users or operands at each, a rule can come to match.
constexpr int kPatternDepth = 3;
constexpr size_t kPatternWidth = 4;

class Simplifier {
 public:
  Simplifier(Editor& editor, absl::Span<const Rule* const> rules)
      : editor_(editor), log_(editor.context().rules), index_(rules), replacer_(editor) {}

  void Run(Computation& computation) {
    rewrites_left_ = kRewritesPerInstruction * (computation.instruction_count() + 1);
    first_new_id_ = computation.id_bound();
    states_.assign(computation.id_bound(), State::kWaiting);
    for (Instruction* instruction : computation.instructions()) {
      if (StateOf(*instruction) != State::kWaiting) continue;
      if (HasWaitingOperand(*instruction)) {
        stack_.push_back(instruction);
      } else {
        Visit(*instruction);
      }
      if (!stack_.empty()) Drain();
    }
  }

 private:
  enum class State : uint8_t { kWaiting, kEntered, kDone };

  State& StateOf(const Instruction& instruction) { return states_[instruction.id()]; }

  [[gnu::always_inline]] bool HasWaitingOperand(const Instruction& instruction) {
    for (const Instruction* operand : instruction.operands()) {
      if (StateOf(*operand) == State::kWaiting) return true;
    }
    return false;
  }

  // Visits what is on the stack, each instruction after its operands.
  void Drain() {
    while (!stack_.empty()) {
      Instruction* instruction = stack_.back();
      State& state = StateOf(*instruction);
      if (state == State::kWaiting && !instruction->is_removed()) {
        state = State::kEntered;
        for (Instruction* operand : instruction->operands()) {
          if (StateOf(*operand) == State::kWaiting) stack_.push_back(operand);
        }
        if (stack_.back() != instruction) continue;
      }
      stack_.pop_back();
      if (state != State::kDone && !instruction->is_removed()) Visit(*instruction);
    }
  }

  [[gnu::always_inline]] void Visit(Instruction& root) {
    StateOf(root) = State::kDone;
    const OpcodeRules& rules = index_.Of(root.opcode());
    if (const OpcodeRules::Choice choice = rules.For(root); choice != 0) Try(rules, choice, root);
  }

  [[gnu::noinline]] void Try(const OpcodeRules& rules, OpcodeRules::Choice choice,
                             Instruction& root) {
    if (root.is_dead() || !IsPlain(root)) return;
    if (rewrites_left_ <= 0 || (log_ != nullptr && log_->exhausted())) return;
    for (; choice != 0; choice &= choice - 1) {
      const Rule* rule = &rules.rule(std::countr_zero(choice));
      const Value value = rule->apply(root);
      if (value.is_null()) continue;
      if (root.id() < first_new_id_ && editor_.HasRunTimeSize(root)) return;
      const int64_t cost = 1 + root.user_count() / kUsersPerRewrite;
      Instruction* replacement = replacer_.Build(root, value, rule->payoff);
      if (replacement == nullptr || !Replace(root, *replacement)) continue;
      rewrites_left_ -= cost;
      if (log_ != nullptr) log_->Record(rule->name, root.location());
      return;
    }
  }

  bool Replace(Instruction& root, Instruction& replacement) {
    const bool is_new = replacement.id() >= states_.size();
    states_.resize(root.parent()->id_bound(), State::kWaiting);
    shared_operands_.clear();
    CollectSharedOperands(root, kPatternDepth);
    for (Instruction* user : root.users()) Revisit(*user, kPatternDepth);
    Rewriter& rewriter = editor_.In(*root.parent());
    if (!editor_.NoteChange(rewriter.Replace(&root, &replacement))) {
      if (is_new) rewriter.Prune(&replacement);
      return false;
    }
    // What lost a user may now be free to go with its last one.
    for (const Instruction* operand : shared_operands_) {
      if (operand->user_count() == 1) Revisit(*operand->users()[0], kPatternDepth - 1);
    }
    if (is_new) stack_.push_back(&replacement);
    return true;
  }

  // Notes what would lose one of several users if `dying` went.
  void CollectSharedOperands(const Instruction& dying, int depth) {
    for (Instruction* operand : dying.operands().subspan(0, kPatternWidth)) {
      if (operand->user_count() > 1) {
        shared_operands_.push_back(operand);
      } else if (depth > 1) {
        CollectSharedOperands(*operand, depth - 1);
      }
    }
  }

  void Revisit(Instruction& instruction, int depth) {
    if (StateOf(instruction) != State::kDone) return;
    if (depth > 1) {
      for (Instruction* user : instruction.users().subspan(0, kPatternWidth)) {
        Revisit(*user, depth - 1);
      }
    }
    // A wide instruction would be scanned again for each operand that changes.
    if (instruction.operand_count() > kMaxOperandsToLookInto) return;
    StateOf(instruction) = State::kWaiting;
    stack_.push_back(&instruction);
  }

  Editor& editor_;
  RuleLog* log_;
  RuleIndex index_;
  Replacer replacer_;
  uint32_t first_new_id_ = 0;  // What this pass builds has static sizes.
  int64_t rewrites_left_ = 0;
  std::vector<State> states_;  // By instruction id.
  std::vector<Instruction*> stack_;
  std::vector<const Instruction*> shared_operands_;
};

}  // namespace

PassResult Simplify(Module& module, const PassContext& context,
                    absl::Span<const Rule* const> rules) {
  Editor editor(module, context);
  Simplifier simplifier(editor, rules);
  editor.ForEachChangedComputation({},
                                   [&](Computation& computation) { simplifier.Run(computation); });
  return editor.Finish();
}

}  // namespace hlo::algsimp
