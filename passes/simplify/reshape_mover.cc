// `reshape-mover`: moves reshapes and transposes across elementwise instructions, in either
// direction, to where the fewest of them are needed.

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "lib/analysis/by_opcode.h"
#include "lib/rewrite/editor.h"
#include "passes/pass_info.h"
#include "passes/simplify/view.h"
#include "passes/simplify/view_cut.h"

namespace hlo {
namespace {

// A view, with the reshapes or transposes that lead into it or out of it.
struct ViewUses {
  View view;
  std::vector<Instruction*> rearrangements = {};
};

// In the order of their first use.
std::vector<ViewUses> FindViews(const Computation& computation, MathMode math) {
  std::vector<ViewUses> views;
  absl::flat_hash_map<View, size_t> places;
  // The same by interned values, which saves making and hashing most views.
  absl::flat_hash_map<std::tuple<Shape, Shape, Attributes, bool>, size_t> known_places;
  const auto note = [&](Instruction* x, bool before) {
    const auto [known, is_unknown] =
        known_places.try_emplace({x->shape(), x->operand(0)->shape(), x->attributes(), before});
    if (is_unknown) {
      View view = before ? View::Before(*x) : View::After(*x);
      view.may_regroup_sums = math != MathMode::kExact;
      known->second = places.try_emplace(view, views.size()).first->second;
      if (known->second == views.size()) views.push_back({std::move(view)});
    }
    views[known->second].rearrangements.push_back(x);
  };
  const auto is_elementwise = [](const Instruction* x) { return IsElementwise(x->opcode()); };
  for (Instruction* x : InstructionsWithAny({Opcode::kReshape, Opcode::kTranspose}, computation)) {
    if (x->shape().element_count() == 0) continue;
    if (x->Is(Opcode::kReshape) ? SameDimensions(x->shape(), x->operand(0)->shape())
                                : std::ranges::is_sorted(x->Get(attr::kDimensions))) {
      continue;
    }
    if (std::ranges::any_of(x->users(), is_elementwise)) note(x, /*before=*/true);
    if (is_elementwise(x->operand(0))) note(x, /*before=*/false);
  }
  return views;
}

// Moves the instructions that a cut has chosen. They keep their names and their metadata.
class RegionMover {
 public:
  RegionMover(const View& view, const ViewCut& cut, Rewriter& rewriter)
      : view_(view), cut_(cut), rewriter_(rewriter) {}

  void Move(InstructionSpan region) {
    // Told by their sizes, which are about to change.
    std::vector<Instruction*> inputs;
    absl::flat_hash_set<const Instruction*> seen;
    for (const Instruction* x : region) {
      for (Instruction* operand : x->operands()) {
        if (cut_.Moves(*operand) || operand->shape().dimensions() != view_.from) continue;
        if (seen.insert(operand).second) inputs.push_back(operand);
      }
    }
    for (Instruction* x : region) ServeOutsideUsers(*x);
    for (Instruction* x : region) x->set_shape(view_.Of(*x));
    for (Instruction* input : inputs) BringIn(*input);
    for (Instruction* entering : idle_) rewriter_.Replace(entering, entering->operand(0));
  }

 private:
  void ServeOutsideUsers(Instruction& x) {
    const std::vector<Instruction*> users(x.users().begin(), x.users().end());
    Instruction* as_before = nullptr;
    const auto leave_view = [&] {
      if (as_before == nullptr)
        as_before = AddFor(x, {view_.opcode(), x.shape(), {&x}, view_.Leaving()});
      return as_before;
    };
    for (Instruction* user : users) {
      if (cut_.Moves(*user)) continue;
      if (!CanReadInView(*user, x, view_)) {
        user->ReplaceOperand(&x, leave_view());
        continue;
      }
      if (EntersView(*user, view_)) idle_.push_back(user);
      user->set_attributes(AttributesOf(user->opcode(), *DimensionsToConsume(*user, view_)));
    }
    if (x.is_root()) x.parent()->set_root(leave_view());
  }

