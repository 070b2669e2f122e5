// First each instruction gets its value, made of new buffers and of its operands'. Once the last
// uses are known, a result takes over the buffer that it would like to, if that is used no more.

#include "lib/memory/buffer_plan.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "lib/memory/aliasing.h"
#include "lib/memory/sizes.h"
#include "lib/memory/value_forest.h"

namespace hlo {
namespace {

class Planner {
 public:
  Planner(std::vector<Instruction*> sequence, const PlanOptions& options, const DeviceView& devices,
          CalleePlans callee_plans)
      : computation_(*sequence.front()->parent()),
        options_(options),
        devices_(devices),
        callee_plans_(callee_plans),
        plan_{.sequence = std::move(sequence), .buffers = {}, .results = {}, .visits = {}},
        end_(static_cast<int32_t>(plan_.sequence.size()) - 1),
        values_(computation_.id_bound()) {}

  BufferPlan Run() && {
    for (const Instruction* parameter : computation_.parameters()) {
      values_[parameter->id()] = Fresh(*parameter);
    }
    parameter_buffers_ = static_cast<int32_t>(plan_.buffers.size());
    for (const Instruction* instruction : plan_.sequence) {
      if (!instruction->Is(Opcode::kParameter)) values_[instruction->id()] = Define(*instruction);
      ++time_;
    }
    const Value root = ValueOf(computation_.root());
    forest_.Use(root, end_ + 1);
    forest_.AppendBuffers(root, plan_.results);
    forest_.ReportLastUses(
        [&](int32_t id, int32_t time) { buffer(id).last = std::max(buffer(id).last, time); });
    SettleParameters();
    is_inherited_.resize(plan_.buffers.size());
    has_inherited_.resize(plan_.buffers.size());
    for (const Wish& wish : wishes_) Grant(wish);
    if (options_.role == PlanRole::kCallee) OwnWhatIsHandedOver();
    for (const int32_t id : plan_.results) buffer(id).is_result = true;
    for (Buffer& each : plan_.buffers) each.last = std::min(each.last, end_);
    FindPeak();
    return std::move(plan_);
  }

 private:
  using Value = ValueForest::Value;
  static constexpr int32_t kNone = Buffer::kNone;

  // Why a buffer would take over another.
  enum class Claim : uint8_t {
    kUpdate,    // It has to, so it may overwrite what the caller has lent.
    kHandOver,  // Likewise, but a callee counts it, so it is never borrowed itself.
    kReuse,     // It can.
    kSlot,      // It ends up there: as a loop's state, or as an aliased output.
  };
  struct Wish {
    int32_t heir;
    int32_t old;
    Claim claim;
  };

  Buffer& buffer(int32_t id) { return plan_.buffers[id]; }
  Value ValueOf(const Instruction* instruction) const { return values_[instruction->id()]; }

  // A value of `shape`, which is at `index_` of a result. `leaf(shape)` gives each leaf's value.
  template <typename MakeLeaf>
  Value Build(Shape shape, MakeLeaf leaf) {
    if (!shape.is_tuple()) return leaf(shape);
    std::vector<Value> elements;
    for (const Shape& element : shape.elements()) {
      index_.push_back(std::ssize(elements));
      elements.push_back(Build(element, leaf));
      index_.pop_back();
    }
    return forest_.Tuple(elements);
  }

  Value NewLeaf(const Instruction& source, Shape shape) {
    const Shape array = shape.is_buffer() ? shape.element(0) : shape;
    const bool counts = array.is_array() && array.layout().memory_space == options_.memory_space;
    plan_.buffers.push_back(
        {.source = &source,
         .index = index_,
         .shape = shape,
         .bytes = counts ? Capped(AllocatedBytes(array) * devices_.Shards(source)) : 0,
         .first = time_,
         .last = time_,
         .kind = source.Is(Opcode::kConstant) ? BufferKind::kConstant : BufferKind::kTemporary});
    return forest_.Leaf(static_cast<int32_t>(plan_.buffers.size()) - 1);
  }

  Value Fresh(const Instruction& source) {
    return Build(source.shape(), [&](Shape shape) { return NewLeaf(source, shape); });
  }

  void AddWish(Value heir, Value old, Claim claim) {
    if (forest_.BufferOf(heir) == kNone || forest_.BufferOf(old) == kNone) return;
    wishes_.push_back({forest_.BufferOf(heir), forest_.BufferOf(old), claim});
  }

