// Makes a module of one instruction and what feeds it, or of one computation.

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
  // With none, an instruction keeps all that feeds it, and a computation stays whole.
  std::optional<int64_t> height;
};

// `name` may start with `%`. An instruction comes before a computation of the same name, which
// `computation:NAME` selects. Whatever is called comes along. The result of a valid module is
// valid, and may outlive it.
absl::StatusOr<std::unique_ptr<Module>> Extract(const Module& module, std::string_view name,
                                                const ExtractOptions& options = {});

}  // namespace hlo
