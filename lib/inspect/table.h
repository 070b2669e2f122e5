// Aligned columns of text, for reports that people read.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lib/support/output.h"

namespace hlo {

class TextTable {
 public:
  // One letter for each column: `l` aligns it to the left, and `r` to the right.
  explicit TextTable(std::string_view alignments) : alignments_(alignments) {}

  // A row may have fewer cells than there are columns.
  void AddRow(std::vector<std::string> cells) { rows_.push_back(std::move(cells)); }

  friend void Print(const TextTable& table, Output& out);

 private:
  std::string alignments_;
  std::vector<std::vector<std::string>> rows_;
};

// An empty line, and a table of the names and numbers in `counts`. Nothing if there are none.
template <typename Counts>
void PrintCounts(std::string title, std::string heading, const Counts& counts, Output& out) {
  if (counts.empty()) return;
  TextTable table("lr");
  table.AddRow({std::move(title), std::move(heading)});
  for (const auto& [name, count] : counts) table.AddRow({StrCat("  ", name), ToString(count)});
  out << '\n' << table;
}

}  // namespace hlo
