// The part of a term graph in which two terms differ, as a small program that computes either one.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/validate/scratch.h"
#include "lib/validate/terms.h"
#include "lib/validate/trial.h"

namespace hlo::validate {

class Region {
 public:
  enum class Side : uint8_t { kBefore, kAfter };

  // A term whose operands are positions among the steps.
  struct Step : Term {
    TermList callees = {};
    bool is_shared = false;
  };

  // Terms that `is_shared` marks become inputs, but for `context` levels of cheap ones. A rewrite
  // may rely on those, as dropping the `abs` of an `exponential` does. Unless the context is
  // kBare, what connects one input with another is taken in too.
  static constexpr int kBare = -1;
  Region(const TermGraph& graph, TermId before, TermId after, const std::vector<bool>& is_shared,
         int context);

  // Whether it was cut short for its size, so that inputs that are related may seem not to be.
  bool is_cut() const { return is_cut_; }
  // Whether a greater `context` would add to it.
  bool has_more_context() const { return has_more_context_; }
  // A lower bound on the work of a run; infinite if a dimension has no bound.
  double Work() const;
  // Equal for regions that compute the same.
  Words Description() const;
  // Whether `test` holds for a step that the side needs.
  bool Needs(Side side, absl::FunctionRef<bool(const Step&)> test) const;
  bool Has(absl::FunctionRef<bool(const Step&)> test) const;
  // Its integer constants, and the sizes of what it indexes into. None if no input is an integer.
  std::vector<int64_t> Landmarks() const;

  // The same on small arrays, if none of its operations has sizes in its attributes.
  std::optional<Region> Shrunk() const;
  // Whether its values at one size tell about those at another: nothing sums or counts elements.
  bool IsSizeBlind() const;

  // How a run goes: in full, or for only so many elements of each array of the result.
  static constexpr int64_t kAllElements = 0;
  Outcome Run(Side side, int64_t probes, Comparison& comparison, const Sample& sample,
              Trial::Settings settings) const;
  // Lines for a Fault.
  std::vector<std::string> DescribeRun(int64_t probes, const Sample& sample) const;

 private:
  // For each step, by how many of those that `side` needs it is read. 1 for the result.
  std::vector<int64_t> CountUses(Side side) const;
  absl::StatusOr<Literal> Evaluate(Side side, const Sample& sample, Trial& trial) const;
  absl::StatusOr<Literal> Probe(Side side, int64_t probes, const Sample& sample, Trial& trial,
                                Scratch& scratch) const;
  Literal Input(size_t step, const Sample& sample) const;

  std::vector<Step> steps_;
  size_t results_[2] = {};
  bool is_cut_ = false;
  bool has_more_context_ = false;
  std::shared_ptr<Scratch> shrunk_instructions_;
};

}  // namespace hlo::validate
