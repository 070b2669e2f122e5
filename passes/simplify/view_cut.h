// Chooses the elementwise instructions that are better computed in another view.
//
// Each elementwise instruction either stays or moves. A value that is then needed on both sides
// costs one instruction: a reshape or a transpose, or a second broadcast. So the best choice is a
// minimum cut in the hypergraph that has an edge, here called a net, for each value and its users.
// It is found with augmenting paths, from the values that are in the view already.

#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "lib/ir/module.h"
#include "passes/simplify/sparse_table.h"
#include "passes/simplify/view.h"

namespace hlo {

// Whether `x` can be computed in any view.
bool IsMovable(const Instruction& x);

// Whether `user` only takes its operand into `view`, and would go if that came in the view.
bool EntersView(const Instruction& user, const View& view);

// Whether `x` only takes its operand out of `view`.
bool LeavesView(const Instruction& x, const View& view);

// Whether `user`, which does not move, can read `value` in `view` as well.
bool CanReadInView(const Instruction& user, const Instruction& value, const View& view);

class ViewCut {
 public:
  // Starts on a computation. All its choices together take time linear in its size: past that, they
  // choose nothing.
  void Begin(const Computation& computation);

  // What to move, such that the computation gets smaller; nothing if it cannot. `seeds` are values
  // that the computation has in the view too, each once.
  InstructionSpan Choose(const View& view, InstructionSpan seeds);
  // For the last choice.
  bool Moves(const Instruction& x) const;

 private:
  // An instruction's state, both as a node and as the net of its value.
  struct Entry {
    uint32_t search = 0;  // The last one that reached the node.
    uint32_t spread = 0;  // The last one that went on from the net to all its nodes.
    bool moves = false;
    std::optional<bool> must_stay = {};
    // How that search came here; `from` is null at its start.
    Instruction* from = nullptr;
    Instruction* through = nullptr;
    // The one path that may cross the net. Null stands for the view in `enters`, and for what has
    // to stay in `leaves`.
    bool is_crossed = false;
    Instruction* enters = nullptr;
    Instruction* leaves = nullptr;
  };

  // Searches for a path from `seed` to something that has to stay, and lets it cross its nets.
  bool Augment(Instruction& seed);
  // Returns whether `net` leads from `node` to something that has to stay.
  bool Follow(Instruction* node, Instruction& net);
  void Spread(Instruction* node, Instruction& net);
  void Reach(Instruction& node, Instruction* from, Instruction& net);
  void Cross(Instruction& net, Instruction* from, Instruction* to);
  bool MustStay(const Instruction& value) const;

  const View* view_ = nullptr;
  int64_t work_ = 0;
  uint32_t search_ = 0;
  SparseTable<Entry> entries_;  // For the current choice.
  std::vector<Instruction*> reached_;
  // Nets with many users, each with the node before it. A search turns to them last.
  std::vector<std::pair<Instruction*, Instruction*>> wide_nets_;
  std::vector<Instruction*> moving_;
};

}  // namespace hlo
