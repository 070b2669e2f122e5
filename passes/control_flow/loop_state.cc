// The rules that change the shape of a loop's state: dropping elements and flattening them.

#include "passes/control_flow/loop_state.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include "absl/container/fixed_array.h"
#include "lib/analysis/loop_counter.h"
#include "lib/ir/walk.h"
#include "passes/control_flow/tuple_edits.h"

namespace hlo {
namespace {

// A backend config can name state elements by their position, as in `known_induction_variable`.
bool MayRearrangeState(const Instruction* loop) {
  return IsReadByElement(loop) &&
         loop->backend_config().find("tuple_ind") == std::string_view::npos;
}

void RearrangeState(CallGroup& loops, const Arrangement& arrangement) {
  for (Computation* callee : loops.callees()) Rearrange(*callee->parameter(0), arrangement, loops);
  for (Instruction* loop : loops.members()) RearrangeOperand(*loop, 0, arrangement, loops);
  for (Instruction* loop : loops.members()) Rearrange(*loop, arrangement, loops);
}

// Follows what is needed backwards: through operands, and from a read of an element to its value in
// the iteration before.
class StateLiveness {
 public:
  explicit StateLiveness(const CallGroup& loops)
      : body_(BodyOf(loops)),
        elements_(StateSize(loops)),
        in_body_(body_.id_bound(), false),
        in_condition_(ConditionOf(loops).id_bound(), false) {
    for (const Instruction* loop : loops.members()) {
      for (const Instruction* read : loop->users()) NeedElement(IndexRead(*read));
    }
    Need(ConditionOf(loops).root());
    if (SpreadToAll()) return;
    const std::vector<bool> ordering = loops.FindOrderingElements(0);
    for (int64_t i = 0; i < StateSize(loops); ++i) {
      if (ordering[i]) NeedElement(i);
    }
    for (const Computation* callee : loops.callees()) {
      for (const Instruction* x : callee->instructions()) {
        if (!IsNeeded(*x) && MustStay(*x, loops.effects())) Need(x);
      }
    }
    SpreadToAll();
  }

  const std::vector<bool>& elements() const { return elements_; }
  // If some element is dead.
  int64_t DeadInBody() const {
    return body_.instruction_count() - std::ranges::count(in_body_, true) - 1;  // Less the root.
  }

 private:
  // Stops as soon as all elements are needed, and returns whether they are.
  bool SpreadToAll() {
    while (!pending_.empty() && needed_elements_ < elements_.size()) {
      const Instruction* needed = pending_.back();
      pending_.pop_back();
      if (const std::optional<int64_t> index = StateElementRead(*needed)) NeedElement(*index);
      for (const Instruction* operand : needed->operands()) Need(operand);
    }
    return needed_elements_ == elements_.size();
  }
  bool& IsNeeded(const Instruction& x) {
    return (x.parent() == &body_ ? in_body_ : in_condition_)[x.id()];
  }
  [[gnu::always_inline]] void Need(const Instruction* instruction) {
    if (!std::exchange(IsNeeded(*instruction), true)) pending_.push_back(instruction);
  }
  void NeedElement(int64_t index) {
    if (elements_[index]) return;
    elements_[index] = true;
    ++needed_elements_;
    Need(body_.root()->operand(index));
  }

