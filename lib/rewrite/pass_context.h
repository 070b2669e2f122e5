// What every pass of a pipeline is given, and what it returns.

#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lib/ir/module.h"
#include "lib/support/status.h"

namespace hlo {

class PatternSet;
struct Target;

// Whether the module changed.
using PassResult = absl::StatusOr<bool>;

// The named rules that a pass has applied. With a limit, it finds the rule that broke a program.
struct RuleLog {
  // A pass asks this before it tries a rule, and calls Record after one has fired.
  bool exhausted() const { return total >= limit; }
  void Record(std::string_view rule, Location where) {
    ++counts[rule];
    ++total;
    last_rule = rule;
    last_location = where;
  }

  std::map<std::string_view, int64_t> counts;
  int64_t total = 0;
  int64_t limit = INT64_MAX;
  std::string_view last_rule;
  Location last_location;
};

// How far a simplification may change a float. Each mode includes those before it.
enum class MathMode : uint8_t {
  kExact,     // The same bits, apart from a NaN's sign and payload.
  kRounding,  // Another rounding or sign of a zero, away from the ends of the type's range.
  kFast,      // Other infinities, NaNs and overflows too.
};
inline SpellingList Spellings(MathMode) {
  static constexpr std::string_view kSpellings[] = {"exact", "rounding", "fast"};
  return kSpellings;
}

// The module as a pass found it when it last ran: see Editor::ForEachChangedComputation.
struct LastRun {
  uint64_t edit_count = 0;  // Zero if there is nothing to go by.
  bool after_backend = false;
};

// What is the same for all passes of a pipeline.
struct PassContext {
  // Whether a pass may edit `computation`.
  bool Includes(const Computation& computation) const {
    return execution_threads.empty() ||
           std::find(execution_threads.begin(), execution_threads.end(),
                     computation.execution_thread()) != execution_threads.end();
  }

  std::vector<std::string> execution_threads;  // Empty for all.
  RuleLog* rules = nullptr;
  // Hears of each instruction that a pass should have rewritten and could not. The reason completes
  // "it stays, because".
  std::function<void(const Instruction&, std::string_view reason)> on_declined = nullptr;
  MathMode math = MathMode::kExact;  // For a pass that is given no mode of its own.
  // If given (lib/analysis/target.h), expanders take only the operations that it lacks, and what it
  // allows is never replaced by what it does not.
  const Target* target = nullptr;
  // What the pass `rewrite` applies (lib/patterns/pattern_set.h). The validator takes the meaning
  // of custom calls from them.
  const PatternSet* patterns = nullptr;
  // A pipeline keeps one for each of its built-in passes, and gives none to any other.
  LastRun* last_run = nullptr;
};

}  // namespace hlo
