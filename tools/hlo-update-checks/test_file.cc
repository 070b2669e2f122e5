#include "tools/hlo-update-checks/test_file.h"

#include <algorithm>

#include "lib/support/lines.h"
#include "lib/support/output.h"

namespace hlo {
namespace {

bool IsCheckLine(std::string_view line, std::string_view prefix) {
  line = Trimmed(line);
  if (!line.starts_with("//")) return false;
  line = Trimmed(line.substr(2));
  if (!line.starts_with(prefix) || line.find(':') == std::string_view::npos) return false;
  std::string_view directive = line.substr(prefix.size(), line.find(':') - prefix.size());
  if (directive.ends_with("{LITERAL}")) directive = directive.substr(0, directive.find('{'));
  return directive.empty() || directive == "-NEXT" || directive == "-SAME" ||
         directive == "-EMPTY" || directive == "-NOT" || directive == "-DAG" ||
         directive == "-LABEL" || directive.starts_with("-COUNT-");
}

bool StartsModule(std::string_view line) { return Trimmed(line).starts_with("HloModule "); }

// A module inside a header's origin table is indented.
bool StartsPrintedModule(std::string_view line) { return line.starts_with("HloModule "); }

void PrintLines(absl::Span<const std::string_view> lines, Output& out) {
  for (const std::string_view line : lines) out << line << '\n';
}

}  // namespace

TestFile::TestFile(std::string_view text, const std::vector<std::string>& prefixes) : pieces_(1) {
  bool after_check = false;
  size_t blanks_since_check = 0;
  for (const std::string_view line : SplitLines(text)) {
    if (Trimmed(line) == kUpdaterMark) continue;
    if (line.starts_with("// -----")) pieces_.emplace_back();
    Piece& piece = pieces_.back();
    if (std::none_of(prefixes.begin(), prefixes.end(),
                     [&](const std::string& prefix) { return IsCheckLine(line, prefix); })) {
      piece.lines.push_back(line);
      after_check = after_check && Trimmed(line).empty();
      ++blanks_since_check;
      continue;
    }
    // Blank lines between checks go with them.
    if (after_check) piece.lines.resize(piece.lines.size() - blanks_since_check);
    if (!piece.checks_position) piece.checks_position = piece.lines.size();
    after_check = true;
    blanks_since_check = 0;
  }
}

std::vector<std::vector<std::string_view>> TestFile::Distribute(std::string_view output) const {
  std::vector<size_t> owners;  // The piece of each module.
  for (size_t i = 0; i < pieces_.size(); ++i) {
    const std::vector<std::string_view>& lines = pieces_[i].lines;
    const bool has_code = std::any_of(lines.begin(), lines.end(), [](std::string_view line) {
      return !Trimmed(line).empty() && !Trimmed(line).starts_with("//");
    });
    const size_t headers = std::count_if(lines.begin(), lines.end(), StartsModule);
    owners.insert(owners.end(), std::max<size_t>(headers, has_code ? 1 : 0), i);
  }
  const std::vector<std::string_view> lines = SplitLines(output);
  const bool lines_up =
      std::count_if(lines.begin(), lines.end(), StartsPrintedModule) == owners.size();
  std::vector<std::vector<std::string_view>> shares(pieces_.size());
  size_t modules = 0;
  size_t piece = 0;
  for (const std::string_view line : lines) {
    if (lines_up && StartsPrintedModule(line)) piece = owners[modules++];
    shares[piece].push_back(line);
  }
  return shares;
}

std::string TestFile::With(const std::vector<std::string>& checks) const {
  Output out;
  out << kUpdaterMark << '\n';
  for (size_t i = 0; i < pieces_.size(); ++i) {
    const absl::Span<const std::string_view> lines = pieces_[i].lines;
    size_t end = lines.size();
    while (end > 0 && Trimmed(lines[end - 1]).empty()) --end;
    const size_t position = pieces_[i].checks_position.value_or(end);
    PrintLines(lines.first(position), out);
    if (!pieces_[i].checks_position && !checks[i].empty()) out << '\n';
    out << checks[i];
    PrintLines(lines.subspan(position), out);
  }
  return out.Take();
}

}  // namespace hlo
