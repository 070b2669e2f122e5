// Why one module costs more or less than another, in a few lines.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lib/inspect/cost.h"
#include "lib/inspect/place.h"
#include "lib/support/status.h"

namespace hlo {

// A snapshot: it refers to nothing in the modules.
struct DiffSummary {
  enum class Unit : uint8_t { kFlops, kBytes, kCount };

  struct Row {
    std::string what;  // Such as `FLOPs`, `f32 results` or `all-gather`.
    Unit unit = Unit::kCount;
    double before = 0;
    double after = 0;
    double weight = 0;  // The change, as a share of all of its kind.
    // Of the lines that move the same way as the whole: the one that runs first, and the one that
    // moves most. They are lines of the new module for a rise, and of the old one for a fall.
    std::optional<Place> start = {};
    std::optional<Place> most = {};
  };

  FigureView view = FigureView::kPerDevice;
  bool is_peak_estimated = false;
  std::vector<Row> rows;  // The heaviest first; none for what is unchanged.
  // As `file:line`. Empty if there are many, as there are when code has moved.
  std::vector<std::string> new_lines = {};
};

// Both must be valid. It is an error if only one of them is partitioned. Lines that have merely
// moved in their file are no change.
absl::StatusOr<DiffSummary> SummarizeDiff(const Module& before, const Module& after);

void Print(const DiffSummary& summary, Output& out);

}  // namespace hlo
