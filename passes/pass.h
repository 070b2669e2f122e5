// What a pass is: a function from a module to whether it changed it.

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
};

// A pass with its options bound. It is given a valid module, and leaves a valid one once
// Module::Compact has run, which Run sees to. One pass may run on several modules at a time.
struct Pass {
  PassResult Run(Module& module, const PassContext& context = {}) const {
    PassResult changed = function(module, context);
    if (changed.ok() && *changed) module.Compact();
    return changed;
  }

  std::string name;
  std::function<PassResult(Module&, const PassContext&)> function;
};

}  // namespace hlo
