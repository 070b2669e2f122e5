// Does the work that is the same in every round once, before the loop. Its results enter as new
// elements at the end of the state.

#include <algorithm>
#include <vector>

#include "lib/analysis/conventions.h"
#include "lib/analysis/loop_counter.h"
#include "lib/build/build.h"
#include "lib/ir/walk.h"
#include "lib/rewrite/editor.h"
#include "passes/control_flow/loop_state.h"
#include "passes/control_flow/tuple_edits.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

struct InvariantCodeMotionOptions {
  bool hoist_constants = false;
  bool hoist_reshapes = false;
  bool hoist_other = true;
};

bool CallsOneOf(const Instruction& x, std::initializer_list<std::string_view> targets) {
  return x.Is(Opcode::kCustomCall) &&
         std::ranges::count(targets, x.Get(attr::kCustomCallTarget)) != 0;
}

// What it is next to tells where or how it is to be computed.
bool MarksRegion(const Instruction* x) {
  return x->Is(Opcode::kDomain) ||
         CallsOneOf(*x, {"SPMDFullToShardShape", "MoveToHost", "MoveToDevice"});
}

// Otherwise it costs less than carrying its result does, and moves only along with a user.
bool IsWorthHoisting(const Instruction& x, const InvariantCodeMotionOptions& options) {
  switch (x.opcode()) {
    case Opcode::kConstant:
      return options.hoist_constants;
    case Opcode::kReshape:
      return options.hoist_reshapes;
    case Opcode::kBitcast:
    case Opcode::kBroadcast:
    case Opcode::kIota:
    case Opcode::kReverse:
    case Opcode::kSlice:
    case Opcode::kTranspose:
    case Opcode::kTuple:
      return false;
    default:
      return !CallsOneOf(x, {"Sharding"});
  }
}

struct Hoisting {
  std::vector<Instruction*> steps;    // What is to be computed before the loop, operands first.
  std::vector<Instruction*> results;  // Those of them that the state is to carry.
};

Hoisting FindInvariants(const Computation& body, const InvariantCodeMotionOptions& options,
                        Editor& editor) {
  std::vector<bool> is_invariant(body.id_bound());
  const std::vector<Instruction*> order = PostOrder(body);
  bool has_invariant_element = false;
  for (const Instruction* x : order) {
    if (const std::optional<int64_t> index = StateElementRead(*x)) {
      is_invariant[x->id()] =
          x->shape().is_array() && PassesThrough(body, *index) && !x->has_control_edges();
      has_invariant_element |= is_invariant[x->id()];
      continue;
    }
    const bool may_move =
        options.hoist_other || x->Is(Opcode::kConstant) || x->Is(Opcode::kReshape);
    is_invariant[x->id()] = may_move && !MustStay(*x, editor.effects()) &&
                            !(x->Is(Opcode::kCopy) && editor.after_backend()) && !IsPinned(*x) &&
                            !x->is_root() && !x->Is(Opcode::kAfterAll) && !OpensAsyncChain(*x) &&
                            std::ranges::all_of(x->operands(), [&](const Instruction* y) {
                              return is_invariant[y->id()];
                            });
  }
  Hoisting found;
  if (!has_invariant_element && !options.hoist_constants) return found;

  // Users first: whether each is needed before the loop, and whether still in it.
  std::vector<bool> is_hoisted(body.id_bound());
  std::vector<bool> stays(body.id_bound());
  for (auto it = order.rbegin(); it != order.rend(); ++it) {
    Instruction* x = *it;
    const auto any_user = [x](const std::vector<bool>& marks) {
      return std::ranges::any_of(x->users(),
                                 [&](const Instruction* user) { return marks[user->id()]; });
    };
    const bool is_carried =
        is_invariant[x->id()] && !StateElementRead(*x) && IsWorthHoisting(*x, options);
    stays[x->id()] = !is_invariant[x->id()] || (!is_carried && any_user(stays));
    is_hoisted[x->id()] =
        is_invariant[x->id()] && ((is_carried && any_user(stays)) || any_user(is_hoisted));
    if (is_hoisted[x->id()]) found.steps.push_back(x);
    if (is_carried && any_user(stays)) found.results.push_back(x);
  }
  std::ranges::reverse(found.steps);
  std::ranges::reverse(found.results);
  return found;
}

// Gives the tuple `value` one more element for each of `models`, with its shape and sharding.
void ExtendShape(Instruction& value, InstructionSpan models) {
  const Shape old_shape = value.shape();
  std::vector<Shape> shapes(old_shape.elements().begin(), old_shape.elements().end());
  std::vector<Interned<Sharding>> shardings;
  for (int64_t i = 0; value.sharding() && i < old_shape.tuple_size(); ++i) {
    shardings.push_back(ElementSharding(value.sharding(), old_shape, i));
  }
  const Interned<Sharding> unknown(Sharding{.kind = Sharding::Kind::kUnknown});
  for (const Instruction* model : models) {
    shapes.push_back(model->shape());
    shardings.push_back(
        RepeatForLeaves(model->sharding() ? model->sharding() : unknown, model->shape()));
  }
  value.set_shape(Shape::Tuple(shapes));
  value.set_attributes(value.attributes().Without(attr::kParameterReplication));
  Annotations annotations = value.annotations();
  if (annotations.sharding) annotations.sharding = JoinShardings(shardings, value.shape());
  annotations.origin = {};
  value.set_annotations(annotations);
}

