// Makes a module of one instruction and its neighbours, of one computation, or of one scope.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "lib/ir/module.h"
#include "lib/support/status.h"

namespace hlo {

struct ExtractOptions {
  // The levels of operands to keep; those further up become parameters, unless they are constants.
  // With none, an instruction keeps all that feeds it, a computation stays whole, and a scope keeps
  // only itself.
  std::optional<int64_t> height;
  // The levels of users to keep. Their other operands become parameters.
  int64_t users = 0;
};

// `name` may start with `%`. An instruction comes before a computation of the same name, and
// that before a scope; `computation:NAME` and `scope:NAME` select the others. Whatever is called
// comes along, and several results become a tuple. The result of a valid module is valid, and may
// outlive it.
absl::StatusOr<std::unique_ptr<Module>> Extract(const Module& module, std::string_view name,
                                                const ExtractOptions& options = {});

}  // namespace hlo
