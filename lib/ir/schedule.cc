#include "lib/ir/schedule.h"

#include <algorithm>

#include "lib/ir/module.h"

namespace hlo {
namespace {

// Follows a wanted order as far as edges allow. An instruction is *loose* if it has no usable place
// in that order, and is then emitted as soon as all its inputs have been.
class Sequencer {
 public:
  Sequencer(const Computation& computation, std::vector<Instruction*> wanted)
      : computation_(computation), wanted_(std::move(wanted)), states_(computation.id_bound()) {}

  std::vector<Instruction*> Run() {
    for (uint32_t i = 0; i < wanted_.size(); ++i) states_[wanted_[i]->id()].position = i;
    for (Instruction* instruction : computation_.instructions()) Classify(*instruction);
    for (Instruction* instruction : computation_.instructions()) {
      if (StateOf(instruction).loose && StateOf(instruction).missing == 0) Queue(instruction);
    }
    Drain();
    for (Instruction* instruction : wanted_) {
      State& state = StateOf(instruction);
      if (std::exchange(state.loose, true) || state.missing != 0) continue;
      Queue(instruction);
      Drain();
    }
    // Only a cycle leaves anything over. The verifier reports that, and the printer still shows it.
    for (Instruction* instruction : computation_.instructions()) {
      if (StateOf(instruction).missing != 0) Queue(instruction);
    }
    return std::move(sequence_);
  }

 private:
  static constexpr uint32_t kNoPosition = UINT32_MAX;

  struct State {
    uint32_t position = kNoPosition;
    uint32_t missing = 0;  // Inputs not emitted yet.
    bool loose = false;
  };

  State& StateOf(const Instruction* instruction) { return states_[instruction->id()]; }

  void Classify(const Instruction& instruction) {
    State& state = StateOf(&instruction);
    if (state.position == kNoPosition) state.loose = true;
    for (const Instruction* user : instruction.users()) ++StateOf(user).missing;
    for (const Instruction* successor : instruction.control_successors()) {
      State& after = StateOf(successor);
      ++after.missing;
      if (state.position >= after.position) state.loose = after.loose = true;
    }
  }

  void Queue(Instruction* instruction) { sequence_.push_back(instruction); }

  void Drain() {
    for (; drained_ < sequence_.size(); ++drained_) {
      const Instruction* emitted = sequence_[drained_];
      const size_t first_released = sequence_.size();
      for (const InstructionSpan followers : {emitted->users(), emitted->control_successors()}) {
        for (Instruction* follower : followers) {
          if (--StateOf(follower).missing == 0 && StateOf(follower).loose) Queue(follower);
        }
      }
      std::sort(sequence_.begin() + first_released, sequence_.end(),
                [](const Instruction* a, const Instruction* b) { return a->id() < b->id(); });
    }
  }

  const Computation& computation_;
  std::vector<Instruction*> wanted_;
  std::vector<State> states_;
  std::vector<Instruction*> sequence_;  // Its tail, from `drained_`, is the queue.
  size_t drained_ = 0;
};

// Whether the sequence has each instruction once, after its operands and control predecessors.
bool IsUpToDate(const Computation& computation) {
  if (std::ssize(computation.schedule()) != computation.instruction_count()) return false;
  std::vector<bool> has_run(computation.id_bound());
  const auto is_ready = [&](const Instruction* input) -> bool { return has_run[input->id()]; };
  for (const Instruction* instruction : computation.schedule()) {
    if (instruction->is_removed() || is_ready(instruction) ||
        !std::ranges::all_of(instruction->operands(), is_ready) ||
        !std::ranges::all_of(instruction->control_predecessors(), is_ready)) {
      return false;
    }
    has_run[instruction->id()] = true;
  }
  return true;
}

}  // namespace

void UpdateSchedule(Computation& computation) {
  if (!computation.is_scheduled() && computation.schedule_.empty()) {
    computation.placements_.clear();
    return;
  }
  const std::vector<Computation::Placement> placements = std::exchange(computation.placements_, {});
  if (computation.is_scheduled() && IsUpToDate(computation)) return;
  const std::vector<Instruction*> old_sequence = std::exchange(computation.schedule_, {});
  if (!computation.is_scheduled()) return;

  // A list linked through ids, which removed instructions keep until the next Compact. Index
  // `end` stands for both of its ends.
  constexpr uint32_t kUnlinked = UINT32_MAX;
  const uint32_t end = computation.id_bound();
  std::vector<uint32_t> previous(end + 1, kUnlinked);
  previous[end] = end;
  const auto insert = [&](uint32_t id, uint32_t anchor) {
    if (previous[id] != kUnlinked || previous[anchor] == kUnlinked) return;
    previous[id] = std::exchange(previous[anchor], id);
  };
  for (const Instruction* instruction : old_sequence) insert(instruction->id(), end);
  for (const auto [instruction, anchor] : placements) insert(instruction->id(), anchor->id());

  std::vector<Instruction*> wanted;
  for (uint32_t id = previous[end]; id != end; id = previous[id]) {
    if (Instruction* instruction = computation.instructions_[id]) wanted.push_back(instruction);
  }
  std::reverse(wanted.begin(), wanted.end());
  computation.schedule_ = Sequencer(computation, std::move(wanted)).Run();
}

}  // namespace hlo
