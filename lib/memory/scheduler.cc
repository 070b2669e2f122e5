// The best order is NP-hard to find, and each heuristic has graphs on which it does badly. So
// several are tried, and judged by a model that is cheaper than a BufferPlan: it ignores callees
// and updates in place.

#include "lib/memory/scheduler.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <queue>
#include <tuple>
#include <utility>

#include "lib/ir/walk.h"
#include "lib/memory/sizes.h"

namespace hlo {
namespace {

using Order = std::vector<Instruction*>;

// Takes the elements of a tuple right after it is made, which frees those that nothing takes.
Order WithElementsAtOnce(const Order& order) {
  const auto is_moved = [](const Instruction* step) {
    return step->Is(Opcode::kGetTupleElement) && !step->has_control_edges() &&
           !step->operand(0)->Is(Opcode::kGetTupleElement);
  };
  Order result;
  for (Instruction* step : order) {
    if (!is_moved(step)) result.push_back(step);
    if (!step->shape().is_tuple()) continue;
    std::copy_if(step->users().begin(), step->users().end(), std::back_inserter(result), is_moved);
  }
  return result;
}

class Scheduler {
 public:
  explicit Scheduler(const Computation& computation)
      : computation_(computation),
        post_order_(PostOrder(computation)),
        values_(computation.id_bound()) {
    for (const Instruction* instruction : post_order_) Describe(*instruction);
  }

  Order Best() const {
    const Order greedy = Greedy(Ties::kEarliest);
    std::vector<Order> orders = {Greedy(Ties::kMostUsers), greedy, Postponed(greedy),
                                 HeaviestFirst(), post_order_};
    if (computation_.is_scheduled()) orders.push_back(ExecutionOrder(computation_));
    for (Order& order : orders) order = WithElementsAtOnce(order);
    std::vector<double> peaks(orders.size());
    std::ranges::transform(orders, peaks.begin(),
                           [this](const Order& order) { return Peak(order); });
    return std::move(orders[std::ranges::min_element(peaks) - peaks.begin()]);
  }

 private:
  enum class Ties : uint8_t { kEarliest, kMostUsers };

  struct Value {
    double defined = 0;  // What running the instruction allocates.
    double owned = 0;    // What is freed after its last use.
    uint32_t owner = 0;  // The id of the value whose memory it is.
    uint32_t first_read = 0;
    uint32_t read_count = 0;
  };

  // The owners whose memory `user` reads, each once.
  absl::Span<const uint32_t> Reads(const Instruction& user) const {
    const Value& value = values_[user.id()];
    return absl::MakeConstSpan(reads_).subspan(value.first_read, value.read_count);
  }

  void Describe(const Instruction& instruction) {
    Value& value = values_[instruction.id()];
    value.owner = instruction.id();
    value.first_read = static_cast<uint32_t>(reads_.size());
    for (const Instruction* operand : instruction.operands()) {
      reads_.push_back(values_[operand->id()].owner);
    }
    std::sort(reads_.begin() + value.first_read, reads_.end());
    reads_.erase(std::unique(reads_.begin() + value.first_read, reads_.end()), reads_.end());
    value.read_count = static_cast<uint32_t>(reads_.size()) - value.first_read;
    switch (instruction.opcode()) {
      case Opcode::kConstant:
      case Opcode::kParameter:
      case Opcode::kTuple:
        return;
      case Opcode::kBitcast:
        value.owner = reads_.back();
        return;
      case Opcode::kGetTupleElement: {
        Value& tuple = values_[reads_.back()];
        value.owned = std::min(AllocatedBytes(instruction.shape()), tuple.owned);
        tuple.owned -= value.owned;
        return;
      }
      default:
        value.defined = value.owned = AllocatedBytes(instruction.shape());
    }
  }

  double Peak(const Order& order) const {
    std::vector<bool> is_read_later(values_.size());
    const uint32_t result = values_[computation_.root()->id()].owner;
    is_read_later[result] = true;
    // Backwards, and counted from what is live at the end.
    double live = 0;
    double peak = 0;
    for (auto step = order.rbegin(); step != order.rend(); ++step) {
      const auto revive = [&](uint32_t id) {
        if (!is_read_later[id]) live += values_[id].owned;
        is_read_later[id] = true;
      };
      revive((*step)->id());
      for (const uint32_t read : Reads(**step)) revive(read);
      peak = std::max(peak, live);
      live -= values_[(*step)->id()].defined;
    }
    return peak;
  }

