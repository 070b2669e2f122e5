// A change alters the `above` hash of all that depends on it, and the `below` hash of all that it
// depends on. No other instruction is both, so with one change these hashes pair all the rest. What
// lies between several changes is paired by spreading along the edges, on ever weaker evidence.

#include "lib/diff/match.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "absl/hash/hash.h"
#include "lib/ir/walk.h"

namespace hlo {
namespace {

template <typename T>
std::vector<T> Reversed(std::vector<T> items) {
  std::reverse(items.begin(), items.end());
  return items;
}

class InstructionMatcher {
 public:
  InstructionMatcher(BothSides<const Computation*> computations,
                     const BothSides<Fingerprints>& hashes)
      : computations_(computations),
        hashes_(hashes),
        users_first_{Reversed(PostOrder(*computations[kOldSide])),
                     Reversed(PostOrder(*computations[kNewSide]))},
        pairing_(computations[kOldSide]->id_bound(), computations[kNewSide]->id_bound()) {}

  Pairing<Instruction> Run() && {
    pairing_.JoinUnique(FreeBy(Evidence::kAbove));
    if (IsComplete()) return std::move(pairing_);
    IndexUses();
    // Swapping two operands swaps the `below` hashes of all that feeds them. So at first these are
    // trusted only along edges, where `above` has its say at each step.
    JoinRoots(Evidence::kBelow);
    pairing_.JoinUnique(FreeBy(Evidence::kAboveAndBelow));
    pairing_.JoinUnique(FreeBy(Evidence::kBelow));
    Spread(Evidence::kOwn);
    pairing_.JoinInOrder(FreeBy(Evidence::kAboveAndBelow), [this] { Spread(Evidence::kOwn); });
    pairing_.JoinUnique(FreeBy(Evidence::kOwn));
    JoinRoots(Evidence::kOpcodeAndShape);
    pairing_.JoinInOrder(FreeBy(Evidence::kAbove), [this] { Spread(Evidence::kOwn); });
    JoinParameters();
    for (const Evidence evidence : {Evidence::kOpcode, Evidence::kShape, Evidence::kPlace}) {
      JoinRoots(evidence);
    }
    // No data edge leads to a dead constant, or to what only a control edge holds.
    pairing_.JoinUnique(FreeBy(Evidence::kOpcodeAndShape));
    Spread(Evidence::kPlace);
    return std::move(pairing_);
  }

 private:
  using Pair = Pairing<Instruction>::Pair;
  using Candidates = Pairing<Instruction>::Candidates;

  // What two instructions have in common, the most telling first.
  enum class Evidence : uint8_t {
    kAboveAndBelow,
    kAbove,
    kBelow,
    kOwn,
    kOpcodeAndShape,
    kOpcode,
    kShape,
    kPlace,
  };
  static constexpr size_t kEvidenceKinds = static_cast<size_t>(Evidence::kPlace) + 1;

  struct Use {
    const Instruction* user;
    int64_t position;
  };

  uint64_t Key(Evidence evidence, int side, const Instruction& instruction) const {
    const Fingerprints::Node& node = hashes_[side].Of(instruction);
    switch (evidence) {
      case Evidence::kAboveAndBelow:
        return MixHashes(node.above, node.below);
      case Evidence::kAbove:
        return node.above;
      case Evidence::kBelow:
        return node.below;
      case Evidence::kOwn:
        return node.own;
      case Evidence::kOpcodeAndShape:
        return absl::HashOf(instruction.opcode(), instruction.shape());
      case Evidence::kOpcode:
        return static_cast<uint64_t>(instruction.opcode());
      case Evidence::kShape:
        return absl::HashOf(instruction.shape());
      case Evidence::kPlace:
        break;
    }
    return 0;
  }

  Candidates FreeBy(Evidence evidence) const {
    return FreeAmong({users_first_[kOldSide], users_first_[kNewSide]}, evidence);
  }

  Candidates FreeAmong(BothSides<InstructionSpan> instructions, Evidence evidence) const {
    return pairing_.Free(instructions, [&](int side, const Instruction& instruction) {
      return Key(evidence, side, instruction);
    });
  }

  bool IsComplete() const {
    return pairing_.pairs().size() ==
           std::min(users_first_[kOldSide].size(), users_first_[kNewSide].size());
  }

  void IndexUses() {
    for (const int side : {kOldSide, kNewSide}) {
      uses_[side].resize(computations_[side]->id_bound());
      for (const Instruction* user : users_first_[side]) {
        for (int64_t i = 0; i < user->operand_count(); ++i) {
          uses_[side][user->operand(i)->id()].push_back({user, i});
        }
      }
    }
  }

  void JoinRoots(Evidence evidence) {
    JoinIfAlike({computations_[kOldSide]->root(), computations_[kNewSide]->root()}, evidence);
    Spread(evidence);
  }

  void JoinParameters() {
    const auto& [before, after] = computations_;
    for (int64_t i = 0; i < std::min(before->parameter_count(), after->parameter_count()); ++i) {
      pairing_.Join({before->parameter(i), after->parameter(i)});
    }
  }

  // Visits each pair once for each kind of evidence, and always uses up the stronger kinds first.
  void Spread(Evidence weakest) {
    for (auto kind = static_cast<size_t>(Evidence::kAbove); kind <= static_cast<size_t>(weakest);) {
      if (visited_[kind] == pairing_.pairs().size()) {
        ++kind;
        continue;
      }
      const Pair pair = pairing_.pairs()[visited_[kind]++];
      JoinOperands(pair, static_cast<Evidence>(kind));
      JoinUsers(pair, static_cast<Evidence>(kind));
      kind = static_cast<size_t>(Evidence::kAbove);
    }
  }

