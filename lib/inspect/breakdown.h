// Where the FLOPs and bytes of a module go.

#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/inspect/cost.h"
#include "lib/inspect/place.h"

namespace hlo {

enum class GroupBy : uint8_t { kScope, kLine, kOpcode, kType, kInstruction };
inline constexpr std::string_view kGroupByNames[] = {"scope", "line", "opcode", "type",
                                                     "instruction"};

struct BreakdownOptions {
  GroupBy by = GroupBy::kScope;
  int64_t scope_depth = 0;  // Scopes are cut after this many names; 0 for none.
  int64_t max_rows = 0;     // The rest become one more row; 0 for no limit.
  CallFlops call_flops = nullptr;
};

// A snapshot: it refers to nothing in the module.
struct Breakdown {
  struct Row {
    std::string key;
    Cost cost;
    std::array<Cost, kPhaseCount> phases = {};  // By Phase.
    Place place = {};                           // Of its costliest instruction that has a line.
  };

  std::string module_name;
  GroupBy by = GroupBy::kScope;
  FigureView view = FigureView::kPerDevice;
  Row total;
  std::vector<Row> rows;                     // The costliest first. They add up to the total.
  std::map<std::string, int64_t> uncounted;  // See CostModel.
};

// The module must be valid.
Breakdown BreakDownCost(const Module& module, const BreakdownOptions& options = {});

void PrintBreakdownText(const Breakdown& breakdown, Output& out);
// One line.
void PrintBreakdownJson(const Breakdown& breakdown, Output& out);

}  // namespace hlo