  Value Define(const Instruction& instruction) {
    switch (instruction.opcode()) {
      case Opcode::kTuple: {
        std::vector<Value> elements;
        for (const Instruction* element : instruction.operands()) {
          elements.push_back(ValueOf(element));
        }
        return forest_.Tuple(elements);
      }
      case Opcode::kGetTupleElement:
        return forest_.At(ValueOf(instruction.operand(0)), {instruction.Get(attr::kIndex)});
      default:
        break;
    }
    for (const Instruction* operand : instruction.operands()) forest_.Use(ValueOf(operand), time_);
    if (instruction.Is(Opcode::kWhile)) return DefineLoop(instruction);
    if (instruction.Is(Opcode::kCall) || instruction.Is(Opcode::kConditional)) {
      return DefineCall(instruction);
    }
    const Value value = Build(instruction.shape(), [&](Shape shape) {
      const std::optional<OperandPart> part = ForwardedPart(instruction, index_);
      const Value old =
          part ? forest_.At(ValueOf(instruction.operand(part->operand)), part->index) : kNone;
      return forest_.BufferOf(old) != kNone ? old : NewLeaf(instruction, shape);
    });
    for (const InPlaceUpdate& update : InPlaceUpdates(instruction)) {
      AddWish(forest_.At(value, update.output_index),
              forest_.At(ValueOf(instruction.operand(update.operand)), update.operand_index),
              Claim::kUpdate);
    }
    for (const int64_t i : ReusableOperands(instruction)) {
      AddWish(instruction.shape().is_tuple() ? forest_.At(value, {i}) : value,
              ValueOf(instruction.operand(i)), Claim::kReuse);
    }
    return value;
  }

  BufferPlan::Visit VisitOf(const Instruction& caller, size_t slot) const {
    return {time_, &callee_plans_(caller, slot), devices_.Shards(caller)};
  }

  Value DefineLoop(const Instruction& loop) {
    BufferPlan::Visit body = VisitOf(loop, 0);
    body.is_loop_body = true;
    const Value value = Build(loop.shape(), [&](Shape shape) {
      const Value initial = forest_.At(ValueOf(loop.operand(0)), index_);
      const Buffer& parameter = body.plan->buffers[body.state.size()];
      const Value leaf = parameter.kind == BufferKind::kBorrowed ? initial : NewLeaf(loop, shape);
      body.state.push_back(forest_.BufferOf(leaf));
      if (leaf == initial) return leaf;
      plan_.buffers.back().is_held_by_callee = true;
      AddWish(leaf, initial, Claim::kHandOver);
      return leaf;
    });
    plan_.visits.push_back(std::move(body));
    plan_.visits.push_back(VisitOf(loop, 1));
    plan_.visits.back().holds_results = false;
    return value;
  }

  // A call is a conditional with one branch.
  Value DefineCall(const Instruction& call) {
    const size_t first_visit = plan_.visits.size();
    for (size_t slot = 0; slot < call.callees().size(); ++slot) {
      plan_.visits.push_back(VisitOf(call, slot));
    }
    const bool has_one_callee = call.callees().size() == 1;
    size_t leaf_number = 0;
    absl::flat_hash_map<int32_t, Value> returned;  // By the buffer of a sole callee.
    return Build(call.shape(), [&](Shape shape) {
      Value argument = kNone;  // One whose memory a branch returns.
      bool is_always_unchanged = true;
      bool is_always_new = true;
      int32_t id = kNone;
      for (size_t slot = 0; slot < call.callees().size(); ++slot) {
        const BufferPlan& callee = *plan_.visits[first_visit + slot].plan;
        id = callee.results[leaf_number];
        const Buffer& result = callee.buffers[id];
        // An argument that one branch would take over, another may only borrow.
        const bool has_home =
            result.home != kNone && (has_one_callee || result.kind == BufferKind::kBorrowed);
        const Value own = has_home ? ArgumentOf(call, slot, callee.buffers[result.home]) : kNone;
        is_always_unchanged &= id == result.home && (slot == 0 || own == argument);
        is_always_new &= result.kind == BufferKind::kTemporary;
        if (own != kNone) argument = own;
      }
      ++leaf_number;
      if (is_always_unchanged) return argument;
      if (const auto earlier = returned.find(id); earlier != returned.end()) return earlier->second;
      const Value leaf = NewLeaf(call, shape);
      plan_.buffers.back().is_held_by_callee = is_always_new;
      AddWish(leaf, argument, is_always_new ? Claim::kHandOver : Claim::kUpdate);
      if (has_one_callee) returned[id] = leaf;
      if (is_always_new && argument != kNone) {
        BufferPlan::Visit& visit = plan_.visits[first_visit];
        const int32_t home = visit.plan->buffers[id].home;
        if (std::ssize(visit.state) <= home) visit.state.resize(home + 1, kNone);
        visit.state[home] = forest_.BufferOf(leaf);
      }
      return leaf;
    });
  }

  Value ArgumentOf(const Instruction& call, size_t slot, const Buffer& parameter) const {
    const int64_t operand = call.Is(Opcode::kCall) ? parameter.source->parameter_number()
                                                   : static_cast<int64_t>(slot) + 1;
    return forest_.At(ValueOf(call.operand(operand)), parameter.index);
  }

