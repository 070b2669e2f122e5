// Conditions on instructions and modules, such as `opcode==all-gather && result_bytes>1M`.

#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "lib/inspect/sites.h"
#include "lib/support/status.h"

namespace hlo {

// What a condition is asked about.
struct Facts {
  const Site* site = nullptr;  // Null for the module as a whole.
  Cost cost;                   // Of the site, or of the module.
  double instructions = 0;
  double peak_bytes = 0;
};

struct Condition {
  std::string text;
  std::function<bool(const Facts&)> holds;
  // The numbers that it reads, as in `flops is 3.20 G`.
  std::function<std::string(const Facts&)> explain;
  bool reads_site = false;  // Otherwise it is about the module.
  bool reads_peak = false;
  bool reads_metadata = false;
  // It holds only for instructions of a kind that it names, with `==` or `~`.
  bool names_a_kind = false;
};

// An error has a caret under the fault, and lists the fields.
absl::StatusOr<Condition> ParseCondition(std::string_view text);

}  // namespace hlo
