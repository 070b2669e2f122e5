// Decides whether a rule's value may replace its root, and builds it if so. All that rules need not
// think about is here: size, buffers, layouts, shardings and metadata.

#pragma once

#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/rewrite/editor.h"
#include "passes/simplify/algsimp/census.h"
#include "passes/simplify/algsimp/rule.h"
#include "passes/simplify/algsimp/twins.h"

namespace hlo::algsimp {

class Replacer {
 public:
  explicit Replacer(Editor& editor) : editor_(editor), twins_(editor.after_backend()) {}

  // The instruction that is to replace `root`, or null, in which case nothing was built.
  Instruction* Build(Instruction& root, const Value& proposal, Payoff payoff);

 private:
  bool Pays(const Instruction& root, const Value& value, Payoff payoff);

  Editor& editor_;
  Twins twins_;
  Census census_;
  std::vector<const Value::Node*> steps_;
  absl::flat_hash_set<const Value::Node*> shared_steps_;
};

}  // namespace hlo::algsimp
