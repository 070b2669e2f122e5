// Each figure is a ledger, in which the old module's instructions count down and the new one's up.
// What does not cancel out is the change.

#include "lib/diff/summary.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "absl/strings/str_format.h"
#include "lib/diff/pairing.h"
#include "lib/inspect/amounts.h"
#include "lib/inspect/flops.h"
#include "lib/inspect/memory.h"
#include "lib/inspect/sites.h"
#include "lib/inspect/table.h"
#include "lib/inspect/traffic.h"
#include "lib/support/printable.h"

namespace hlo {
namespace {

using Unit = DiffSummary::Unit;

using Line = std::pair<std::string_view, int32_t>;
using LineSet = std::set<Line>;

// What an amount is booked for.
struct Posting {
  Provenance provenance;
  Opcode opcode;
  double elements;
  int64_t time;  // Its position in the run.
};

// A helper that both modules use is not to blame if only one of them calls it from here.
Place Blame(Provenance provenance, const LineSet& other_lines) {
  SourceLine& source = provenance.source;
  if (!source.caller_file.empty() && other_lines.contains({source.file, source.line}) &&
      !other_lines.contains({source.caller_file, source.caller_line})) {
    source = {source.caller_file, source.caller_line, false, source.borrowed};
  }
  return Place(provenance);
}

class Ledger {
 public:
  void Add(int side, const Posting& posting, double amount) {
    if (amount == 0) return;
    totals_[side] += amount;
    const Provenance& from = posting.provenance;
    Account& account = accounts_[{from.scope, from.phase, posting.opcode, posting.elements}]
                                [{from.source.file, from.source.line}];
    account.balance += side == kNewSide ? amount : -amount;
    account.Note(side, posting);
  }

  double larger_total() const { return std::max(totals_[kOldSide], totals_[kNewSide]); }

  DiffSummary::Row Close(std::string what, Unit unit, const BothSides<LineSet>& known_lines) const {
    DiffSummary::Row row = {std::move(what), unit, totals_[kOldSide], totals_[kNewSide]};
    const int side = row.after > row.before ? kNewSide : kOldSide;
    const auto gain = [&](const Account& a) { return side == kNewSide ? a.balance : -a.balance; };
    const std::map<Line, Account> lines = BalancesByLine();
    const Account* most = nullptr;
    for (const auto& [line, account] : lines) {
      if (gain(account) > (most != nullptr ? gain(*most) : 0)) most = &account;
    }
    if (most == nullptr) return row;
    // What a change sets off is often far larger than the change itself.
    constexpr double kNoise = 0.02;
    const Account* start = most;
    for (const auto& [line, account] : lines) {
      if (gain(account) >= kNoise * gain(*most) && !line.first.empty() &&
          IsEarlier(*account.first[side], *start->first[side])) {
        start = &account;
      }
    }
    row.start = Blame(start->first[side]->provenance, known_lines[1 - side]);
    row.most = Blame(most->first[side]->provenance, known_lines[1 - side]);
    return row;
  }

 private:
  using Kind = std::tuple<std::string_view, Phase, Opcode, double>;

  static bool IsEarlier(const Posting& a, const Posting& b) {
    return std::tuple(a.provenance.source.borrowed, a.provenance.phase, a.time) <
           std::tuple(b.provenance.source.borrowed, b.provenance.phase, b.time);
  }

  struct Account {
    void Note(int side, const Posting& posting) {
      if (!first[side] || IsEarlier(posting, *first[side])) first[side] = posting;
    }

    double balance = 0;
    BothSides<std::optional<Posting>> first;
  };

  // A loss on one line and the same gain on another, for one kind of instruction, is a move.
  std::map<Line, Account> BalancesByLine() const {
    std::map<Line, Account> lines;
    for (const auto& [kind, accounts] : accounts_) {
      std::map<double, int64_t> unmatched;
      for (const auto& [line, account] : accounts) ++unmatched[account.balance];
      for (const auto& [line, account] : accounts) {
        if (unmatched[-account.balance]-- > 0) continue;
        Account& sum = lines[line];
        sum.balance += account.balance;
        const int side = account.balance > 0 ? kNewSide : kOldSide;
        sum.Note(side, *account.first[side]);
      }
    }
    return lines;
  }

  BothSides<double> totals_ = {0, 0};
  std::map<Kind, std::map<Line, Account>> accounts_;
};

struct Books {
  void Add(int side, const Module& module, const CostModel& costs, SourceMap& sources) {
    const std::vector<std::vector<int64_t>> positions = RunPositions(module);
    ForEachSite(module, costs, sources, SiteFilter::kAll, [&](const Site& site) {
      const Instruction& instruction = site.instruction;
      const Shape result = FirstArray(instruction.shape());
      const Posting posting = {site.provenance, instruction.opcode(), ElementsOf(result),
                               positions[instruction.parent()->id()][instruction.id()]};
      const SourceLine& source = site.provenance.source;
      lines[side].insert({{source.file, source.line}, {source.caller_file, source.caller_line}});
      flops.Add(side, posting, site.cost.flops);
      bytes.Add(side, posting, site.cost.bytes);
      if (StartsCollective(instruction.opcode())) {
        collectives[NameOf(instruction.opcode())].Add(side, posting, site.cost.collective_bytes);
      } else if (IsMarkerCall(instruction)) {
        markers[instruction.Get(attr::kCustomCallTarget)].Add(side, posting, 1);
      }
      if (!MovesNoData(instruction) && !instruction.Is(Opcode::kFusion)) {
        const double times = site.weight.factor.flops * costs.devices().Shards(instruction);
        types[NameOf(result.element_type())].Add(side, posting, Capped(times * DataBytes(result)));
      }
    });
  }

