// Finds one side of a pattern at an instruction.

#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "lib/patterns/pattern.h"

namespace hlo::patterns {

struct Match {
  struct Step {
    const Instruction* written;  // In the instance.
    Instruction* found;
  };

  std::shared_ptr<const Instance> instance;
  std::vector<Instruction*> arguments;  // By parameter number.
  std::vector<Step> steps;              // The root first. Parameters are among them.
};

// It remembers the instances that it has made, and belongs to one thread.
class Matcher {
 public:
  // For kMatch, the conditions must hold, and nothing outside may need the inner values. The time
  // does not depend on the size of the module. Without a match, `why` gets the reason from the
  // order of operands that came furthest.
  std::optional<Match> Find(const Pattern& pattern, Side side, Instruction& root,
                            std::string* why = nullptr);

 private:
  class Search;

  // Null if the pattern is not valid for these bindings.
  std::shared_ptr<const Instance> InstanceFor(const Pattern& pattern, const Bindings& bindings);

  std::map<std::pair<const Pattern*, std::string>, std::shared_ptr<const Instance>> instances_;
};

}  // namespace hlo::patterns
