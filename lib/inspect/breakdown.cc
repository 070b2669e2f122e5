#include "lib/inspect/breakdown.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "lib/inspect/amounts.h"
#include "lib/inspect/json.h"
#include "lib/inspect/sites.h"
#include "lib/inspect/table.h"
#include "lib/support/printable.h"

namespace hlo {
namespace {

// A text, and for a line its number.
using GroupKey = std::pair<std::string_view, int32_t>;

GroupKey GroupOf(const Site& site, const BreakdownOptions& options) {
  const Provenance& provenance = site.provenance;
  switch (options.by) {
    case GroupBy::kScope:
      return {options.scope_depth > 0 ? ScopePrefix(provenance.scope, options.scope_depth)
                                      : provenance.scope,
              0};
    case GroupBy::kLine:
      return {provenance.source.file, provenance.source.line};
    case GroupBy::kOpcode:
      return {OpcodeNameOf(site.instruction), 0};
    case GroupBy::kType:
      return {NameOf(WorkingType(site.instruction)), 0};
    case GroupBy::kInstruction:
      break;
  }
  return {site.instruction.name(), 0};
}

std::string GroupName(GroupKey key, GroupBy by) {
  if (key.first.empty()) return by == GroupBy::kLine ? "(no line)" : "(no scope)";
  return by == GroupBy::kLine ? StrCat(key.first, ':', key.second) : std::string(key.first);
}

void AddTo(Breakdown::Row& sum, const Breakdown::Row& row) {
  sum.cost += row.cost;
  for (size_t phase = 0; phase < kPhaseCount; ++phase) sum.phases[phase] += row.phases[phase];
}

std::string_view NameOf(GroupBy by) { return kGroupByNames[static_cast<size_t>(by)]; }

void AddCostJson(const Cost& cost, Json& object) {
  object["flops"] = AmountJson(cost.flops);
  object["bytes"] = AmountJson(cost.bytes);
  object["collective_bytes"] = AmountJson(cost.collective_bytes);
}

Json BreakdownRowJson(const Breakdown::Row& row) {
  Json object;
  AddCostJson(row.cost, object);
  for (size_t phase = 0; phase < kPhaseCount; ++phase) {
    AddCostJson(row.phases[phase], object[std::string(NameOf(static_cast<Phase>(phase)))]);
  }
  return object;
}

}  // namespace

Breakdown BreakDownCost(const Module& module, const BreakdownOptions& options) {
  struct Group {
    GroupKey key;
    Breakdown::Row row = {};
    Cost highest = {};
    Provenance provenance = {};
  };
  const CostModel costs(module, options.call_flops);
  SourceMap sources(module);
  std::vector<Group> groups;
  absl::flat_hash_map<GroupKey, size_t> positions;
  const bool is_exact =
      ForEachSite(module, costs, sources, SiteFilter::kCostly, [&](const Site& site) {
        const GroupKey key = GroupOf(site, options);
        const auto [position, is_new] = positions.try_emplace(key, groups.size());
        Group& group = is_new ? groups.emplace_back(Group{key}) : groups[position->second];
        group.row.cost += site.cost;
        group.row.phases[static_cast<size_t>(site.provenance.phase)] += site.cost;
        // A line of its own says more than a borrowed one.
        const bool borrowed = site.provenance.source.borrowed;
        if (is_new ||
            (borrowed == group.provenance.source.borrowed ? IsCostlier(site.cost, group.highest)
                                                          : !borrowed)) {
          group.highest = site.cost;
          group.provenance = site.provenance;
        }
      });
  std::stable_sort(groups.begin(), groups.end(), [](const Group& a, const Group& b) {
    return IsCostlier(a.row.cost, b.row.cost);
  });

  Breakdown breakdown = {module.name(), options.by, costs.view(),
                         {"total", {}}, {},         costs.uncounted()};
  if (!is_exact) ++breakdown.uncounted["which caller the calls past some million belong to"];
  const int64_t listed = options.max_rows > 0 && options.max_rows < std::ssize(groups) - 1
                             ? options.max_rows
                             : std::ssize(groups);
  Breakdown::Row others = {StrCat('(', std::ssize(groups) - listed, " others)"), {}};
  for (Group& group : groups) {
    AddTo(breakdown.total, group.row);
    if (std::ssize(breakdown.rows) == listed) {
      AddTo(others, group.row);
      continue;
    }
    group.row.key = GroupName(group.key, options.by);
    group.row.place = Place(group.provenance);
    breakdown.rows.push_back(std::move(group.row));
  }
  if (listed < std::ssize(groups)) breakdown.rows.push_back(std::move(others));
  return breakdown;
}

void PrintBreakdownText(const Breakdown& breakdown, Output& out) {
  out << "Module " << breakdown.module_name << ": figures are " << InWords(breakdown.view)
      << "\n\n";
  const bool by_line = breakdown.by == GroupBy::kLine;
  TextTable table("rrrrrrrll");
  table.AddRow({"FLOPs", "share", "forward", "backward", "recomputed", "bytes", "collective",
                std::string(NameOf(breakdown.by)), by_line ? "scope" : "costliest line"});
  const auto add = [&](const Breakdown::Row& row) {
    const auto or_dash = [](double amount, std::string (*format)(double)) {
      return amount == 0 ? "-" : format(amount);
    };
    table.AddRow(
        {or_dash(row.cost.flops, InThousands), AsShare(row.cost.flops, breakdown.total.cost.flops),
         or_dash(row.phases[0].flops, InThousands), or_dash(row.phases[1].flops, InThousands),
         or_dash(row.phases[2].flops, InThousands), or_dash(row.cost.bytes, InBytes),
         or_dash(row.cost.collective_bytes, InBytes),
         StrCat(Printable{row.key}, by_line && row.place.borrowed ? " (borrowed)" : ""),
         by_line ? ToString(Printable{row.place.scope}) : ToString(row.place.source())});
  };
  for (const Breakdown::Row& row : breakdown.rows) add(row);
  add(breakdown.total);
  out << table;
  if ((by_line || breakdown.by == GroupBy::kScope) && breakdown.rows.size() == 1 &&
      breakdown.rows[0].place.file.empty() && breakdown.rows[0].place.scope.empty()) {
    out << '\n' << kHowToKeepLines << ".\n";
  }
  PrintCounts("Not counted", "instructions", breakdown.uncounted, out);
}

void PrintBreakdownJson(const Breakdown& breakdown, Output& out) {
  Json object;
  object["module"] = breakdown.module_name;
  object["by"] = NameOf(breakdown.by);
  object["view"] = NameOf(breakdown.view);
  object["total"] = BreakdownRowJson(breakdown.total);
  object["not_counted"] = breakdown.uncounted;
  Json& rows = object["rows"] = Json::array();
  for (const Breakdown::Row& row : breakdown.rows) {
    Json& entry = rows.emplace_back(BreakdownRowJson(row));
    entry["key"] = row.key;
    AddPlaceJson(row.place, entry);
  }
  out << JsonText(object) << '\n';
}

}  // namespace hlo
