// Edits that keep a module well formed, with no regard for what it computes.

#pragma once

#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "lib/ir/module.h"

namespace hlo {

// Removes only the dead code that its own edits make. What was dead before may be the very cause of
// the bug that is being hunted.
class ModuleEditor {
 public:
  explicit ModuleEditor(Module& module);

  Module& module() const { return module_; }

  // Some value of `shape`: a new parameter in the entry, and zeros elsewhere.
  Instruction* StandIn(Computation& computation, Shape shape);

  // These release what they take a use from.
  void Replace(Instruction* old_value, Instruction* replacement);
  void SetOperand(Instruction& user, int64_t i, Instruction* value);
  void SetRoot(Instruction* root);

  // Has Sweep remove it if nothing uses it by then, and release all that it uses in turn.
  void Release(Instruction* instruction) { released_.push_back(instruction); }
  void Release(Computation* computation) { released_computations_.push_back(computation); }
  // Parameters wait for Finish.
  void Sweep();

  // Sweeps, and brings parameter lists, schedules and the header up to date.
  void Finish();

 private:
  Instruction* Zeros(Computation& computation, Shape shape);
  void SweepOne(Instruction* instruction);
  void SweepOne(Computation* computation);
  void DropUnusedParameters(Computation& computation);
  void DropOperands(Instruction& caller, const std::vector<bool>& dropped);
  void UpdateHeader();

  Module& module_;
  ProgramShape signature_;  // Of the entry, before any edit.
  std::vector<Instruction*> released_;
  std::vector<Computation*> released_computations_;
  absl::flat_hash_set<const Instruction*> unused_parameters_;
  absl::flat_hash_map<std::pair<Computation*, Shape>, Instruction*> zeros_;
};

// Also drops the attributes that depend on the shape.
void ChangeShape(Instruction& instruction, Shape shape);

}  // namespace hlo
