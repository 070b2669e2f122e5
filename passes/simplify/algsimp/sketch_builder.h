// Decides whether a rule's sketch may replace its root, and builds it if so. All that rules need
// not think about is here: size, layouts, shardings and metadata.

#pragma once

#include <vector>

#include "lib/rewrite/rewriter.h"
#include "passes/simplify/algsimp/census.h"
#include "passes/simplify/algsimp/rule.h"
#include "passes/simplify/algsimp/sketch.h"

namespace hlo::algsimp {

class SketchBuilder {
 public:
  // The instruction that is to replace `root`, or null, in which case nothing was created.
  Instruction* Build(Instruction& root, Term result, Payoff payoff, Sketch& sketch,
                     Rewriter& rewriter);

  // What the last Build created, operands first.
  InstructionSpan created() const { return created_; }

 private:
  bool Pays(const Instruction& root, Term result, Payoff payoff, const Sketch& sketch);
  Instruction* Create(Term term, Shape shape, Sketch& sketch, Rewriter& rewriter,
                      const Instruction& root);

  Census census_;
  std::vector<bool> needed_;         // By step.
  std::vector<Instruction*> built_;  // By step.
  std::vector<Instruction*> created_;
};

}  // namespace hlo::algsimp
