#include "passes/simplify/view_cut.h"

#include "passes/simplify/plain.h"

namespace hlo {
namespace {

// In edges followed. Real programs use a small part of it.
constexpr int64_t kCutWorkPerInstruction = 64;
constexpr int64_t kMaxUsersOfNarrowNet = 8;

// Whether `user` would move together with its operand `value`, as the scalar predicate of a select
// does not.
bool MovesWith(const Instruction& user, const Instruction& value) {
  return IsMovable(user) && SameDimensions(user.shape(), value.shape());
}

}  // namespace

bool IsMovable(const Instruction& x) {
  return IsElementwise(x.opcode()) && !x.Is(Opcode::kCopy) && MayChangeShape(x);
}

// One with the sizes of its operand could be both a user and a value of the same region.
bool CanReadInView(const Instruction& user, const Instruction& value, const View& view) {
  return user.operand(0) == &value && !SameDimensions(user.shape(), value.shape()) &&
         !user.sharding() && IsPlain(user) && DimensionsToConsume(user, view);
}

bool EntersView(const Instruction& user, const View& view) {
  return user.Is(view.opcode()) && View::After(user) == view && MayChangeShape(user) &&
         view.from != view.to && (IsRowMajor(user) || UsersIgnoreLayout(user));
}

bool LeavesView(const Instruction& x, const View& view) {
  return x.Is(view.opcode()) && View::Before(x) == view && MayChangeShape(x);
}

void ViewCut::Begin(const Computation& computation) {
  work_ = kCutWorkPerInstruction * computation.instruction_count();
}

bool ViewCut::Moves(const Instruction& x) const {
  const Entry* entry = entries_.Find(x);
  return entry != nullptr && entry->moves;
}

// Each seed is an instruction that may be saved, and each path one that is needed after all. What a
// failed search has reached is cut off from all that has to stay, and remains so.
InstructionSpan ViewCut::Choose(const View& view, InstructionSpan seeds) {
  view_ = &view;
  entries_.Clear();
  moving_.clear();
  for (Instruction* seed : seeds) {
    entries_.Fit(*seed->parent());
    const bool is_needed = Augment(*seed);
    if (work_ < 0) return {};
    if (is_needed) continue;
    for (Instruction* node : reached_) entries_[*node].moves = true;
    moving_.insert(moving_.end(), reached_.begin(), reached_.end());
  }
  return moving_;
}

bool ViewCut::Augment(Instruction& seed) {
  ++search_;
  reached_.clear();
  wide_nets_.clear();
  Instruction* last_node = nullptr;
  Instruction* last_net = Follow(nullptr, seed) ? &seed : nullptr;
  for (size_t next = 0; last_net == nullptr && work_ >= 0; ++next) {
    while (next == reached_.size() && !wide_nets_.empty()) {
      Spread(wide_nets_.back().first, *wide_nets_.back().second);
      wide_nets_.pop_back();
    }
    if (next == reached_.size()) break;
    last_node = reached_[next];
    for (Instruction* operand : last_node->operands()) {
      if (last_net != nullptr || !SameDimensions(operand->shape(), last_node->shape())) continue;
      if (Follow(last_node, *operand)) last_net = operand;
    }
    if (last_net == nullptr && Follow(last_node, *last_node)) last_net = last_node;
  }
  if (last_net == nullptr) return false;
  Cross(*last_net, last_node, nullptr);
  for (Instruction* node = last_node; node != nullptr; node = entries_[*node].from) {
    Cross(*entries_[*node].through, entries_[*node].from, node);
  }
  return true;
}

// A net that a path crosses can be passed only by sending that path another way.
bool ViewCut::Follow(Instruction* node, Instruction& net) {
  Entry& entry = entries_[net];
  --work_;
  if (entry.is_crossed && (node == nullptr || entry.leaves != node)) {
    if (entry.enters != nullptr) Reach(*entry.enters, node, net);
    return false;
  }
  if (!entry.must_stay) {
    work_ -= net.user_count();
    entry.must_stay = MustStay(net);
  }
  if (*entry.must_stay) return true;
  if (std::exchange(entry.spread, search_) == search_) return false;
  if (net.user_count() > kMaxUsersOfNarrowNet) {
    wide_nets_.emplace_back(node, &net);
  } else {
    Spread(node, net);
  }
  return false;
}

void ViewCut::Spread(Instruction* node, Instruction& net) {
  work_ -= net.user_count();
  if (IsMovable(net)) Reach(net, node, net);
  for (Instruction* user : net.users()) {
    if (MovesWith(*user, net)) Reach(*user, node, net);
  }
}

void ViewCut::Reach(Instruction& node, Instruction* from, Instruction& net) {
  Entry& entry = entries_[node];
  if (entry.search == search_ || entry.moves) return;
  entry.search = search_;
  entry.from = from;
  entry.through = &net;
  reached_.push_back(&node);
}

void ViewCut::Cross(Instruction& net, Instruction* from, Instruction* to) {
  Entry& entry = entries_[net];
  if (!entry.is_crossed) {
    entry.enters = from;
    entry.leaves = to;
  } else if (from != nullptr && entry.leaves == from) {
    entry.leaves = to;
  } else {
    entry.enters = from;
  }
  entry.is_crossed = entry.enters == nullptr || entry.enters != entry.leaves;
}

// Whether `value` is needed as it is, whatever moves.
bool ViewCut::MustStay(const Instruction& value) const {
  if (value.is_root()) return true;
  const bool is_movable = IsMovable(value);
  if (!is_movable && !(MayChangeShape(value) && DimensionsToProduce(value, *view_))) return true;
  for (const Instruction* user : value.users()) {
    if (MovesWith(*user, value)) continue;
    if (!is_movable || !CanReadInView(*user, value, *view_)) return true;
  }
  return false;
}

}  // namespace hlo
