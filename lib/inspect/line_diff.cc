// A shortest edit script takes quadratic time when most lines change. So lines that occur once in
// each text, as nearly all of HLO's do, are paired first, and only short gaps are searched.

#include "lib/inspect/line_diff.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/support/lines.h"

namespace hlo {
namespace {

constexpr size_t kContextLines = 3;
// A longer gap is shown as replaced in full.
constexpr size_t kMaxSearchedLines = 1000;

using Lines = std::vector<std::string_view>;

// Positions in the old and the new text.
struct LinePair {
  size_t before;
  size_t after;
};

// The lines from `begin` up to `end` differ.
struct LineEdit {
  LinePair begin;
  LinePair end;
};

// The longest subsequence of `pairs` that rises in `after`. They are sorted by `before`, and where
// that is equal they fall in `after`.
std::vector<LinePair> LongestRisingRun(const std::vector<LinePair>& pairs) {
  std::vector<size_t> best_end;  // By length - 1.
  std::vector<size_t> previous(pairs.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    const auto place = std::partition_point(best_end.begin(), best_end.end(), [&](size_t end) {
      return pairs[end].after < pairs[i].after;
    });
    if (place != best_end.begin()) previous[i] = *(place - 1);
    if (place == best_end.end()) {
      best_end.push_back(i);
    } else {
      *place = i;
    }
  }
  std::vector<LinePair> run(best_end.size());
  size_t i = best_end.empty() ? 0 : best_end.back();
  for (size_t n = run.size(); n-- > 0; i = previous[i]) run[n] = pairs[i];
  return run;
}

class LineAligner {
 public:
  LineAligner(const Lines& before, const Lines& after) {
    absl::flat_hash_map<std::string_view, size_t> ids;
    ids.reserve(before.size());
    const auto id_of = [&](std::string_view line) {
      const auto [entry, is_new] = ids.try_emplace(line, tallies_.size());
      if (is_new) tallies_.emplace_back();
      return entry->second;
    };
    for (const std::string_view line : before) {
      before_.push_back(id_of(line));
      ++tallies_[before_.back()].in_before;
    }
    for (const std::string_view line : after) {
      after_.push_back(id_of(line));
      ++tallies_[after_.back()].in_after;
      tallies_[after_.back()].last_in_after = after_.size() - 1;
    }
  }

  std::vector<LineEdit> Edits() && {
    for (const LinePair anchor : LongestRisingRun(UniquePairs())) {
      AlignUpTo(anchor);
      Keep(anchor);
    }
    const LinePair end = {before_.size(), after_.size()};
    AlignUpTo(end);
    Keep(end);
    return std::move(edits_);
  }

 private:
  struct Tally {
    size_t in_before = 0;
    size_t in_after = 0;
    size_t last_in_after = 0;
  };

  // The lines of one side of a gap that the other text has too.
  struct SharedLines {
    std::vector<size_t> ids;
    std::vector<size_t> positions;
  };

  std::vector<LinePair> UniquePairs() const {
    std::vector<LinePair> pairs;
    for (size_t i = 0; i < before_.size(); ++i) {
      const Tally& tally = tallies_[before_[i]];
      if (tally.in_before == 1 && tally.in_after == 1) pairs.push_back({i, tally.last_in_after});
    }
    return pairs;
  }

  SharedLines Shared(const std::vector<size_t>& ids, size_t begin, size_t end) const {
    SharedLines shared;
    for (size_t i = begin; i < end; ++i) {
      if (tallies_[ids[i]].in_before == 0 || tallies_[ids[i]].in_after == 0) continue;
      shared.ids.push_back(ids[i]);
      shared.positions.push_back(i);
    }
    return shared;
  }

