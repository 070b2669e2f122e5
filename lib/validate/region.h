// The part of a term graph in which two terms differ, as a small program that computes either one.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "lib/validate/terms.h"
#include "lib/validate/trial.h"

namespace hlo::validate {

class Region {
 public:
  enum class Side : uint8_t { kBefore, kAfter };

  // Terms that `is_shared` marks become inputs, but for `context` levels of cheap ones. A rewrite
  // may rely on those, as dropping the `abs` of an `exponential` does.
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

  // The same on small arrays, if none of its operations has sizes in its attributes.
  std::optional<Region> Shrunk() const;
  // Whether its values at one size tell about those at another: nothing sums or counts elements.
  bool IsSizeBlind() const;

  Outcome Run(Side side, const ValidationOptions& options, const Sample& sample,
              Trial::Settings settings) const;
  // Lines for a Fault.
  std::vector<std::string> DescribeInputs(const Sample& sample) const;

 private:
  // A term whose operands are positions in `steps_`.
  struct Step : Term {
    TermList callees = {};
  };

  std::vector<Step> steps_;
  size_t results_[2] = {};
  bool is_cut_ = false;
  bool has_more_context_ = false;
  std::shared_ptr<Module> shrunk_instructions_;
};

}  // namespace hlo::validate