  void Add(int side, const MemoryReport& memory) {
    for (int64_t rank = 0; const MemoryReport::Tensor& tensor : memory.tensors) {
      const Place& place = tensor.place;
      peak.Add(side, {{place.source(), place.scope, place.phase}, {}, tensor.bytes, rank++},
               tensor.bytes);
    }
  }

  std::vector<std::string> NewLines() const {
    constexpr size_t kMaxLines = 3;
    std::vector<std::string> texts;
    for (const Line& line : lines[kNewSide]) {
      if (line.first.empty() || lines[kOldSide].contains(line)) continue;
      if (texts.size() == kMaxLines) return {};
      texts.push_back(StrCat(line.first, ':', line.second));
    }
    return texts;
  }

  BothSides<LineSet> lines;
  Ledger flops;
  Ledger bytes;
  Ledger peak;
  std::map<std::string_view, Ledger> types;
  std::map<std::string_view, Ledger> collectives;
  std::map<std::string_view, Ledger> markers;
};

std::string PlaceText(const Place& place) {
  return StrCat(place.source(), place.file.empty() || place.scope.empty() ? "" : " in ",
                Printable{place.scope});
}

}  // namespace

absl::StatusOr<DiffSummary> SummarizeDiff(const Module& before, const Module& after) {
  const BothSides<CostModel> costs = {CostModel(before), CostModel(after)};
  if (costs[kOldSide].view() != costs[kNewSide].view()) {
    return Error("the figures of the old module are ", InWords(costs[kOldSide].view()),
                 ", and those of the new one are ", InWords(costs[kNewSide].view()),
                 "; compare two from before partitioning, or two from after it");
  }
  BothSides<SourceMap> sources = {SourceMap(before), SourceMap(after)};
  const BothSides<MemoryReport> memory = {MeasureMemory(before), MeasureMemory(after)};
  Books books;
  for (const int side : {kOldSide, kNewSide}) {
    books.Add(side, side == kOldSide ? before : after, costs[side], sources[side]);
    books.Add(side, memory[side]);
  }

  DiffSummary summary = {
      costs[kNewSide].view(), memory[kOldSide].is_estimate || memory[kNewSide].is_estimate, {}};
  summary.new_lines = books.NewLines();
  const auto add = [&](const Ledger& ledger, std::string what, Unit unit, double whole) {
    DiffSummary::Row row = ledger.Close(std::move(what), unit, books.lines);
    if (row.before == row.after) return;
    row.weight = std::abs(row.after - row.before) / whole;
    summary.rows.push_back(std::move(row));
  };
  const auto add_each = [&](const auto& ledgers, std::string_view suffix, Unit unit) {
    double whole = 0;
    for (const auto& [name, ledger] : ledgers) whole += ledger.larger_total();
    for (const auto& [name, ledger] : ledgers) add(ledger, StrCat(name, suffix), unit, whole);
  };
  add(books.flops, "FLOPs", Unit::kFlops, books.flops.larger_total());
  add(books.bytes, "bytes accessed", Unit::kBytes, books.bytes.larger_total());
  add(books.peak, "peak memory", Unit::kBytes, books.peak.larger_total());
  add_each(books.types, " results", Unit::kBytes);
  add_each(books.collectives, "", Unit::kBytes);
  add_each(books.markers, " calls", Unit::kCount);
  std::stable_sort(summary.rows.begin(), summary.rows.end(),
                   [](const auto& a, const auto& b) { return a.weight > b.weight; });
  return summary;
}

void Print(const DiffSummary& summary, Output& out) {
  constexpr size_t kMaxRows = 10;
  if (!summary.new_lines.empty()) {
    out << "Lines that only the new module has: " << Printable{StrJoin(summary.new_lines, ", ")}
        << '\n';
  }
  if (summary.rows.empty()) {
    out << "No change in FLOPs, bytes, peak memory, types or collectives.\n";
    return;
  }
  TextTable table("lrrrll");
  table.AddRow({"", "old", "new", "change", "starts at", "most at"});
  for (const DiffSummary::Row& row : absl::MakeConstSpan(summary.rows).subspan(0, kMaxRows)) {
    const auto format = row.unit == Unit::kFlops   ? InThousands
                        : row.unit == Unit::kBytes ? InBytes
                                                   : InFull;
    const std::string start = PlaceText(row.start.value_or(Place()));
    const std::string most = PlaceText(row.most.value_or(Place()));
    table.AddRow(
        {ToString(Printable{row.what}), format(row.before), format(row.after),
         row.before == 0 ? "new" : absl::StrFormat("%+.1f%%", 100 * (row.after / row.before - 1)),
         start, most == start ? "" : most});
  }
  if (summary.rows.size() > kMaxRows)
    table.AddRow({StrCat('(', summary.rows.size() - kMaxRows, " more)")});
  out << table << "Figures are " << InWords(summary.view)
      << (summary.is_peak_estimated ? ". The peak is an estimate.\n" : ".\n");
}

}  // namespace hlo
