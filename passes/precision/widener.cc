#include "passes/precision/widener.h"

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "lib/build/build.h"
#include "lib/infer/layouts.h"
#include "lib/ir/walk.h"
#include "lib/rewrite/clone.h"

namespace hlo {
namespace {

// `value` with each array converted to the type that `shape` has in its place.
Value Converted(const Value& value, const Shape& shape) {
  if (Compatible(value.shape(), shape)) return value;
  if (!shape.is_tuple()) return Apply(Opcode::kConvert, {value}, {}, shape);
  Values elements;
  for (int64_t i = 0; i < shape.tuple_size(); ++i) {
    elements.push_back(Converted(value[i], shape.element(i)));
  }
  return Tuple(elements);
}

class Widener {
 public:
  Widener(Editor& editor, ElementType narrow, ElementType wide, bool (*stays)(const Instruction&))
      : editor_(editor), narrow_(narrow), wide_(wide), stays_(stays) {}

  // Callers come first, so that a reducer that they all have given up is not worked on.
  void Run() {
    std::vector<Computation*> pending = CalleesFirstOrder(editor_.module());
    while (!pending.empty()) {
      Computation& computation = *pending.back();
      pending.pop_back();
      if (given_up_.contains(&computation) && computation.call_sites().empty()) {
        editor_.Remove(computation);
      } else if (is_copy_.contains(&computation) ||
                 (editor_.Includes(computation, {.fusions = true}) &&
                  !ServesOnlyCollectives(computation))) {
        Normalize(computation);
        pending.insert(pending.end(), copies_to_do_.begin(), copies_to_do_.end());
        copies_to_do_.clear();
      }
    }
  }

 private:
  // A backend knows the reducer of a collective by its one operation.
  static bool ServesOnlyCollectives(const Computation& computation) {
    const auto is_collective = [](CallSite site) {
      return IsCollective(site.instruction->opcode());
    };
    return !computation.call_sites().empty() &&
           std::ranges::all_of(computation.call_sites(), is_collective);
  }

  // Few shapes occur, and making one costs more than a search.
  Shape Widened(const Shape& from) {
    if (const auto known = widened_.find(from); known != widened_.end()) return known->second;
    const Shape wide = from.MapArrays([this](const Shape& array) {
      return array.element_type() == narrow_ ? Retyped(array, wide_) : array;
    });
    return widened_[from] = wide;
  }
  bool IsNarrow(const Instruction* value) {
    const Shape& shape = value->shape();
    return shape.is_array() ? shape.element_type() == narrow_ : Widened(shape) != shape;
  }
  bool HasNarrowSignature(const Computation* callee) {
    const auto is_narrow = [this](const Instruction* value) { return IsNarrow(value); };
    return IsNarrow(callee->root()) || std::ranges::any_of(callee->parameters(), is_narrow);
  }

  bool NeedsWidening(const Instruction* i) {
    const auto is_narrow = [this](const Instruction* value) { return IsNarrow(value); };
    const auto calls_narrow = [this](const Computation* c) { return HasNarrowSignature(c); };
    return !stays_(*i) && (IsNarrow(i) || std::ranges::any_of(i->operands(), is_narrow) ||
                           std::ranges::any_of(i->callees(), calls_narrow));
  }

  void Normalize(Computation& computation) {
    // Putting instructions in order costs more than a look at each, and often there is no need.
    const auto is_involved = [this](const Instruction* i) {
      return IsNarrow(i) || (!i->callees().empty() && NeedsWidening(i));
    };
    const bool is_copy = is_copy_.contains(&computation);
    if (!is_copy && std::ranges::none_of(computation.instructions(), is_involved)) return;
    for (Instruction* i : PostOrder(computation)) {
      if (NeedsWidening(i)) Widen(*i, is_copy);
    }
    if (is_copy) ReturnUnrounded(computation);
  }

  Instruction* Convert(Instruction* value, const Shape& shape, const Instruction& source) {
    Rewriter& rewriter = editor_.At(source);
    return shape.is_array() ? rewriter.BuildOne({Opcode::kConvert, shape, {value}})
                            : rewriter.Build(Converted(value, shape));
  }

  void Widen(Instruction& instruction, bool in_copy) {
    editor_.NoteChange();
    for (int64_t i = 0; i < instruction.operand_count(); ++i) {
      Instruction* operand = instruction.operand(i);
      if (!IsNarrow(operand)) continue;
      instruction.ReplaceOperandAt(i,
                                   in_copy && IsArgumentOfCopy(*operand)
                                       ? operand->operand(0)
                                       : Convert(operand, Widened(operand->shape()), instruction));
    }
    for (uint32_t slot = 0; slot < instruction.callees().size(); ++slot) {
      Computation* callee = instruction.callee(slot);
      if (HasNarrowSignature(callee)) editor_.SetCallee({&instruction, slot}, WideCopy(*callee));
    }
    if (IsNarrow(&instruction)) WidenResult(instruction, in_copy);
  }