  const Computation& body_;
  std::vector<bool> elements_;
  size_t needed_elements_ = 0;
  absl::FixedArray<bool> in_body_;  // By id, like in_condition_.
  absl::FixedArray<bool> in_condition_;
  std::vector<const Instruction*> pending_;
};

void RemoveDeadCode(Computation& computation, Editor& editor) {
  Rewriter& rewriter = editor.In(computation);
  std::vector<Instruction*> order = PostOrder(computation);
  std::ranges::reverse(order);
  for (Instruction* i : order) {
    if (i->is_dead() && !MustStay(*i, editor.effects())) rewriter.Remove(i);
  }
}

// Marks the elements that are tuples, and that nothing builds or reads as a whole.
std::vector<bool> FindFlattenableElements(const CallGroup& loops) {
  const Computation& body = BodyOf(loops);
  const std::vector<bool> moved = FindMovedElements(body);
  std::vector<bool> flat(StateSize(loops));
  for (int64_t i = 0; i < StateSize(loops); ++i) {
    const Shape shape = body.parameter(0)->shape().element(i);
    flat[i] = shape.is_tuple() && shape.tuple_size() > 0 && !moved[i] &&
              (IsPlainTuple(body.root()->operand(i)) || PassesThrough(body, i));
  }
  const auto check_reads = [&](const Instruction& state) {
    const auto fits = [&](const Instruction* user) {
      return IsPlainRead(user) || (user == body.root() && &state == body.parameter(0));
    };
    for (const Instruction* read : state.users()) {
      if (!flat[IndexRead(*read)]) continue;
      flat[IndexRead(*read)] = !read->is_root() && !read->has_control_edges() &&
                               std::ranges::all_of(read->users(), fits);
    }
  };
  for (const Computation* callee : loops.callees()) check_reads(*callee->parameter(0));
  for (const Instruction* loop : loops.members()) {
    if (!IsPlainTuple(loop->operand(0))) return {};
    for (int64_t i = 0; i < StateSize(loops); ++i) {
      if (!IsPlainTuple(loop->operand(0)->operand(i))) flat[i] = false;
    }
    check_reads(*loop);
  }
  return flat;
}

}  // namespace

bool HasElementwiseState(const CallGroup& loops) {
  const Computation& body = BodyOf(loops);
  // The verifier lets a body return another shape than it takes.
  return IsPlainTuple(body.root()) && body.root()->user_count() == 0 &&
         Compatible(body.root()->shape(), body.parameter(0)->shape()) &&
         IsReadByElement(body.parameter(0)) && IsReadByElement(ConditionOf(loops).parameter(0));
}

std::vector<bool> FindMovedElements(const Computation& body) {
  const Instruction& next_state = *body.root();
  std::vector<bool> moved(next_state.operand_count());
  for (int64_t i = 0; i < next_state.operand_count(); ++i) {
    const std::optional<int64_t> source = StateElementRead(*next_state.operand(i));
    if (source && *source != i) moved[*source] = true;
  }
  return moved;
}

bool FlattenNestedElements(CallGroup& loops) {
  const Shape state = BodyOf(loops).parameter(0)->shape();
  if (std::ranges::none_of(state.elements(), &Shape::is_tuple)) return false;
  if (!std::ranges::all_of(loops.members(), MayRearrangeState)) return false;
  const std::vector<bool> flat = FindFlattenableElements(loops);
  if (std::ranges::count(flat, true) == 0 || !loops.OwnAll()) return false;

  Arrangement arrangement;
  for (int64_t i = 0; i < state.tuple_size(); ++i) {
    if (!flat[i]) arrangement.push_back({i});
    for (int64_t part = 0; flat[i] && part < state.element(i).tuple_size(); ++part) {
      arrangement.push_back({i, part});
    }
  }
  RearrangeRoot(BodyOf(loops), arrangement, loops);
  RearrangeState(loops, arrangement);
  return true;
}

bool DropDeadElements(CallGroup& loops) {
  if (!std::ranges::all_of(loops.members(), MayRearrangeState)) return false;
  const StateLiveness liveness(loops);
  const Arrangement live = KeepElements(liveness.elements());
  if (std::ssize(live) == StateSize(loops)) return false;

  // An initial value that is not a `tuple` has to be taken apart and put together again.
  const auto needs_repacking = [](const Instruction* loop) {
    return !IsPlainTuple(loop->operand(0));
  };
  const int64_t cost =
      std::ranges::count_if(loops.members(), needs_repacking) * (std::ssize(live) + 1);
  if (cost > liveness.DeadInBody() || !loops.OwnAll()) return false;

  RearrangeRoot(BodyOf(loops), live, loops);
  for (Computation* callee : loops.callees()) RemoveDeadCode(*callee, loops.editor());
  RearrangeState(loops, live);
  return true;
}

}  // namespace hlo
