// Walks a module as if its calls were inlined, so that a function with two callers counts for the
// scope and the line of each.

#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/analysis/source_map.h"
#include "lib/inspect/cost.h"

namespace hlo {

// An instruction, as reached in one way.
struct Site {
  const Instruction& instruction;
  Provenance provenance;
  Weight weight;
  Cost cost;  // Its part of the module's total.
};

enum class SiteFilter : uint8_t { kAll, kCostly };

// Visits what the entry reaches, callers first. Calls that agree in their provenance are one visit.
// So that time stays linear, past some million visits a further call joins the function's first,
// and the result is then false.
bool ForEachSite(const Module& module, const CostModel& costs, SourceMap& sources,
                 SiteFilter filter, absl::FunctionRef<void(const Site&)> visit);

// The place of each instruction in a run, by computation and instruction id. A callee runs at its
// first call.
std::vector<std::vector<int64_t>> RunPositions(const Module& module);

// The type in which it computes: that of the operands for a product or a comparison, and else that
// of the result's first array.
ElementType WorkingType(const Instruction& instruction);

// Its spelling, also if it is unknown.
std::string_view OpcodeNameOf(const Instruction& instruction);

}  // namespace hlo
