// Checks that each asynchronous call or collective is started and finished once, and that a call
// gets all its arguments on the way.

#include <algorithm>
#include <vector>

#include "lib/infer/inference.h"
#include "lib/ir/async_chain.h"
#include "lib/verify/checks.h"

namespace hlo {
namespace {

struct ChainKind {
  Opcode start;
  Opcode update;  // The start again, if there is no such opcode.
  Opcode done;
};

constexpr ChainKind kChainKinds[] = {
    {Opcode::kAsyncStart, Opcode::kAsyncUpdate, Opcode::kAsyncDone},
    {Opcode::kAllGatherStart, Opcode::kAllGatherStart, Opcode::kAllGatherDone},
    {Opcode::kAllReduceStart, Opcode::kAllReduceStart, Opcode::kAllReduceDone},
    {Opcode::kCollectivePermuteStart, Opcode::kCollectivePermuteStart,
     Opcode::kCollectivePermuteDone},
};

bool CarriesState(const Instruction& user) {
  return user.Is(Opcode::kTuple) || user.Is(Opcode::kGetTupleElement) || PassesStateOn(user);
}

bool MayHoldState(const Instruction& user) {
  return CarriesState(user) || IsOrderingCall(user) || user.Is(Opcode::kWhile) ||
         user.Is(Opcode::kCall) || user.Is(Opcode::kConditional) || user.Is(Opcode::kDomain) ||
         user.Is(Opcode::kUnknown);
}

// Until dead code is removed, the body of a loop that a pass has dissolved is still there.
bool IsUncalled(const Computation& computation) {
  return !computation.is_entry() && computation.call_sites().empty();
}

// The chains of one kind in a module.
class ChainChecker {
 public:
  ChainChecker(const ChainKind& kind, const InstructionSet& faulty, Faults& faults)
      : kind_(kind), faulty_(faulty), faults_(faults) {}

  void Check(const Module& module) {
    std::vector<const Instruction*> open;
    for (const Computation* computation : module.computations()) {
      if (!computation->MayHave(kind_.start) && !computation->MayHave(kind_.update) &&
          !computation->MayHave(kind_.done)) {
        continue;
      }
      for (const Instruction* member : computation->instructions()) {
        if (IsOpen(*member)) open.push_back(member);
        if (member->Is(kind_.done) || member->Is(kind_.update)) Link(*member);
      }
    }
    for (const Instruction* member : open) {
      if (faults_.overflowed()) return;
      if (CheckUsers(*member)) CheckFinished(*member);
    }
  }

 private:
  struct Links {
    const Instruction* previous = nullptr;
    const Instruction* start = nullptr;
    const Instruction* done = nullptr;
  };

  bool IsOpen(const Instruction& member) const {
    return member.Is(kind_.start) || member.Is(kind_.update);
  }

  // Walks back to the start, or to a member that has been linked already.
  void Link(const Instruction& last) {
    std::vector<const Instruction*> way;
    const Instruction* member = &last;
    for (; member != nullptr && links_.try_emplace(member).second;
         member = links_[member].previous) {
      way.push_back(member);
      const Instruction* previous = member->Is(kind_.start) ? nullptr : CheckedPrevious(*member);
      links_[member].previous = previous;
    }
    const Instruction* start = member != nullptr ? links_[member].start : nullptr;
    if (!way.empty() && way.back()->Is(kind_.start)) start = way.back();
    for (const Instruction* passed : way) {
      links_[passed].start = start;
      if (start != nullptr && start->Is(Opcode::kAsyncStart)) CheckBinding(*passed, *start);
    }
    if (last.Is(kind_.done)) Finish(last);
  }

  const Instruction* CheckedPrevious(const Instruction& member) {
    if (member.operand_count() == 0) return nullptr;
    const Instruction& previous = PreviousInChain(member);
    if (IsOpen(previous)) return &previous;
    if (!previous.Is(Opcode::kUnknown) &&
        !(previous.Is(Opcode::kParameter) && IsUncalled(*previous.parent()))) {
      faults_.Add(member, "needs an operand that leads back to {}, but it comes from {}",
                  kind_.start, Cited{&previous});
    }
    return nullptr;
  }