  void WidenResult(Instruction& instruction, bool in_copy) {
    const Shape shape = instruction.shape();
    instruction.set_shape(Widened(shape));
    if (shape.is_array()) {
      if (!instruction.is_dead()) instruction.ReplaceUsesWith(Round(instruction, shape, in_copy));
      return;
    }
    std::vector<Instruction*> whole_users;
    for (Instruction* user : instruction.users()) {
      if (!user->Is(Opcode::kGetTupleElement)) {
        whole_users.push_back(user);
      } else if (IsNarrow(user)) {
        WidenResult(*user, in_copy);
      }
    }
    if (whole_users.empty() && !instruction.is_root()) return;
    Instruction* rounded = Round(instruction, shape, in_copy);
    for (Instruction* user : whole_users) user->ReplaceOperand(&instruction, rounded);
  }

  // Converts `widened` back to `shape`. The result takes over as the root.
  Instruction* Round(Instruction& widened, const Shape& shape, bool in_copy) {
    Instruction* rounded = Convert(&widened, shape, widened);
    if (in_copy && rounded->Is(Opcode::kConvert)) own_converts_.insert(rounded);
    if (widened.sharding() && !widened.Is(Opcode::kParameter)) {
      rounded->set_sharding(widened.sharding());
    }
    if (widened.is_root()) widened.parent()->set_root(rounded);
    return rounded;
  }

  // A reducer or the like that takes and gives the wide type.
  Computation& WideCopy(const Computation& original) {
    Computation*& copy = copies_[&original];
    if (copy != nullptr && !editor_.after_backend()) return *copy;
    copy = CloneComputation(original);
    given_up_.insert(&original);
    is_copy_.insert(copy);
    copies_to_do_.push_back(copy);
    for (Instruction* parameter : copy->parameters()) {
      if (IsNarrow(parameter)) WidenResult(*parameter, /*in_copy=*/true);
    }
    return *copy;
  }

  bool IsArgumentOfCopy(const Instruction& value) const {
    return own_converts_.contains(&value) && value.operand(0)->Is(Opcode::kParameter);
  }

  Value Unrounded(Instruction* value) {
    if (IsFloat(narrow_) && own_converts_.contains(value)) return value->operand(0);
    if (!value->Is(Opcode::kTuple)) return Converted(value, Widened(value->shape()));
    Values elements;
    for (Instruction* element : value->operands()) elements.push_back(Unrounded(element));
    return Tuple(elements);
  }

  void ReturnUnrounded(Computation& copy) {
    if (Instruction* root = copy.root(); IsNarrow(root)) {
      copy.set_root(editor_.At(*root).Build(Unrounded(root)));
    }
    std::vector<Instruction*> order = PostOrder(copy);
    for (auto it = order.rbegin(); it != order.rend(); ++it) {
      const bool is_plumbing = own_converts_.contains(*it) || (*it)->Is(Opcode::kTuple);
      if (is_plumbing && (*it)->is_dead()) editor_.In(copy).Remove(*it);
    }
  }

  Editor& editor_;
  ElementType narrow_;
  ElementType wide_;
  bool (*stays_)(const Instruction&);
  absl::flat_hash_map<Shape, Shape> widened_;
  absl::flat_hash_map<const Computation*, Computation*> copies_;
  absl::flat_hash_set<const Computation*> is_copy_;
  absl::flat_hash_set<const Computation*> given_up_;
  absl::flat_hash_set<const Instruction*> own_converts_;  // Those that round a result in a copy.
  std::vector<Computation*> copies_to_do_;
};

}  // namespace

bool KeepsItsTypes(const Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::kBitcast:
    case Opcode::kBitcastConvert:
    case Opcode::kCall:
    case Opcode::kConditional:
    case Opcode::kConstant:
    case Opcode::kConvert:
    case Opcode::kCustomCall:
    case Opcode::kDomain:
    case Opcode::kFusion:
    case Opcode::kGetTupleElement:
    case Opcode::kOptimizationBarrier:
    case Opcode::kParameter:
    case Opcode::kRngBitGenerator:
    case Opcode::kStochasticConvert:
    case Opcode::kTuple:
    case Opcode::kWhile:
      return true;
    case Opcode::kScan:
      return instruction.Get(attr::kIsAssociative);
    default:
      return instruction.HasOwnSideEffect() || OpensAsyncChain(instruction) ||
             HasTrait(instruction.opcode(), kEndsChain) || instruction.shape().holds_buffer();
  }
}

void WidenType(Editor& editor, ElementType narrow, ElementType wide,
               bool (*stays)(const Instruction&)) {
  Widener(editor, narrow, wide, stays).Run();
}

}  // namespace hlo
