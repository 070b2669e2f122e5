// What a pass is: a function from a module to whether it changed it.

#pragma once

#include <functional>
#include <string>

#include "lib/rewrite/pass_context.h"
#include "lib/validate/keeps.h"

namespace hlo {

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
  std::function<Keeps(const PassContext&)> keeps = [](const PassContext& /*context*/) {
    return Keeps::kValueUpToRounding;
  };
  // A pipeline verifies the module after any other pass has changed it.
  bool is_built_in = false;
};

}  // namespace hlo
