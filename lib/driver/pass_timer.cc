#include "lib/driver/pass_timer.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "lib/inspect/table.h"

namespace hlo {

double PassTimer::Lap() {
  const Clock::time_point now = Clock::now();
  return std::chrono::duration<double>(now - std::exchange(lap_start_, now)).count();
}

absl::Status PassTimer::BeforePass(const Pass& /*pass*/, const Module& /*module*/) {
  between_passes_ += Lap();
  return absl::OkStatus();
}

absl::Status PassTimer::AfterPass(const Pass& pass, const Module& /*module*/, bool changed) {
  const double seconds = Lap();
  auto row = std::find_if(passes_.begin(), passes_.end(),
                          [&](const Row& other) { return other.name == pass.name; });
  if (row == passes_.end()) row = passes_.insert(row, {pass.name});
  row->seconds += seconds;
  ++row->runs;
  if (changed) ++row->changes;
  return absl::OkStatus();
}

absl::Status PassTimer::AfterPipeline(const Module& /*module*/) {
  between_passes_ += Lap();
  return absl::OkStatus();
}

void PassTimer::PrintTable(Output& out) {
  std::vector<Row> rows = {{"parse", parse_seconds_}};
  rows.insert(rows.end(), passes_.begin(), passes_.end());
  rows.push_back({"verify, other", between_passes_});
  rows.push_back({"print", Lap()});
  double total = 0;
  for (const Row& row : rows) total += row.seconds;
  rows.push_back({"total", total});

  TextTable table("lrrrr");
  table.AddRow({"Step", "ms", "share", "runs", "changed"});
  for (const Row& row : rows) {
    table.AddRow({"  " + row.name, absl::StrFormat("%.3f", 1000 * row.seconds),
                  absl::StrFormat("%.1f%%", total > 0 ? 100 * row.seconds / total : 0),
                  row.runs > 0 ? ToString(row.runs) : "",
                  row.runs > 0 ? ToString(row.changes) : ""});
  }
  out << table;
}

}  // namespace hlo