void ComputeBefore(Instruction& loop, const Hoisting& hoisting, Editor& editor) {
  Rewriter& b = editor.At(loop);
  Instruction* initial = loop.operand(0);
  const int64_t size = loop.shape().tuple_size();
  std::vector<Instruction*> elements;
  for (int64_t i = 0; i < size; ++i) {
    const bool is_at_hand = IsPlainTuple(initial) && !initial->has_control_edges();
    elements.push_back(is_at_hand ? initial->operand(i) : b.GetTupleElement(initial, i));
  }
  absl::flat_hash_map<const Instruction*, Instruction*> copies;
  for (const Instruction* x : hoisting.steps) {
    std::vector<Instruction*> operands;
    for (const Instruction* operand : x->operands()) operands.push_back(copies[operand]);
    const std::optional<int64_t> index = StateElementRead(*x);
    Instruction* copy = index ? elements[*index] : b.Clone(*x, operands);
    // A bitcast must see the layout that it saw in the loop.
    const bool needs_layout =
        copy->shape() != x->shape() && std::ranges::any_of(x->users(), [](const Instruction* user) {
          return user->Is(Opcode::kBitcast);
        });
    copies[x] = needs_layout ? b.Add({Opcode::kCopy, x->shape(), {copy}}) : copy;
  }
  for (const Instruction* x : hoisting.results) elements.push_back(copies[x]);
  editor.ReplaceOperand(loop, 0, b.Tuple(elements));

  // What uses the result as a whole gets a tuple of the old form.
  std::vector<Instruction*> whole_users(loop.users().begin(), loop.users().end());
  std::erase_if(whole_users,
                [](const Instruction* user) { return user->Is(Opcode::kGetTupleElement); });
  const Interned<Sharding> sharding = loop.sharding();
  ExtendShape(loop, hoisting.results);
  if (whole_users.empty() && !loop.is_root()) return;
  Values results = Unpack(&loop);
  results.resize(size);
  Instruction* old_form = editor.At(loop).Build(Tuple(results));
  old_form->set_sharding(sharding);
  for (Instruction* user : whole_users) user->ReplaceOperand(&loop, old_form);
  if (loop.is_root()) loop.parent()->set_root(old_form);
}

void HoistInvariants(CallGroup& loops, const InvariantCodeMotionOptions& options) {
  const auto is_short = [](const Instruction* loop) { return TripCount(*loop).value_or(2) <= 1; };
  if (!HasElementwiseState(loops) || std::ranges::all_of(loops.members(), is_short) ||
      std::ranges::any_of(BodyOf(loops).instructions(), MarksRegion) ||
      FindInvariants(BodyOf(loops), options, loops.editor()).results.empty() || !loops.OwnAll()) {
    return;
  }
  Editor& editor = loops.editor();
  Computation& body = BodyOf(loops);
  const Hoisting hoisting = FindInvariants(body, options, loops.editor());
  for (Instruction* loop : loops.members()) ComputeBefore(*loop, hoisting, editor);

  int64_t index = StateSize(loops);
  Instruction& next_state = *body.root();
  for (Instruction* state : {body.parameter(0), ConditionOf(loops).parameter(0), &next_state}) {
    ExtendShape(*state, hoisting.results);
  }
  std::vector<Instruction*> reads;
  for (Instruction* x : hoisting.results)
    reads.push_back(editor.At(*x).GetTupleElement(body.parameter(0), index++));
  std::vector<Instruction*> elements(next_state.operands().begin(), next_state.operands().end());
  elements.insert(elements.end(), reads.begin(), reads.end());
  next_state.SetOperands(elements);
  for (size_t i = 0; i < reads.size(); ++i) {
    Instruction& x = *hoisting.results[i];
    const bool needs_copy = editor.after_backend() && NeedsOwnBuffer(x);
    editor.ReplaceAsIs(x, needs_copy ? editor.At(x).Unary(Opcode::kCopy, reads[i]) : reads[i]);
  }
}

PassResult RunInvariantCodeMotion(Module& module, const PassContext& context,
                                  const InvariantCodeMotionOptions& options) {
  return ForEachCallGroup(
      module, context, Opcode::kWhile, [&](CallGroup& loops) { HoistInvariants(loops, options); },
      AfterBackend::kVisit);
}

}  // namespace

PassInfo DescribeInvariantCodeMotion() {
  return DescribePass<InvariantCodeMotionOptions>(
             "while-loop-invariant-code-motion",
             "Moves work that is the same in every round before the loop.", RunInvariantCodeMotion,
             {{"hoist_constants", &InvariantCodeMotionOptions::hoist_constants,
               "Also move constants by themselves."},
              {"hoist_reshapes", &InvariantCodeMotionOptions::hoist_reshapes,
               "Also move reshapes by themselves."},
              {"hoist_other", &InvariantCodeMotionOptions::hoist_other, "Move all other work."}})
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
