// The statistics as JSON.

#include <cstdint>
#include <string>

#include "lib/inspect/json.h"
#include "lib/inspect/stats.h"

namespace hlo {
namespace {

template <typename Counts>
Json CountsJson(const Counts& counts) {
  Json object = Json::object();
  for (const auto& [name, count] : counts) object[std::string(name)] = count;
  return object;
}

Json StatsJson(const ModuleStats& stats) {
  Json object;
  object["computations"] = stats.computations;
  object["instructions"] = stats.instructions;
  object["flops"] = AmountJson(stats.cost.flops);
  object["bytes"] = AmountJson(stats.cost.bytes);
  object["view"] = NameOf(stats.view);
  object["not_counted"] = CountsJson(stats.uncounted);
  object["opcodes"] = CountsJson(stats.opcodes);
  Json& tensors = object["largest_tensors"] = Json::array();
  for (const ModuleStats::Tensor& tensor : stats.largest_tensors) {
    Json& row = tensors.emplace_back();
    row["name"] = tensor.name;
    row["shape"] = tensor.shape.ToStringWithoutLayout();
    row["bytes"] = AmountJson(tensor.bytes);
    row["op_name"] = tensor.op_name;
    AddPlaceJson(tensor.place, row);
  }
  Json& collectives = object["collectives"] = Json::object();
  for (const auto& [name, totals] : stats.collectives) {
    Json& row = collectives[std::string(name)];
    row["instructions"] = totals.instructions;
    row["runs"] = AmountJson(totals.runs);
    row["bytes"] = AmountJson(totals.bytes);
  }
  return object;
}

}  // namespace

void PrintStatsJson(const StatsReport& report, Output& out) {
  Json object;
  object["module"] = report.module_name;
  object["before"] = StatsJson(report.before ? *report.before : report.after);
  object["after"] = StatsJson(report.after);
  object["rules"] = CountsJson(report.rules);
  out << JsonText(object) << '\n';
}

}  // namespace hlo
