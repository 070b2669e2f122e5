#include "passes/simplify/algsimp/twins.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "lib/analysis/conventions.h"
#include "passes/simplify/algsimp/forms.h"
#include "passes/simplify/algsimp/patterns.h"

namespace hlo::algsimp {
namespace {

// Bounds the search for an instruction that an operation would repeat.
constexpr size_t kMaxUsersToSearch = 24;

// Whether an instruction says nothing about where or how it is to be computed.
bool IsUnannotated(const Instruction& x) {
  const Annotations& annotations = x.annotations();
  return !annotations.sharding && !annotations.frontend_attributes &&
         annotations.backend_config.empty();
}

bool IsTwin(const Instruction& x, const Value::Node& node) {
  return x.Is(node.opcode) && x.shape() == node.shape && x.attributes() == node.attributes &&
         std::ranges::equal(x.operands(), node.operands, {}, {}, &Value::instruction) &&
         std::ranges::equal(x.callees(), node.callees, {}, {}, &Callee::computation) &&
         IsUnannotated(x) && IsPlain(x);
}

// A constant of one element needs no broadcast.
Value NormalBroadcast(const Value& broadcast) {
  if (broadcast.shape().element_count() != 1 || broadcast.node() == nullptr) return broadcast;
  const Values& operands = broadcast.node()->operands;
  const Literal* literal = operands.empty() ? nullptr : LiteralIn(operands[0]);
  return literal != nullptr ? Constant(literal->WithShape(broadcast.shape())) : broadcast;
}

// `value` has the elements of its operand, in their order.
Value NormalReshape(const Value& value) {
  const Value& x = value.node()->operands[0];
  Instruction* source = x.instruction();
  if (x.sizes() == value.sizes()) return Reshape(x, value.sizes());
  if (source == nullptr) {
    const bool is_normal = value.node()->opcode == kReshape && x.node()->opcode != kReshape &&
                           value.shape().is_plain();
    return is_normal ? value : Reshape(x, value.sizes());
  }
  if (As(source, kReshape) != nullptr) source = source->operand(0);
  if (IsUniform(*source) && !SameDimensions(source->shape(), value.shape())) {
    return NormalBroadcast(SplatLike(value, ScalarOf(source)));
  }
  return x.Is(source) && value.node()->opcode == kReshape ? value : Reshape(source, value.sizes());
}

// What does nothing to a dimension of size 1 is left out, so that equal values look alike.
Value NormalForm(const Value& value) {
  const Value::Node& node = *value.node();
  if (node.operands.empty()) return value;
  const Value& x = node.operands[0];
  const IntList& dimensions = node.attributes.Get(attr::kDimensions);
  switch (node.opcode) {
    case kBroadcast:
      return NormalBroadcast(value);
    case kTranspose:
      return Ascends(Pick(dimensions, NonUnitDimensions(value.sizes()))) ? NormalReshape(value)
                                                                         : value;
    case kReshape:
      return NormalReshape(value);
    case kReverse:
      return NonUnitDimensions(Pick(x.sizes(), dimensions)).empty() ? x : value;
    case kSlice: {
      SliceRanges ranges = node.attributes.Get(attr::kSlice);
      for (int64_t d = 0; d < x.rank(); ++d) {
        if (value.size(d) == 1) ranges[d] = {ranges[d].start, ranges[d].start + 1, 1};
      }
      return ranges == node.attributes.Get(attr::kSlice) ? value : Slice(x, ranges);
    }
    case kPad: {
      Padding padding = node.attributes.Get(attr::kPadding);
      for (int64_t d = 0; d < x.rank(); ++d) {
        if (x.size(d) == 1) padding[d].interior = 0;
      }
      return padding == node.attributes.Get(attr::kPadding) ? value
                                                            : Pad(x, node.operands[1], padding);
    }
    default:
      return value;
  }
}

}  // namespace

Value Twins::Reuse(const Value& value, const Instruction& root) {
  root_ = &root;
  Value reused = Reuse(value);
  shared_.clear();
  return reused;
}

// The recursion is as deep as one rule's value.
Value Twins::Reuse(const Value& value) {
  const Value::Node* node = value.node();
  if (node == nullptr) return value;
  const bool is_shared = node->references > 1;
  if (is_shared && shared_.contains(node)) return shared_[node];
  Value result = NormalForm(WithReusedOperands(value));
  if (Instruction* twin = result.node() != nullptr ? Find(*result.node()) : nullptr) result = twin;
  if (is_shared) shared_[node] = result;
  return result;
}

Value Twins::WithReusedOperands(const Value& value) {
  std::optional<Value::Node> changed;
  const Values& operands = value.node()->operands;
  for (size_t i = 0; i < operands.size(); ++i) {
    Value operand = Reuse(operands[i]);
    if (operand.Is(operands[i])) continue;
    if (!changed) changed = *value.node();
    changed->operands[i] = std::move(operand);
  }
  return changed ? Value(*std::move(changed)) : value;
}

void Twins::NoteConstant(Instruction* constant) {
  if (constant->parent() != indexed_ || constant->shape().element_count() != 1) return;
  if (LiteralOf(*constant) == nullptr) return;
  Instruction*& known = constants_[constant->literal().Hash()];
  if (known == nullptr || known->is_removed()) known = constant;
}

// Sharing a value would merge two buffers, or take it out of its domain or manual region, or spread
// the root's annotations to its other users.
bool Twins::MayReuse() {
  if (is_after_backend_ || !IsUnannotated(*root_)) return false;
  if (indexed_ != root_->parent()) {
    indexed_ = root_->parent();
    has_borders_ = indexed_->MayHave(kDomain) || HasManualRegion(*indexed_);
    constants_ = {};
    for (Instruction* x : indexed_->InstructionsWith(kConstant)) NoteConstant(x);
  }
  return !has_borders_;
}

Instruction* Twins::Find(const Value::Node& node) {
  if (node.opcode == kConstant) {
    if (node.shape.element_count() != 1 || !MayReuse()) return nullptr;
    const auto found = constants_.find(node.literal.Hash());
    if (found == constants_.end() || found->second->is_removed()) return nullptr;
    const Instruction& known = *found->second;
    return IsTwin(known, node) && known.literal().IsIdentical(node.literal) ? found->second
                                                                            : nullptr;
  }
  if (node.operands.empty() || node.operands[0].instruction() == nullptr) return nullptr;
  for (Instruction* user : node.operands[0].instruction()->users().subspan(0, kMaxUsersToSearch)) {
    if (IsTwin(*user, node)) return MayReuse() ? user : nullptr;
  }
  return nullptr;
}

}  // namespace hlo::algsimp
