#include "lib/inspect/table.h"

#include <algorithm>

namespace hlo {

void Print(const TextTable& table, Output& out) {
  // One huge cell overflows its column instead of widening every row.
  constexpr size_t kMaxWidth = 60;
  std::vector<size_t> widths(table.alignments_.size());
  for (const std::vector<std::string>& row : table.rows_) {
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], std::min(row[i].size(), kMaxWidth));
    }
  }
  for (const std::vector<std::string>& row : table.rows_) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - std::min(widths[i], row[i].size()), ' ');
      line += table.alignments_[i] == 'r' ? padding + row[i] : row[i] + padding;
      line += "  ";
    }
    out << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
  }
}

}  // namespace hlo
