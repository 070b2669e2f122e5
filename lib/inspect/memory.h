// What takes a module's memory.

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "lib/inspect/place.h"
#include "lib/memory/buffer_plan.h"

namespace hlo {

// `argument`, `constant` or `temporary`.
std::string_view NameOf(BufferKind kind);

// A snapshot: it refers to nothing in the module. All but `other_spaces` is about memory space 0.
struct MemoryReport {
  struct Tensor {
    std::string name;  // With the index, if it is part of a tuple.
    std::string shape;
    double bytes = 0;
    BufferKind kind = BufferKind::kTemporary;  // What overwrites an argument is one too.
    std::string argument;                      // The user's name for it, if it is one.
    Place place;
  };

  struct Step {
    std::string name;
    std::string opcode;
    std::string computation;
    Place place;
  };

  std::string module_name;
  FigureView view = FigureView::kPerDevice;
  bool is_estimate = false;  // The module had no schedule.
  double peak_bytes = 0;     // The sum of the next three.
  double argument_bytes = 0;
  double constant_bytes = 0;
  double temporary_bytes = 0;
  std::vector<Step> peak_at;    // The instruction, and then the loops and calls around it.
  std::vector<Tensor> tensors;  // Live at the peak, the largest first.
  int64_t unlisted_tensors = 0;
  double unlisted_bytes = 0;
  std::map<int, double> other_spaces;  // The peak of each.
};

struct MemoryOptions {
  int64_t max_tensors = 0;  // 0 for no limit.
};

// The module must be valid.
MemoryReport MeasureMemory(const Module& module, const MemoryOptions& options = {});

void PrintMemoryText(const MemoryReport& report, Output& out);
// One line.
void PrintMemoryJson(const MemoryReport& report, Output& out);

}  // namespace hlo