  void JoinIfAlike(Pair pair, Evidence evidence) {
    if (Key(evidence, kOldSide, *pair[kOldSide]) == Key(evidence, kNewSide, *pair[kNewSide])) {
      pairing_.Join(pair);
    }
  }

  void JoinOperands(Pair pair, Evidence evidence) {
    const auto& [before, after] = pair;
    for (int64_t i = 0; i < std::min(before->operand_count(), after->operand_count()); ++i) {
      JoinIfAlike({before->operand(i), after->operand(i)}, evidence);
    }
    if (evidence != Evidence::kAbove) return;
    // Those that have only moved.
    pairing_.JoinUnique(FreeAmong({before->operands(), after->operands()}, evidence));
  }

  void JoinUsers(Pair pair, Evidence evidence) {
    Candidates users;
    for (const int side : {kOldSide, kNewSide}) {
      for (const Use use : uses_[side][pair[side]->id()]) {
        if (pairing_.PartnerOf(side, *use.user) != nullptr) continue;
        users[side].push_back({use.user, MixHashes(Key(evidence, side, *use.user), use.position)});
      }
    }
    pairing_.JoinUnique(users);
    // By now, only their order can tell twins apart.
    if (evidence == Evidence::kOpcodeAndShape) pairing_.JoinInOrder(users, [] {});
  }

  BothSides<const Computation*> computations_;
  const BothSides<Fingerprints>& hashes_;
  BothSides<std::vector<Instruction*>> users_first_;
  BothSides<std::vector<std::vector<Use>>> uses_;  // By id.
  Pairing<Instruction> pairing_;
  std::array<size_t, kEvidenceKinds> visited_ = {};  // How many pairs Spread has seen.
};

uint64_t ParametersHash(const Computation& computation) {
  uint64_t hash = 0;
  for (const Instruction* parameter : computation.parameters()) {
    hash = MixHashes(hash, absl::HashOf(parameter->shape()));
  }
  return hash;
}

uint64_t ResultHash(const Computation& computation) {
  return absl::HashOf(computation.root()->shape());
}

BothSides<std::vector<Computation*>> Uncalled(BothSides<std::vector<Computation*>> sides) {
  for (std::vector<Computation*>& side : sides) {
    std::erase_if(side, [](const Computation* c) { return !c->call_sites().empty(); });
  }
  return sides;
}

class ComputationMatcher {
 public:
  ComputationMatcher(const Module& old_module, const Module& new_module, const ElidedShapes& elided)
      : entries_{old_module.entry(), new_module.entry()},
        callers_first_{Reversed(CalleesFirstOrder(old_module)),
                       Reversed(CalleesFirstOrder(new_module))},
        match_{{Fingerprints(old_module, elided), Fingerprints(new_module, elided)},
               {old_module.id_bound(), new_module.id_bound()},
               {}} {}

  ModuleMatch Run() && {
    Pairing<Computation>& pairing = match_.computations;
    const auto content = [this](int side, const Computation& computation) {
      return match_.fingerprints[side].Of(computation);
    };
    pairing.Join(entries_);
    pairing.JoinUnique(pairing.Free(callers_first_, content));
    FollowCalls();
    // A callee is best known by its callers, so those that have none go first.
    for (const auto& pool : {Uncalled(callers_first_), callers_first_}) {
      pairing.JoinInOrder(pairing.Free(pool, content), [this] { FollowCalls(); });
      for (const auto hash : {ParametersHash, ResultHash}) {
        pairing.JoinUnique(
            pairing.Free(pool, [hash](int, const Computation& c) { return hash(c); }));
        FollowCalls();
      }
    }
    return std::move(match_);
  }

 private:
  using Pair = Pairing<Computation>::Pair;

  // Callees that differ wait, as either may yet turn out to have an equal on the other side.
  void FollowCalls() {
    Pairing<Computation>& pairing = match_.computations;
    std::deque<Pair> differing;
    while (match_.instructions.size() < pairing.pairs().size() || !differing.empty()) {
      if (match_.instructions.size() == pairing.pairs().size()) {
        pairing.Join(differing.front());
        differing.pop_front();
        continue;
      }
      const Pair next = pairing.pairs()[match_.instructions.size()];
      match_.instructions.push_back(InstructionMatcher(next, match_.fingerprints).Run());
      for (const auto& [before, after] : match_.instructions.back().pairs()) {
        for (size_t i = 0; i < std::min(before->callees().size(), after->callees().size()); ++i) {
          const Pair callees = {before->callee(i), after->callee(i)};
          if (match_.HaveSameContent(callees)) {
            pairing.Join(callees);
          } else {
            differing.push_back(callees);
          }
        }
      }
    }
  }

  Pair entries_;
  BothSides<std::vector<Computation*>> callers_first_;
  ModuleMatch match_;
};

}  // namespace

ElidedShapes ElidedShapesOf(BothSides<const Module*> modules) {
  ElidedShapes shapes;
  for (const Module* module : modules) {
    for (const Computation* computation : module->computations()) {
      for (const Instruction* instruction : computation->instructions()) {
        if (IsElided(*instruction)) shapes.insert(instruction->shape());
      }
    }
  }
  return shapes;
}

ModuleMatch MatchModules(const Module& old_module, const Module& new_module) {
  return ComputationMatcher(old_module, new_module, ElidedShapesOf({&old_module, &new_module}))
      .Run();
}

}  // namespace hlo
