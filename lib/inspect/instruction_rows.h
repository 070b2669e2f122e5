// A module as a table, for scripts.

#pragma once

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/inspect/cost.h"
#include "lib/inspect/place.h"

namespace hlo {

struct InstructionRow {
  std::string name;
  std::string computation;
  std::string opcode;
  std::string shape;
  std::vector<std::string> operands;
  std::string op_name;
  double result_bytes = 0;
  Cost own;    // Of one run; see CostModel::Own.
  Cost total;  // Its part of the module's total.
  double runs = 0;
  Place place;  // As reached from the first caller.
  FigureView view = FigureView::kPerDevice;
};

// In the order of the text. The module must be valid.
void ForEachInstructionRow(const Module& module, absl::FunctionRef<void(InstructionRow)> visit,
                           const CallFlops& call_flops = nullptr);

// One JSON object on each line.
void PrintJsonLines(const Module& module, Output& out, const CallFlops& call_flops = nullptr);

}  // namespace hlo
