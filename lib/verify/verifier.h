// Checks that a module is a valid program, by the rules of XLA's verifier: layouts are ignored, and
// float types may mix.

#pragma once

#include "lib/ir/module.h"
#include "lib/support/status.h"

namespace hlo {

struct VerifyOptions {
  int max_errors = 20;
  // Also check what only a faulty pass can break: use lists, cycles, schedules and unique names.
  // Parsed text has all of that right.
  bool check_structure = true;
  // Between XLA's own passes, a sharding need not fit its value or the number of devices.
  bool check_shardings = true;
  // The most to use for a large module, or 0 for one on each core. The result is the same.
  int threads = 1;
};

// The error holds one diagnostic for each fault found, in the order of the input.
absl::Status Verify(const Module& module, const VerifyOptions& options = {});

}  // namespace hlo