  void AlignUpTo(LinePair end) {
    while (next_.before < end.before && next_.after < end.after &&
           before_[next_.before] == after_[next_.after]) {
      Keep(next_);
    }
    const SharedLines before = Shared(before_, next_.before, end.before);
    const SharedLines after = Shared(after_, next_.after, end.after);
    if (before.ids.empty() || after.ids.empty()) return;
    if (before.ids.size() + after.ids.size() > kMaxSearchedLines) return;
    std::vector<LinePair> equal_lines;
    for (size_t i = 0; i < before.ids.size(); ++i) {
      for (size_t j = after.ids.size(); j-- > 0;) {
        if (before.ids[i] != after.ids[j]) continue;
        equal_lines.push_back({before.positions[i], after.positions[j]});
      }
    }
    for (const LinePair line : LongestRisingRun(equal_lines)) Keep(line);
  }

  // What was passed over since the last kept line is an edit.
  void Keep(LinePair line) {
    if (line.before != next_.before || line.after != next_.after) edits_.push_back({next_, line});
    next_ = {line.before + 1, line.after + 1};
  }

  std::vector<size_t> before_;  // Equal lines have equal ids.
  std::vector<size_t> after_;
  std::vector<Tally> tallies_;  // By id.
  LinePair next_ = {0, 0};
  std::vector<LineEdit> edits_;
};

class HunkPrinter {
 public:
  HunkPrinter(const Lines& before, const Lines& after, Output& out)
      : before_(before), after_(after), out_(out) {}

  void PrintHunk(absl::Span<const LineEdit> edits) {
    const LinePair first = edits.front().begin;
    const LinePair last = edits.back().end;
    const size_t leading = std::min(kContextLines, first.before);
    const size_t trailing = std::min(kContextLines, before_.size() - last.before);
    out_ << "@@ -";
    PrintRange(first.before - leading, last.before + trailing);
    out_ << " +";
    PrintRange(first.after - leading, last.after + trailing);
    out_ << " @@";
    PrintHeading(first.before);
    size_t next = first.before - leading;
    for (const LineEdit& edit : edits) {
      PrintLines(' ', before_, next, edit.begin.before);
      PrintLines('-', before_, edit.begin.before, edit.end.before);
      PrintLines('+', after_, edit.begin.after, edit.end.after);
      next = edit.end.before;
    }
    PrintLines(' ', before_, next, next + trailing);
  }

 private:
  // An empty range is named by the line before it.
  void PrintRange(size_t begin, size_t end) {
    out_ << (begin == end ? begin : begin + 1) << ',' << end - begin;
  }

  void PrintHeading(size_t position) {
    for (; scanned_ < position; ++scanned_) {
      const std::string_view line = before_[scanned_];
      if (line.starts_with('}')) heading_ = {};
      if (line.ends_with(" {") && !line.starts_with(' ')) {
        heading_ = line.substr(0, std::min(line.find(" ("), line.size() - 2));
      }
    }
    out_ << (heading_.empty() ? "" : " ") << heading_ << '\n';
  }

  void PrintLines(char mark, const Lines& lines, size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) out_ << mark << lines[i] << '\n';
  }

  const Lines& before_;
  const Lines& after_;
  Output& out_;
  size_t scanned_ = 0;
  std::string_view heading_;
};

}  // namespace

void PrintUnifiedDiff(DiffText before, DiffText after, Output& out) {
  if (before.text == after.text) return;
  const Lines old_lines = SplitLines(before.text);
  const Lines new_lines = SplitLines(after.text);
  const std::vector<LineEdit> edits = LineAligner(old_lines, new_lines).Edits();
  out << "--- " << before.label << "\n+++ " << after.label << '\n';
  HunkPrinter printer(old_lines, new_lines, out);
  for (size_t first = 0, end = 1; first < edits.size(); ++end) {
    if (end == edits.size() ||
        edits[end].begin.before - edits[end - 1].end.before > 2 * kContextLines) {
      printer.PrintHunk(absl::MakeConstSpan(edits).subspan(first, end - first));
      first = end;
    }
  }
}

}  // namespace hlo
