// Live bytes over the time of a run, by scope.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/inspect/place.h"
#include "lib/memory/buffer_plan.h"

namespace hlo {

// Time counts instructions, with one trip of each loop.
struct MemoryCurve {
  // The fullest moment of a stretch of time.
  struct Sample {
    double time = 0;            // At which the stretch starts.
    std::vector<double> bytes;  // By band.
  };

  struct Loop {
    double start = 0;
    double end = 0;
    std::string name;
    Place place;
  };

  std::string module_name;
  FigureView view = FigureView::kPerDevice;
  bool is_estimate = false;
  double duration = 0;
  double peak_bytes = 0;
  size_t peak_sample = 0;
  // Arguments and constants, the largest scopes, and the rest.
  std::vector<std::string> bands;
  std::vector<Sample> samples;  // Some hundred at most.
  std::vector<Loop> loops;      // Those in no other loop.
};

// The module must be valid.
MemoryCurve TraceMemory(const Module& module);

// A stacked plot, as a file of its own.
void PrintMemorySvg(const MemoryCurve& curve, Output& out);

}  // namespace hlo
