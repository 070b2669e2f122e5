// A large module as a few dozen boxes, and the data that flows between them.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/inspect/cost.h"
#include "lib/inspect/place.h"

namespace hlo {

// A snapshot: it refers to nothing in the module.
struct Outline {
  // The instructions of one scope and phase in one loop. Where there are too many scopes, or none,
  // those that run one after the other.
  struct Box {
    std::string title;
    int32_t loop = -1;
    int64_t instructions = 0;  // A fusion, or a call of a shared function, counts as one.
    Cost cost = {};
    std::string costliest = {};  // Its name and opcode.
    Place place = {};            // Of that one.
  };

  struct Loop {
    std::string name;
    double trips = 0;  // Over the whole run.
    Place place;
  };

  struct Flow {
    int32_t from = 0;
    int32_t to = 0;
    double bytes = 0;
  };

  std::string module_name;
  FigureView view = FigureView::kPerDevice;
  int64_t instructions = 0;
  Cost total;
  std::vector<Box> boxes;
  std::vector<Loop> loops;
  std::vector<Flow> flows;  // Into each box: the latest, and the largest.
};

// Takes linear time. The module must be valid.
Outline OutlineOf(const Module& module);

// For Graphviz, with boxes shaded by cost.
void PrintOutlineDot(const Outline& outline, Output& out);

}  // namespace hlo