  void Finish(const Instruction& done) {
    for (const Instruction* member = links_[&done].previous; member != nullptr;
         member = links_[member].previous) {
      const Instruction* other = std::exchange(links_[member].done, &done);
      if (other == nullptr) continue;
      // Each of the loops that share a body has a done of its own after it.
      if (member->parent() == done.parent() || member->parent()->call_sites().size() <= 1) {
        faults_.Add(*member, "may be finished once, but {} and {} both do that", Cited{other},
                    Cited{&done});
      }
      return;
    }
  }

  // The shape rules have compared each state with the one before it, and a start with its callee.
  void CheckBinding(const Instruction& member, const Instruction& start) {
    if (&member == &start || faulty_.contains(&start) || faulty_.contains(&member)) return;
    const Computation* wrapped = start.callee();
    const Shape result = wrapped->root()->shape();
    const bool is_done = member.Is(kind_.done);
    const Shape state = (is_done ? *member.operand(0) : member).shape();
    if (!IsAsyncState(state)) return;
    const absl::Span<const Shape> bound = state.element(0).elements();
    const auto fits = [](Shape argument, const Instruction* parameter) {
      return Compatible(argument, parameter->shape());
    };
    if (std::ssize(bound) > wrapped->parameter_count() ||
        !std::equal(bound.begin(), bound.end(), wrapped->parameters().begin(), fits) ||
        (is_done && std::ssize(bound) < wrapped->parameter_count())) {
      faults_.Add(member, "has the arguments {}, but {} takes {}", state.element(0), wrapped,
                  Shape::Tuple(ShapesOf(wrapped->parameters())));
    } else if (is_done ? !Compatible(member.shape(), result)
                       : !IsPrefixOf(state.element(1), result)) {
      faults_.Add(member, "has the result {}, but {} gives {}",
                  is_done ? member.shape() : state.element(1), wrapped, result);
    }
  }

  bool CheckUsers(const Instruction& member) {
    for (const Instruction* user : member.users()) {
      const bool continues =
          !user->Is(kind_.start) && (user->Is(kind_.update) || user->Is(kind_.done));
      if (continues ? user->operand(0) == &member : MayHoldState(*user)) continue;
      faults_.Add(member, "needs {} as its user, but has {}", kind_.done, Cited{user});
      return false;
    }
    return true;
  }

  void CheckFinished(const Instruction& member) {
    if (links_[&member].done != nullptr) return;
    if (surveyed_.insert(member.parent()).second) FindEscapes(*member.parent());
    if (escaping_.contains(&member)) return;
    faults_.Add(member, "needs {} to finish it, but has none", kind_.done);
  }

  // Finds all that may go into a loop or out of its body, where it may be finished any time.
  void FindEscapes(const Computation& computation) {
    std::vector<const Instruction*> pending;
    if (LoopAround(computation) != nullptr || IsUncalled(computation)) {
      pending.push_back(computation.root());
    }
    for (const Instruction* user : computation.instructions()) {
      if (!user->Is(Opcode::kWhile) && !user->Is(Opcode::kUnknown)) continue;
      pending.insert(pending.end(), user->operands().begin(), user->operands().end());
    }
    while (!pending.empty()) {
      const Instruction* value = pending.back();
      pending.pop_back();
      if (!escaping_.insert(value).second) continue;
      if (CarriesState(*value) || value->Is(Opcode::kAsyncUpdate)) {
        pending.insert(pending.end(), value->operands().begin(), value->operands().end());
      }
    }
  }

  const ChainKind& kind_;
  const InstructionSet& faulty_;
  Faults& faults_;
  absl::flat_hash_map<const Instruction*, Links> links_;
  absl::flat_hash_set<const Computation*> surveyed_;
  InstructionSet escaping_;
};

}  // namespace

void CheckAsyncChains(const Module& module, const OpcodeFlags& present,
                      const InstructionSet& faulty, Faults& faults) {
  const auto has = [&](Opcode opcode) { return present[static_cast<size_t>(opcode)]; };
  for (const ChainKind& kind : kChainKinds) {
    if (has(kind.start) || has(kind.update) || has(kind.done))
      ChainChecker(kind, faulty, faults).Check(module);
  }
}

}  // namespace hlo