  void BringIn(Instruction& input) {
    std::vector<Instruction*> users;
    for (Instruction* user : input.users()) {
      if (cut_.Moves(*user)) users.push_back(user);
    }
    Instruction* moved = InView(input, users.size() == input.user_count() && !input.is_root());
    for (Instruction* user : users) user->ReplaceOperand(&input, moved);
    if (input.is_dead()) rewriter_.Prune(&input);
  }

  // A value that stays too is made anew only if that takes no work.
  Instruction* InView(Instruction& x, bool goes) {
    if (LeavesView(x, view_)) return x.operand(0);
    const std::optional<Dimensions> dimensions =
        MayChangeShape(x) ? DimensionsToProduce(x, view_) : std::nullopt;
    const bool is_free = x.Is(Opcode::kBroadcast) || x.Is(Opcode::kIota) || x.Is(view_.opcode());
    if (!dimensions || !(goes || is_free)) {
      return AddFor(x, {view_.opcode(), view_.Of(x), {&x}, view_.Entering()});
    }
    Operation operation = x.operation();
    operation.shape = view_.Of(x);
    operation.attributes = AttributesOf(x.opcode(), *dimensions);
    if (x.Is(Opcode::kConstant)) {
      operation.literal = rewriter_.module().Save(x.literal().WithShape(operation.shape));
    }
    return rewriter_.Derive(AddFor(x, operation), x);
  }

  Instruction* AddFor(const Instruction& x, const Operation& operation) {
    Instruction* added = rewriter_.Add(operation);
    added->set_location(x.location());
    added->set_metadata(x.metadata());
    return added;
  }

  const View& view_;
  const ViewCut& cut_;
  Rewriter& rewriter_;
  std::vector<Instruction*> idle_;  // What led into the view from a value that is now in it.
};

// The values that the computation has both as they are and in the view. An earlier move may have
// removed or changed what was noted.
std::vector<Instruction*> SeedsOf(const ViewUses& uses) {
  std::vector<Instruction*> seeds;
  for (Instruction* x : uses.rearrangements) {
    if (x->is_removed() || x->is_dead()) continue;
    if (LeavesView(*x, uses.view)) {
      seeds.push_back(x);
    } else if (EntersView(*x, uses.view) && IsMovable(*x->operand(0))) {
      seeds.push_back(x->operand(0));
    }
  }
  std::ranges::sort(seeds, {}, &Instruction::id);
  seeds.erase(std::unique(seeds.begin(), seeds.end()), seeds.end());
  return seeds;
}

// After a backend, a reshape is where a buffer gets copied, and stays.
PassResult RunReshapeMover(Module& module, const PassContext& context) {
  Editor editor(module, context);
  ViewCut cut;
  const auto move_regions = [&](Computation& computation) {
    bool may_move = false;
    cut.Begin(computation);
    for (const ViewUses& uses : FindViews(computation, context.math)) {
      const InstructionSpan region = cut.Choose(uses.view, SeedsOf(uses));
      if (region.empty()) continue;
      may_move = may_move || (!editor.after_backend() && !editor.HasRunTimeSize(computation));
      if (!editor.NoteChange(may_move)) return;
      RegionMover(uses.view, cut, editor.In(computation)).Move(region);
    }
  };
  editor.ForEachChangedComputation({{Opcode::kReshape, Opcode::kTranspose}}, move_regions);
  return editor.Finish();
}

}  // namespace

PassInfo DescribeReshapeMover() {
  return DescribePass("reshape-mover",
                      "Moves reshapes and transposes across elementwise operations, to save some.",
                      RunReshapeMover)
      .Keeping([](const PassContext& context) {
        return context.math == MathMode::kExact ? Keeps::kValue : Keeps::kValueUpToRounding;
      });
}

}  // namespace hlo
