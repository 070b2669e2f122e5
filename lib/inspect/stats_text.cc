// The statistics as tables.

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "lib/inspect/amounts.h"
#include "lib/inspect/stats.h"
#include "lib/inspect/table.h"

namespace hlo {
namespace {

using AmountFormat = std::string (*)(double);

// One column of amounts, or three if passes ran.
class ComparisonTable {
 public:
  ComparisonTable(std::string title, std::string heading, const StatsReport& report)
      : compares_(report.before.has_value()) {
    if (compares_) {
      table_.AddRow({std::move(title), "before", "after", "change"});
    } else {
      table_.AddRow({std::move(title), std::move(heading)});
    }
  }

  void Add(std::string_view label, double before, double after, AmountFormat format,
           bool is_comparable = true) {
    if (!compares_) return table_.AddRow({StrCat("  ", label), format(after)});
    const char* sign = after > before ? "+" : "-";
    table_.AddRow(
        {StrCat("  ", label), format(before), format(after),
         after == before || !is_comparable ? "" : sign + format(std::abs(after - before))});
  }

  const TextTable& table() const { return table_; }

 private:
  bool compares_;
  TextTable table_{"lrrr"};
};

const ModuleStats& BeforeOf(const StatsReport& report) {
  return report.before ? *report.before : report.after;
}

void PrintTotals(const StatsReport& report, Output& out) {
  const ModuleStats& before = BeforeOf(report);
  const ModuleStats& after = report.after;
  ComparisonTable totals(StrCat("Module ", report.module_name), "", report);
  totals.Add("computations", before.computations, after.computations, InFull);
  totals.Add("instructions", before.instructions, after.instructions, InFull);
  totals.Add("FLOPs", before.cost.flops, after.cost.flops, InThousands, before.view == after.view);
  totals.Add("bytes accessed", before.cost.bytes, after.cost.bytes, InBytes,
             before.view == after.view);
  out << totals.table() << "  FLOPs and bytes are " << InWords(after.view);
  if (before.view != after.view) out << ", but before they were " << InWords(before.view);
  out << '\n';
}

void PrintOpcodes(const StatsReport& report, Output& out) {
  using AfterAndBefore = std::pair<int64_t, int64_t>;
  std::map<std::string_view, AfterAndBefore> counts;
  for (const auto& [name, count] : report.after.opcodes) counts[name].first = count;
  for (const auto& [name, count] : BeforeOf(report).opcodes) counts[name].second = count;
  std::vector<std::pair<std::string_view, AfterAndBefore>> rows(counts.begin(), counts.end());
  std::stable_sort(rows.begin(), rows.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  ComparisonTable opcodes("Opcodes", "count", report);
  for (const auto& [name, count] : rows) opcodes.Add(name, count.second, count.first, InFull);
  out << '\n' << opcodes.table();
}

void PrintTensors(const ModuleStats& stats, Output& out) {
  if (stats.largest_tensors.empty()) return;
  TextTable table("lrlll");
  table.AddRow({"Largest tensors", "size", "shape", "op_name", "line"});
  for (const ModuleStats::Tensor& tensor : stats.largest_tensors) {
    table.AddRow({StrCat("  %", tensor.name), InBytes(tensor.bytes),
                  tensor.shape.ToStringWithoutLayout(),
                  tensor.op_name.empty() ? "" : ToString(Quoted{tensor.op_name}),
                  ToString(tensor.place.source())});
  }
  out << '\n' << table;
}

void PrintCollectives(const ModuleStats& stats, Output& out) {
  if (stats.collectives.empty()) return;
  TextTable table("lrrrl");
  table.AddRow({"Collectives", "instructions", "runs", "operand bytes", "line of the largest"});
  for (const auto& [name, row] : stats.collectives) {
    table.AddRow({StrCat("  ", name), ToString(row.instructions), InFull(row.runs),
                  InBytes(row.bytes), ToString(row.place.source())});
  }
  out << '\n' << table;
}

}  // namespace

void PrintStatsText(const StatsReport& report, Output& out) {
  PrintTotals(report, out);
  PrintCounts("Not counted", "instructions", report.after.uncounted, out);
  PrintOpcodes(report, out);
  PrintCounts("Rules fired", "times", report.rules, out);
  PrintTensors(report.after, out);
  PrintCollectives(report.after, out);
}

}  // namespace hlo
