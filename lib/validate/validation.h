// Checks that a change to a module kept its meaning. docs/validation.md describes the method.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/eval/evaluator.h"
#include "lib/ir/module.h"
#include "lib/validate/keeps.h"

namespace hlo {

struct ValidationOptions {
  // Floats agree if |after - before| <= atol + rtol * |before|. By default both suit the type.
  std::optional<double> rtol = {};
  std::optional<double> atol = {};
  // For rewrites that are known to be inexact: no extreme inputs, and no comparison of what
  // depends on a NaN or an infinity that the original computes.
  bool ordinary_inputs_only = false;
  // Check the changed parts even if runs of the whole module have settled the question.
  bool always_by_parts = false;
  uint64_t seed = 0;
  int64_t max_memory = EvaluatorOptions().max_memory;
  // Each kind of check gets a share of this.
  int64_t max_work = EvaluatorOptions().max_work;
  // Values for the entry's parameters, which are tried as one more set of inputs.
  std::vector<Literal> arguments = {};
};

// How a change altered the meaning.
struct Fault {
  Location location;
  std::string deed;  // Completes "the pass ...", as in "changed the value of 'x'".
  std::vector<std::string> details = {};
};

struct Verdict {
  std::optional<Fault> fault;
  // Phrases for the user. Without a fault, the change is right as far as samples can tell only if
  // `not_checked` is empty.
  std::vector<std::string> checked;
  std::vector<std::string> not_checked;
};

namespace validate {
struct Version;
}  // namespace validate

// A copy of a valid module as it is now. It remembers its results, so give all comparisons that it
// takes part in the same options.
class Snapshot {
 public:
  explicit Snapshot(const Module& module);
  Snapshot(Snapshot&&) noexcept;
  Snapshot& operator=(Snapshot&&) noexcept;
  ~Snapshot();

  const Module& module() const;
  // Whether `module` still has the instructions that were copied.
  bool Matches(const Module& module) const;

  // Whether `after`, which passes have made of this, means the same.
  Verdict Compare(Snapshot& after, const ValidationOptions& options,
                  Keeps keeps = Keeps::kValueUpToRounding);

 private:
  std::unique_ptr<validate::Version> version_;
};

// Whether two valid modules from any sources compute the same, up to rounding. Elided constants
// count as equal if they have the same name. A fault's location is in `before`.
Verdict CompareModules(const Module& before, const Module& after,
                       const ValidationOptions& options = {});

}  // namespace hlo
