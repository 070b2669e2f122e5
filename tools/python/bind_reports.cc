// Reports, each as the text and the JSON that the commands print. hlo_opt/_reports.py makes rows.

#include <string>
#include <utility>
#include <vector>

#include "lib/diff/module_diff.h"
#include "lib/diff/summary.h"
#include "lib/inspect/breakdown.h"
#include "lib/inspect/dot.h"
#include "lib/inspect/instruction_rows.h"
#include "lib/inspect/memory.h"
#include "lib/inspect/memory_curve.h"
#include "lib/inspect/stats.h"
#include "lib/print/printer.h"
#include "tools/python/bindings.h"
#include "tools/python/shared_module.h"
#include "tools/python/unlocked.h"

namespace hlo::python {
namespace {

using TextAndJson = std::pair<nb::str, nb::str>;
// The kind of change, its computation, and the text before and after.
using DiffRow = std::tuple<std::string_view, nb::str, nb::str, nb::str>;

nb::str Printed(SharedModule& shared, absl::FunctionRef<void(const Module&, Output&)> print) {
  const SharedModule::Reading module(shared);
  Output out;
  WithoutGil([&] { print(*module, out); });
  return Text(out.text());
}

template <typename Report, typename Measure>
TextAndJson InBothForms(SharedModule& shared, Measure measure,
                        void (*print_text)(const Report&, Output&),
                        void (*print_json)(const Report&, Output&)) {
  Output json;
  nb::str text = Printed(shared, [&](const Module& module, Output& out) {
    const Report report = measure(module);
    print_text(report, out);
    print_json(report, json);
  });
  return {std::move(text), Text(json.text())};
}

TextAndJson ReportMemory(SharedModule& shared, uint32_t top) {
  const auto measure = [&](const Module& module) { return MeasureMemory(module, {top}); };
  return InBothForms(shared, measure, PrintMemoryText, PrintMemoryJson);
}

TextAndJson ReportCost(SharedModule& shared, std::string_view by, uint32_t depth, uint32_t top) {
  const BreakdownOptions options = {static_cast<GroupBy>(Choose("by", by, kGroupByNames)), depth,
                                    top};
  const auto measure = [&](const Module& module) { return BreakDownCost(module, options); };
  return InBothForms(shared, measure, PrintBreakdownText, PrintBreakdownJson);
}

TextAndJson ReportStats(SharedModule& shared) {
  const auto measure = [](const Module& module) {
    return StatsReport{.module_name = module.name(), .after = MeasureModule(module)};
  };
  return InBothForms(shared, measure, PrintStatsText, PrintStatsJson);
}

std::vector<DiffRow> RowsOf(const ModuleDiff& diff) {
  std::vector<DiffRow> rows;
  const auto kind_of = [](const auto& change) {
    if (change.before == nullptr) return "added";
    return change.after == nullptr ? "removed" : "changed";
  };
  const auto line_of = [](const Instruction* i) {
    return Text(i != nullptr ? ToString(*i, {.large_constants = false, .metadata = false}) : "");
  };
  const auto name_of = [](const Computation* c) { return Text(c != nullptr ? c->name() : ""); };
  const auto add_settings = [&](const auto& settings, const nb::str& where) {
    for (const ModuleDiff::Setting& setting : settings) {
      rows.emplace_back("changed", where, Text(StrCat(setting.name, '=', setting.before)),
                        Text(StrCat(setting.name, '=', setting.after)));
    }
  };
  add_settings(diff.header, Text(""));
  for (const ModuleDiff::ComputationChange& change : diff.computations) {
    const nb::str where = name_of(change.after != nullptr ? change.after : change.before);
    if (change.before == nullptr || change.after == nullptr) {
      rows.emplace_back(kind_of(change), where, name_of(change.before), name_of(change.after));
    }
    add_settings(change.settings, where);
    for (const ModuleDiff::InstructionChange& line : change.instructions) {
      rows.emplace_back(kind_of(line), where, line_of(line.before), line_of(line.after));
    }
  }
  for (const auto& [before, after] : diff.elided) {
    rows.emplace_back("unknown", name_of(after->parent()), line_of(before), line_of(after));
  }
  return rows;
}

std::pair<nb::str, std::vector<DiffRow>> ReportDiff(SharedModule& first, SharedModule& second) {
  const SharedModule::Reading before(first);
  const SharedModule::Reading after(second);
  const ModuleDiff diff = WithoutGil([&] { return DiffModules(*before, *after); });
  return {Text(WithoutGil([&] { return ToString(diff); })), RowsOf(diff)};
}

nb::str ReportDiffSummary(SharedModule& first, SharedModule& second) {
  const SharedModule::Reading before(first);
  const SharedModule::Reading after(second);
  return Text(ToString(ValueOrRaise(WithoutGil([&] { return SummarizeDiff(*before, *after); }))));
}

}  // namespace

void BindReports(nb::module_& native) {
  native.def("memory", &ReportMemory);
  native.def("cost", &ReportCost);
  native.def("stats", &ReportStats);
  native.def("diff", &ReportDiff);
  native.def("diff_summary", &ReportDiffSummary);
  native.def("json_lines", [](SharedModule& shared) {
    return Printed(shared, [](const Module& m, Output& out) { PrintJsonLines(m, out); });
  });
  native.def("memory_svg", [](SharedModule& shared) {
    return Printed(shared,
                   [](const Module& m, Output& out) { PrintMemorySvg(TraceMemory(m), out); });
  });
  native.def("dot", [](SharedModule& shared, int64_t fold_above) {
    return Printed(shared, [&](const Module& m, Output& out) { PrintDot(m, out, {fold_above}); });
  });
}

}  // namespace hlo::python