  // Of the instructions that are ready, always the one that frees most for the least that it
  // defines.
  Order Greedy(Ties ties) const {
    struct State {
      double gain = 0;
      uint32_t waits_for = 0;
      uint32_t readers = 0;
      uint32_t readers_xor = 0;  // Which is the id of the last one.
      int64_t rank = 0;
      bool done = false;
    };
    std::vector<State> states(values_.size());
    int64_t position = 0;
    for (const Instruction* instruction : post_order_) {
      State& state = states[instruction->id()];
      ++position;
      state.rank =
          ties == Ties::kEarliest ? -position : (instruction->user_count() << 32) + position;
      state.gain = (instruction->is_dead() ? values_[instruction->id()].owned : 0) -
                   values_[instruction->id()].defined;
      for (const Instruction* user : instruction->users()) ++states[user->id()].waits_for;
      for (const Instruction* next : instruction->control_successors()) {
        ++states[next->id()].waits_for;
      }
      for (const uint32_t read : Reads(*instruction)) {
        ++states[read].readers;
        states[read].readers_xor ^= instruction->id();
      }
    }
    // A gain only rises, so an instruction's newest entry comes out first.
    std::priority_queue<std::tuple<double, int64_t, uint32_t>> ready;
    const auto offer = [&](uint32_t id) {
      if (states[id].waits_for == 0) ready.emplace(states[id].gain, states[id].rank, id);
    };
    const auto credit_last_reader = [&](uint32_t read) {
      if (states[read].readers != 1 || values_[read].owned == 0) return;
      states[states[read].readers_xor].gain += values_[read].owned;
      offer(states[read].readers_xor);
    };
    for (const Instruction* instruction : post_order_) credit_last_reader(instruction->id());
    for (const Instruction* instruction : post_order_) offer(instruction->id());

    Order order;
    while (!ready.empty()) {
      const uint32_t id = std::get<2>(ready.top());
      ready.pop();
      if (std::exchange(states[id].done, true)) continue;
      Instruction* instruction = order.emplace_back(computation_.instruction(id));
      for (const uint32_t read : Reads(*instruction)) {
        --states[read].readers;
        states[read].readers_xor ^= id;
        credit_last_reader(read);
      }
      for (const InstructionSpan list : {instruction->users(), instruction->control_successors()}) {
        for (const Instruction* next : list) {
          --states[next->id()].waits_for;
          offer(next->id());
        }
      }
    }
    return order;
  }

  // Depth first, into the operand with the most shared and then the largest values above it.
  Order HeaviestFirst() const {
    std::vector<std::pair<double, double>> weights(values_.size());
    double all_bytes = 0;
    for (const Instruction* instruction : post_order_) {
      auto& [shared, bytes] = weights[instruction->id()];
      if (instruction->operand_count() == 0 && values_[instruction->id()].defined == 0) continue;
      shared = static_cast<double>(std::max<int64_t>(instruction->user_count() - 1, 0));
      bytes = values_[instruction->id()].defined;
      all_bytes += bytes;
      for (const uint32_t read : Reads(*instruction)) {
        shared += weights[read].first;
        bytes += weights[read].second;
      }
      // Paths that meet again would count exponentially often.
      shared = std::min(shared, static_cast<double>(values_.size()));
      bytes = std::min(bytes, all_bytes);
    }

    Order stack = {computation_.root()};
    std::copy_if(post_order_.rbegin(), post_order_.rend(), std::back_inserter(stack),
                 [](const Instruction* instruction) { return instruction->is_dead(); });
    return DepthFirst(std::move(stack), [&](const Instruction* a, const Instruction* b) {
      return std::pair(weights[a->id()], b->id()) < std::pair(weights[b->id()], a->id());
    });
  }

  // As `order`, but what defines more than it could free waits until it is needed.
  Order Postponed(const Order& order) const {
    Order stack;
    std::copy_if(order.rbegin(), order.rend(), std::back_inserter(stack),
                 [&](const Instruction* step) {
                   double freed = 0;
                   for (const uint32_t read : Reads(*step)) freed += values_[read].owned;
                   return step->user_count() == 0 || values_[step->id()].defined <= freed;
                 });
    return DepthFirst(std::move(stack),
                      [](const Instruction* a, const Instruction* b) { return a->id() > b->id(); });
  }

  // Each instruction of `stack`, from the top, after all that it needs.
  template <typename IsLater>
  Order DepthFirst(Order stack, IsLater is_later) const {
    enum class Mark : uint8_t { kNew, kOpen, kDone };
    std::vector<Mark> marks(values_.size());
    Order order;
    while (!stack.empty()) {
      Instruction* top = stack.back();
      Mark& mark = marks[top->id()];
      if (mark != Mark::kNew) {
        if (std::exchange(mark, Mark::kDone) == Mark::kOpen) order.push_back(top);
        stack.pop_back();
        continue;
      }
      mark = Mark::kOpen;
      const auto first = std::ssize(stack);
      for (const InstructionSpan list : {top->operands(), top->control_predecessors()}) {
        std::copy_if(list.begin(), list.end(), std::back_inserter(stack),
                     [&](const Instruction* above) { return marks[above->id()] == Mark::kNew; });
      }
      std::sort(stack.begin() + first, stack.end(), is_later);
    }
    return order;
  }

  const Computation& computation_;
  Order post_order_;
  std::vector<Value> values_;  // By id.
  std::vector<uint32_t> reads_;
};

}  // namespace

std::vector<Instruction*> LowMemoryOrder(const Computation& computation) {
  const bool has_a_choice = computation.instruction_count() > computation.parameter_count() + 2;
  if (!has_a_choice) return ExecutionOrder(computation);
  return Scheduler(computation).Best();
}

}  // namespace hlo
