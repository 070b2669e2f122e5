// What a module holds and what a run of it costs, as a report for people or as JSON.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/inspect/cost.h"
#include "lib/inspect/place.h"
#include "lib/ir/module.h"
#include "lib/support/output.h"

namespace hlo {

// A snapshot: it refers to nothing in the module.
struct ModuleStats {
  struct Tensor {
    std::string name;
    Shape shape;
    double bytes = 0;
    std::string op_name;
    Place place;
  };

  struct Collectives {
    int64_t instructions = 0;
    double runs = 0;
    double bytes = 0;  // Of the operands, over all runs.
    Place place;       // Of the one with the most.
  };

  int64_t computations = 0;
  int64_t instructions = 0;
  std::map<std::string_view, int64_t> opcodes;
  Cost cost;
  FigureView view = FigureView::kPerDevice;
  std::map<std::string, int64_t> uncounted;             // See CostModel.
  std::vector<Tensor> largest_tensors;                  // At most ten, the largest first.
  std::map<std::string_view, Collectives> collectives;  // By opcode.
};

// The module must be valid.
ModuleStats MeasureModule(const Module& module, const CallFlops& call_flops = nullptr);

struct StatsReport {
  std::string module_name;
  std::optional<ModuleStats> before;  // Absent if no pass ran.
  ModuleStats after;
  std::map<std::string_view, int64_t> rules;  // How often each fired.
};

void PrintStatsText(const StatsReport& report, Output& out);
// One line. Bytes that are not UTF-8 become U+FFFD.
void PrintStatsJson(const StatsReport& report, Output& out);

}  // namespace hlo
