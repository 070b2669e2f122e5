// Writes a module as a proto that XLA reads. ParseModule reads it back.

#pragma once

#include <string>
#include <vector>

#include "lib/ir/module.h"
#include "lib/support/status.h"

namespace hlo {

struct SerializeOptions {
  // An HloProto in protobuf's text format, and not a binary HloModuleProto.
  bool text_format = false;
  // If given, it gets what the proto will lack, such as "num_partitions=4" or "the buffer
  // assignment": of the module, and of a proto that the module was read from.
  std::vector<std::string>* losses = nullptr;
};

// The same module always gives the same bytes. It fails where a proto would compute something
// else: for a constant that was left out as `{...}`, and an attribute that has no field.
absl::StatusOr<std::string> SerializeModule(const Module& module,
                                            const SerializeOptions& options = {});

}  // namespace hlo
