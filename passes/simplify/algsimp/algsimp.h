// The algebraic simplifier: a worklist over small named rules. docs/optimizer.md is its manual.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/support/output.h"
#include "passes/pass.h"

namespace hlo {

// Which rules may run: the exact ones, also those that round, or also the unsafe ones.
enum class MathMode : uint8_t { kExact, kDefault, kFast };
SpellingList Spellings(MathMode);

struct AlgsimpOptions {
  MathMode math = MathMode::kDefault;
  std::vector<std::string> disable;  // Names of rules.
};

PassResult RunAlgsimp(Module& module, const PassContext& context, const AlgsimpOptions& options);

// One line for each rule: its name, its tag and its equation.
void ListAlgsimpRules(Output& out);

}  // namespace hlo
