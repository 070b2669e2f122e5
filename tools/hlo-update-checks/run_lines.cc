#include "tools/hlo-update-checks/run_lines.h"

#include <algorithm>
#include <utility>

#include "lib/support/diagnostic.h"
#include "lib/support/lines.h"

namespace hlo {
namespace {

// Follows the quoting of shell text, one character at a time.
class QuoteTracker {
 public:
  void Read(char c) {
    if (std::exchange(escaped_, false)) return;
    if (c == '\\' && quote_ != '\'') {
      escaped_ = true;
    } else if (c == quote_) {
      quote_ = '\0';
    } else if (quote_ == '\0' && (c == '\'' || c == '"')) {
      quote_ = c;
    }
  }

  char quote() const { return quote_; }
  bool is_plain() const { return quote_ == '\0' && !escaped_; }

 private:
  char quote_ = '\0';
  bool escaped_ = false;
};

size_t LastPipe(std::string_view command) {
  size_t last = std::string_view::npos;
  QuoteTracker quotes;
  for (size_t i = 0; i < command.size(); quotes.Read(command[i++])) {
    if (command[i] == '|' && quotes.is_plain()) last = i;
  }
  return last;
}

// The number of the shell argument that stands for `%letter`, or 0.
int ArgumentFor(char letter) {
  if (letter == 's') return 1;
  if (letter == 'S' || letter == 'p') return 2;
  return letter == 't' ? 3 : 0;
}

std::string Substitute(std::string_view command) {
  Output out;
  QuoteTracker quotes;
  for (size_t i = 0; i < command.size(); ++i) {
    const char letter = command[i] == '%' && i + 1 < command.size() ? command[i + 1] : '\0';
    if (const int argument = ArgumentFor(letter)) {
      const std::string_view outside = quotes.quote() == '\'' ? "'" : "";
      const std::string_view inside = quotes.quote() == '"' ? "" : "\"";
      out << outside << inside << "${" << argument << '}' << inside << outside;
      ++i;
      continue;
    }
    if (letter == '%') ++i;
    quotes.Read(command[i]);
    out << command[i];
  }
  return out.Take();
}

// No word that matters here has a space in it, so quotes only end a word.
std::vector<std::string_view> FileCheckWords(std::string_view text) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find_first_of(" \t\"'"));
    if (!word.empty()) words.push_back(word);
    text.remove_prefix(std::min(text.size(), word.size() + 1));
  }
  return words;
}

void ReadFileCheckFlags(const std::vector<std::string_view>& words, RunLine& run) {
  for (size_t i = 1; i < words.size(); ++i) {
    std::string_view word = words[i];
    word.remove_prefix(std::min(word.size(), word.find_first_not_of('-')));
    if (word == "allow-unused-prefixes") run.allows_unused_prefixes = true;
    const std::string_view flag = word.substr(0, word.find('='));
    if (flag != "check-prefix" && flag != "check-prefixes") continue;
    std::string_view list = word.substr(std::min(word.size(), flag.size() + 1));
    if (list.empty() && i + 1 < words.size()) list = words[++i];
    while (!list.empty()) {
      run.prefixes.emplace_back(list.substr(0, list.find(',')));
      list.remove_prefix(std::min(list.size(), run.prefixes.back().size() + 1));
    }
  }
  if (run.prefixes.empty()) run.prefixes.emplace_back("CHECK");
}

RunLine ParseRunLine(Location location, std::string_view command) {
  RunLine run = {location};
  const size_t pipe = LastPipe(command);
  if (pipe != std::string_view::npos) {
    const std::vector<std::string_view> words = FileCheckWords(command.substr(pipe + 1));
    if (!words.empty() && words[0] == "FileCheck" &&
        std::count(words.begin(), words.end(), "%s") != 0) {
      ReadFileCheckFlags(words, run);
      run.checker = Substitute(command.substr(pipe + 1));
      command = command.substr(0, pipe);
    }
  }
  run.command = Substitute(command);
  return run;
}

}  // namespace

absl::StatusOr<std::vector<RunLine>> ReadRunLines(const Source& test) {
  constexpr std::string_view kKeyword = "RUN:";
  std::vector<RunLine> runs;
  Location start;
  std::string command;
  for (const std::string_view line : SplitLines(test.text())) {
    const size_t keyword = line.find(kKeyword);
    if (keyword == std::string_view::npos) continue;
    if (!start.known()) start = {static_cast<uint32_t>(&line[keyword] - test.text().data())};
    command += Trimmed(line.substr(keyword + kKeyword.size()));
    if (command.ends_with('\\')) {
      command.back() = ' ';
    } else {
      runs.push_back(ParseRunLine(std::exchange(start, {}), std::exchange(command, {})));
    }
  }
  if (start.known()) return ToStatus(&test, {{start, "the last RUN line ends with a backslash"}});
  return runs;
}

}  // namespace hlo