  void SettleParameters() {
    for (int32_t id = 0; id < parameter_buffers_; ++id) {
      buffer(id).home = id;
      buffer(id).kind =
          options_.role == PlanRole::kEntry ? BufferKind::kArgument : BufferKind::kBorrowed;
    }
    if (options_.role == PlanRole::kEntry) SettleDonations();
    for (int32_t id = 0; options_.role == PlanRole::kLoopBody && id < parameter_buffers_; ++id) {
      const int32_t next = plan_.results[id];
      if (next == id) continue;
      buffer(id).kind = BufferKind::kTemporary;
      wishes_.push_back({next, id, Claim::kSlot});
    }
  }

  void SettleDonations() {
    std::vector<bool> is_donated(parameter_buffers_);
    const auto donate = [&](int64_t parameter, const ShapeIndex& index) {
      const Value value = forest_.At(ValueOf(computation_.parameter(parameter)), index);
      if (forest_.BufferOf(value) != kNone) is_donated[forest_.BufferOf(value)] = true;
      return value;
    };
    const ModuleConfig& config = computation_.module().config();
    for (const BufferDonor& donor : config.buffer_donors) donate(donor.parameter, donor.index);
    for (const InputOutputAlias& alias : config.input_output_alias) {
      AddWish(forest_.At(ValueOf(computation_.root()), alias.output_index),
              donate(alias.parameter, alias.parameter_index), Claim::kSlot);
    }
    for (int32_t id = 0; id < parameter_buffers_; ++id) {
      if (!is_donated[id]) buffer(id).last = end_ + 1;
    }
  }

  // Each buffer has one heir at most, and saves the memory of one at most.
  void Grant(const Wish& wish) {
    Buffer& heir = buffer(wish.heir);
    Buffer& old = buffer(wish.old);
    const bool is_lent = old.kind == BufferKind::kBorrowed;
    const bool is_writable = is_lent
                                 ? wish.claim == Claim::kUpdate || wish.claim == Claim::kHandOver
                                 : old.kind != BufferKind::kConstant;
    if (!is_writable || old.last > heir.first || is_inherited_[wish.old] ||
        wish.heir < parameter_buffers_ || heir.kind == BufferKind::kConstant) {
      return;
    }
    if (!has_inherited_[wish.heir]) {
      old.last = std::min(old.last, heir.first - 1);
    } else if (wish.claim != Claim::kSlot) {
      return;
    }
    has_inherited_[wish.heir] = is_inherited_[wish.old] = true;
    if (!is_lent || wish.claim != Claim::kHandOver) heir.kind = old.kind;
    heir.home = old.home;
  }

  // The caller stops counting an argument that it hands over, so the callee counts it throughout.
  void OwnWhatIsHandedOver() {
    std::vector<bool> is_owned(parameter_buffers_);
    for (const int32_t id : plan_.results) {
      const Buffer& result = buffer(id);
      if (result.home != kNone && result.kind == BufferKind::kTemporary)
        is_owned[result.home] = true;
    }
    for (Buffer& each : plan_.buffers) {
      if (each.home != kNone && is_owned[each.home]) each.kind = BufferKind::kTemporary;
    }
  }

  void FindPeak() {
    std::vector<double> changes(plan_.sequence.size() + 1);
    std::vector<double> held(plan_.sequence.size());
    for (const Buffer& each : plan_.buffers) {
      changes[each.first] += each.counted_bytes();
      changes[each.last + 1] -= each.counted_bytes();
      if (each.is_held_by_callee) held[each.first] += each.counted_bytes();
    }
    const auto consider = [&](double bytes, int32_t time, int32_t visit) {
      if (bytes <= plan_.peak_bytes) return;
      plan_.peak_bytes = Capped(bytes);
      plan_.peak_time = time;
      plan_.peak_visit = visit;
    };
    double live = 0;
    for (int32_t time = 0, next = 0; time <= end_; ++time) {
      live += changes[time];
      for (; next < std::ssize(plan_.visits) && plan_.visits[next].time == time; ++next) {
        const BufferPlan::Visit& visit = plan_.visits[next];
        const double outside = live - (visit.holds_results ? held[time] : 0);
        consider(outside + visit.shards * visit.plan->peak_bytes, time, next);
      }
      consider(live, time, kNone);
    }
  }

  const Computation& computation_;
  const PlanOptions& options_;
  const DeviceView& devices_;
  CalleePlans callee_plans_;
  BufferPlan plan_;
  int32_t time_ = 0;
  int32_t end_;
  int32_t parameter_buffers_ = 0;
  ValueForest forest_;
  std::vector<Value> values_;  // By instruction id.
  ShapeIndex index_;           // Of the leaf that Build is at.
  std::vector<Wish> wishes_;
  std::vector<bool> is_inherited_;
  std::vector<bool> has_inherited_;
};

}  // namespace

BufferPlan PlanBuffers(std::vector<Instruction*> sequence, const PlanOptions& options,
                       const DeviceView& devices, CalleePlans callee_plans) {
  return Planner(std::move(sequence), options, devices, callee_plans).Run();
}

}  // namespace hlo
