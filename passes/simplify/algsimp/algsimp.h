// The algebraic simplifier: a worklist over small named rules. docs/optimizer.md is its manual.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/support/output.h"
#include "passes/pass.h"

namespace hlo {

struct AlgsimpOptions {
  std::optional<MathMode> math;      // That of the context, if not given.
  std::vector<std::string> disable;  // Names of rules.
};

PassResult RunAlgsimp(Module& module, const PassContext& context, const AlgsimpOptions& options);

// One line for each rule: its name, its tag and its equation.
void ListAlgsimpRules(Output& out);

}  // namespace hlo
