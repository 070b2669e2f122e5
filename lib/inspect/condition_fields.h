// The fields that a condition can read.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "lib/inspect/condition.h"

namespace hlo {

// It has either `number` or `texts`.
struct ConditionField {
  // A comparison holds if it does for any of them.
  using Texts = absl::InlinedVector<std::string, 2>;

  std::string_view name;
  bool needs_site = true;
  double (*number)(const Facts&) = nullptr;
  Texts (*texts)(const Site&) = nullptr;
  // All that it can be, if that is known. A misspelt value would make a gate that never closes.
  std::vector<std::string_view> (*choices)() = nullptr;
  bool needs_metadata = false;
};

absl::Span<const ConditionField> ConditionFields();

}  // namespace hlo
