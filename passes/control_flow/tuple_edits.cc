// Rearranges tuples, with their shardings, origins and reads.

#include "passes/control_flow/tuple_edits.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "lib/rewrite/inherit.h"

namespace hlo {
namespace {

Shape RearrangedShape(Shape tuple, const Arrangement& arrangement) {
  std::vector<Shape> elements;
  for (const auto [element, part] : arrangement) {
    const Shape shape = tuple.element(element);
    elements.push_back(part == ElementSource::kWhole ? shape : shape.element(part));
  }
  return Shape::Tuple(elements);
}

// A tuple sharding is flat, so only the elements that go matter.
Interned<Sharding> RearrangedSharding(Interned<Sharding> sharding, Shape tuple,
                                      const Arrangement& arrangement) {
  if (!sharding || !sharding->is_tuple() || sharding->leaves.size() != tuple.leaf_count()) {
    return {};
  }
  std::vector<bool> kept(tuple.tuple_size());
  for (const ElementSource& source : arrangement) kept[source.element] = true;
  std::vector<Interned<Sharding>> leaves;
  auto next = sharding->leaves.begin();
  for (int64_t i = 0; i < tuple.tuple_size(); ++i) {
    const auto first = std::exchange(next, next + tuple.element(i).leaf_count());
    if (kept[i]) leaves.insert(leaves.end(), first, next);
  }
  return leaves.empty() ? Interned<Sharding>() : Sharding::Tuple(std::move(leaves));
}

Interned<Origin> RearrangedOrigin(Interned<Origin> origin, const Arrangement& arrangement) {
  if (!origin || origin->kind != Origin::Kind::kTuple) return origin;
  Origin result{.kind = Origin::Kind::kTuple};
  for (const auto [element, part] : arrangement) {
    if (element >= origin->elements.size()) return {};
    const Origin& whole = origin->elements[element];
    if (part != ElementSource::kWhole && part >= whole.elements.size()) return {};
    result.elements.push_back(part == ElementSource::kWhole ? whole : whole.elements[part]);
  }
  return result.elements.empty() ? Interned<Origin>() : Interned<Origin>(std::move(result));
}

void RearrangeShape(Instruction& value, const Arrangement& arrangement) {
  Annotations annotations = value.annotations();
  annotations.sharding = RearrangedSharding(annotations.sharding, value.shape(), arrangement);
  annotations.origin = RearrangedOrigin(annotations.origin, arrangement);
  value.set_annotations(annotations);
  value.set_shape(RearrangedShape(value.shape(), arrangement));
  // It has an entry for each leaf, and means something only in the entry computation.
  value.set_attributes(value.attributes().Without(attr::kParameterReplication));
}

Instruction* ElementOf(Instruction* value, int64_t index, Rewriter& b) {
  return IsPlainTuple(value) ? value->operand(index) : b.GetTupleElement(value, index);
}

void RearrangeOperands(Instruction& tuple, const Arrangement& arrangement, CallGroup& group) {
  Rewriter& b = group.editor().At(tuple);
  std::vector<Instruction*> operands;
  for (const auto [element, part] : arrangement) {
    Instruction* whole = tuple.operand(element);
    operands.push_back(part == ElementSource::kWhole ? whole : ElementOf(whole, part, b));
  }
  for (Instruction* operand : tuple.operands()) group.Discard(operand);
  tuple.SetOperands(operands);
}

// `old_size` is the number of elements that `value` had.
void RenumberReads(Instruction& value, int64_t old_size, const Arrangement& arrangement,
                   CallGroup& group) {
  std::vector<int64_t> first_position(old_size);
  for (int64_t i = std::ssize(arrangement) - 1; i >= 0; --i) {
    first_position[arrangement[i].element] = i;
  }
  for (Instruction* read : ReadsOf(value)) {
    const int64_t position = first_position[IndexRead(*read)];
    if (arrangement[position].part == ElementSource::kWhole) {
      read->Set(attr::kIndex, position);
      continue;
    }
    for (Instruction* inner : ReadsOf(*read)) {
      inner->SetOperand(0, &value);
      inner->Set(attr::kIndex, position + IndexRead(*inner));
    }
    group.editor().At(*read).Remove(read);
  }
}

// A new `tuple` with the elements and annotations of `value`.
Instruction* CopyAsTuple(Instruction* value, Rewriter& b) {
  if (IsPlainTuple(value)) return b.Clone(*value, value->operands());
  std::vector<Instruction*> elements;
  for (int64_t i = 0; i < value->shape().tuple_size(); ++i) {
    elements.push_back(b.GetTupleElement(value, i));
  }
  Instruction* tuple = b.Add({Opcode::kTuple, value->shape(), elements});
  tuple->set_sharding(value->sharding());
  return tuple;
}

}  // namespace

Arrangement KeepElements(const std::vector<bool>& kept) {
  Arrangement arrangement;
  for (int64_t i = 0; i < std::ssize(kept); ++i) {
    if (kept[i]) arrangement.push_back({i});
  }
  return arrangement;
}

bool IsPlainRead(const Instruction* instruction) {
  return instruction->Is(Opcode::kGetTupleElement) && !instruction->is_opaque();
}

bool IsReadByElement(const Instruction* value) {
  return value->shape().is_tuple() && !value->is_root() && !value->is_opaque() &&
         std::ranges::all_of(value->users(), IsPlainRead);
}

bool IsPlainTuple(const Instruction* instruction) {
  return instruction->Is(Opcode::kTuple) && !instruction->is_opaque() &&
         !instruction->has_control_edges();
}

std::vector<Instruction*> ReadsOf(const Instruction& value) {
  std::vector<Instruction*> reads;
  std::ranges::copy_if(value.users(), std::back_inserter(reads), IsPlainRead);
  return reads;
}

void MarkElementsRead(const Instruction& value, std::vector<bool>& read) {
  for (const Instruction* user : value.users()) read[IndexRead(*user)] = true;
}

bool WouldRetargetReads(const Instruction& value, const std::vector<int64_t>& first) {
  return std::ranges::any_of(value.users(), [&](const Instruction* user) {
    return IsPlainRead(user) && first[IndexRead(*user)] != IndexRead(*user);
  });
}

bool RetargetReads(const Instruction& value, const std::vector<int64_t>& first) {
  if (!WouldRetargetReads(value, first)) return false;
  for (Instruction* read : ReadsOf(value)) read->Set(attr::kIndex, first[IndexRead(*read)]);
  return true;
}

void Rearrange(Instruction& value, const Arrangement& arrangement, CallGroup& group) {
  const int64_t old_size = value.shape().tuple_size();
  if (value.Is(Opcode::kTuple)) RearrangeOperands(value, arrangement, group);
  RearrangeShape(value, arrangement);
  RenumberReads(value, old_size, arrangement, group);
}

void RearrangeOperand(Instruction& user, int64_t operand, const Arrangement& arrangement,
                      CallGroup& group) {
  Instruction* tuple = user.operand(operand);
  // A conditional may pass one tuple to several branches.
  if (!IsPlainTuple(tuple) || tuple->user_count() > 1 || tuple->is_root() ||
      user.operand_count() > 1) {
    group.Discard(tuple);
    tuple = CopyAsTuple(tuple, group.editor().At(user));
    user.SetOperand(operand, tuple);
  }
  Rearrange(*tuple, arrangement, group);
}

void RearrangeRoot(Computation& callee, const Arrangement& arrangement, CallGroup& group) {
  Instruction* root = callee.root();
  if (!IsPlainTuple(root) || root->user_count() > 0) {
    group.Discard(root);
    callee.set_root(CopyAsTuple(root, group.editor().In(callee)));
  }
  Rearrange(*callee.root(), arrangement, group);
}

void UnwrapSingleElement(Instruction& value, CallGroup& group) {
  Annotations annotations = value.annotations();
  annotations.sharding = ElementSharding(annotations.sharding, value.shape(), 0);
  annotations.origin = {};  // That of a read takes its place.
  value.set_annotations(annotations);
  value.set_shape(value.shape().element(0));

  for (Instruction* read : ReadsOf(value)) {
    if (read->is_root() && !RootMayHaveSharding(*read->parent(), value.sharding())) {
      value.set_sharding({});
    }
    group.editor().At(value).Substitute(read, &value);
  }
}

}  // namespace hlo
