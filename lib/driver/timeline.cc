#include "lib/driver/timeline.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "lib/inspect/amounts.h"
#include "lib/inspect/cost.h"
#include "lib/support/printable.h"
#include "lib/verify/verifier.h"

namespace hlo {
namespace {

constexpr std::string_view kPipelineStart = "pipeline-start";

struct StageFigures {
  std::array<double, kOpcodeCount> counts = {};
  double instructions = 0;
  std::optional<Cost> cost;  // Absent until a stage is valid.
  FigureView view = FigureView::kPerDevice;
};

// A module need not be valid between two passes. Its costs then stay as they were.
StageFigures MeasureStage(const Module& module, const StageFigures& earlier) {
  StageFigures figures = {
      {}, static_cast<double>(module.instruction_count()), earlier.cost, earlier.view};
  for (const Computation* computation : module.computations()) {
    for (const Instruction* instruction : computation->instructions()) {
      ++figures.counts[static_cast<size_t>(instruction->opcode())];
    }
  }
  if (Verify(module, {.max_errors = 1, .check_structure = false, .check_shardings = false}).ok()) {
    const CostModel costs(module);
    figures.cost = costs.total();
    figures.view = costs.view();
  }
  return figures;
}

bool IsWatched(Opcode opcode) {
  return opcode == Opcode::kWhile || opcode == Opcode::kConditional || opcode == Opcode::kFusion ||
         opcode == Opcode::kDot || opcode == Opcode::kConvolution || opcode == Opcode::kCustomCall;
}

void CompareStages(const StageFigures& before, const StageFigures& after, TimelineRow& row) {
  const auto add = [&](std::string_view what, double old_amount, double new_amount, double share) {
    if (std::abs(new_amount - old_amount) <= share * old_amount) return;
    row.changes.push_back({std::string(what), old_amount, new_amount});
  };
  for (const auto is_listed : {StartsCollective, IsWatched}) {
    for (size_t i = 0; i < kOpcodeCount; ++i) {
      const auto opcode = static_cast<Opcode>(i);
      if (is_listed(opcode)) add(NameOf(opcode), before.counts[i], after.counts[i], 0);
    }
  }
  constexpr double kNotableShare = 0.05;
  add("instructions", before.instructions, after.instructions, kNotableShare);
  if (!after.cost) return;
  if (!before.cost || before.view != after.view) {
    row.note = StrCat("figures are ", InWords(after.view));
    if (before.cost) {
      row.note += StrCat(" from here on: FLOPs ", InThousands(after.cost->flops), ", bytes ",
                         InBytes(after.cost->bytes));
      return;
    }
  }
  add("FLOPs", before.cost.value_or(Cost()).flops, after.cost->flops, kNotableShare);
  add("bytes", before.cost.value_or(Cost()).bytes, after.cost->bytes, kNotableShare);
}

// If stage `start` opens a pipeline inside a pass of the pipeline before it: the dump after that
// pass.
std::optional<size_t> EndOfEnclosingPass(const std::vector<DumpedModule::Stage>& stages,
                                         size_t start) {
  if (start == 0 || stages[start].after != kPipelineStart) return std::nullopt;
  for (size_t i = start; i < stages.size(); ++i) {
    if (stages[i].pipeline != stages[start - 1].pipeline) continue;
    if (stages[i].after == kPipelineStart || stages[i].pipeline.empty()) break;
    return i;
  }
  return std::nullopt;
}

TimelineRow EmptyRow(const DumpedModule::Stage& stage) {
  return {stage.after == kPipelineStart ? "before " + stage.pipeline : stage.after, stage.path};
}

}  // namespace

std::vector<TimelineRow> TraceTimeline(const DumpedModule& module, const TimelineOptions& options) {
  const std::vector<DumpedModule::Stage>& stages = module.stages;
  std::vector<TimelineRow> rows;
  StageFigures before;
  for (size_t i = 0; i < stages.size(); ++i) {
    if (options.progress) options.progress(i);
    TimelineRow row = EmptyRow(stages[i]);
    const auto parsed = ParseModuleFile(stages[i].path, options.parse);
    if (!parsed.ok()) {
      const std::string_view message = MessageOf(parsed.status());
      row.note = StrCat("cannot be read: ", message.substr(0, message.find('\n')));
      rows.push_back(std::move(row));
      continue;
    }
    const StageFigures after = MeasureStage(**parsed, before);
    CompareStages(before, after, row);
    const bool matters = !row.changes.empty() || !row.note.empty();
    // A pass that does some work and then runs a pipeline of its own is one row.
    if (const std::optional<size_t> end = matters ? EndOfEnclosingPass(stages, i) : std::nullopt) {
      i = *end - 1;
      continue;
    }
    if (matters) rows.push_back(std::move(row));
    before = after;
  }
  return rows;
}

void PrintTimeline(const std::vector<TimelineRow>& rows, Output& out) {
  for (const TimelineRow& row : rows) {
    out << Printable{row.pass} << ": ";
    PrintJoined(row.changes, ", ", out, [&](const TimelineRow::Change& change) {
      const auto format = change.what == "FLOPs"   ? InThousands
                          : change.what == "bytes" ? InBytes
                                                   : InFull;
      out << change.what << ' ' << (&row == &rows.front() ? "" : format(change.before) + " -> ")
          << format(change.after);
    });
    out << (row.changes.empty() || row.note.empty() ? "" : "; ") << Printable{row.note} << '\n';
  }
}

}  // namespace hlo
