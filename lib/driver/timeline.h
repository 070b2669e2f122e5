// What each of XLA's passes did to a module, as read from its dumps.

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "lib/driver/dump_folder.h"
#include "parser/parser.h"

namespace hlo {

struct TimelineRow {
  struct Change {
    // An opcode, `instructions`, `FLOPs` or `bytes`.
    std::string what;
    double before = 0;
    double after = 0;
  };

  std::string pass;
  std::string path;  // Of the dump after it.
  std::vector<Change> changes = {};
  std::string note = {};  // Such as why the dump cannot be read.
};

struct TimelineOptions {
  ParseOptions parse;
  // Is told how many stages have been read.
  std::function<void(size_t done)> progress = {};
};

// The first row is the first stage, with all `before` at 0. After it comes each pass that changed
// the number of collectives, loops, fusions, products or custom calls, or another figure by 5%.
std::vector<TimelineRow> TraceTimeline(const DumpedModule& module,
                                       const TimelineOptions& options = {});

void PrintTimeline(const std::vector<TimelineRow>& rows, Output& out);

}  // namespace hlo
