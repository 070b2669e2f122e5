#include "tools/hlo-update-checks/updater.h"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <utility>
#include <vector>

#include "lib/support/diagnostic.h"
#include "lib/support/file.h"
#include "lib/support/source.h"
#include "lib/support/subprocess.h"
#include "tools/hlo-update-checks/check_writer.h"
#include "tools/hlo-update-checks/run_lines.h"
#include "tools/hlo-update-checks/test_file.h"

namespace hlo {
namespace {

// What lit would provide. Debian keeps LLVM's test tools out of PATH. As with LLVM's `not`, a crash
// or a missing program is not the failure that a test expects.
constexpr std::string_view kShellPrelude = R"(set -o pipefail
PATH="${4:+$4:}$PATH"
for folder in /usr/lib/llvm-*/bin; do PATH="$PATH:$folder"; done
command -v not >/dev/null || not() { "$@"; local status=$?; ((status > 0 && status < 126)); }
)";

// A RUN line that ends in FileCheck.
struct CheckedRun {
  const RunLine* line;
  std::string output;
};

bool Uses(const CheckedRun& run, const std::string& prefix) {
  return std::count(run.line->prefixes.begin(), run.line->prefixes.end(), prefix) != 0;
}

class Updater {
 public:
  Updater(const Source& test, const std::string& programs, const TemporaryFolder& scratch)
      : test_(test),
        programs_(programs),
        scratch_(scratch),
        path_(std::filesystem::absolute(test.name()).lexically_normal()) {}

  absl::StatusOr<std::string> Run() {
    HLO_ASSIGN_OR_RETURN(lines_, ReadRunLines(test_));
    if (std::all_of(lines_.begin(), lines_.end(),
                    [](const RunLine& l) { return l.prefixes.empty(); })) {
      return Error(test_.name(), " has no RUN line that ends in '| FileCheck %s'");
    }
    for (const RunLine& line : lines_) HLO_RETURN_IF_ERROR(Execute(line));
    ListPrefixes();

    const TestFile file(test_.text(), prefixes_);
    for (const CheckedRun& run : runs_) shares_.push_back(file.Distribute(run.output));
    std::vector<std::string> checks(file.piece_count());
    for (size_t piece = 0; piece < checks.size(); ++piece) {
      HLO_ASSIGN_OR_RETURN(checks[piece], ChecksFor(piece));
    }
    HLO_RETURN_IF_ERROR(CheckAllPrefixesUsed());
    std::string text = file.With(checks);
    if (text == test_.text()) HLO_RETURN_IF_ERROR(RunFileCheck());
    return text;
  }

 private:
  absl::Status ErrorOn(const RunLine& line, std::string message) const {
    return ToStatus(&test_, {{line.location, std::move(message)}});
  }

  // The output of `command`, which belongs to `line`. `subject` names it if it fails.
  absl::StatusOr<std::string> RunShell(const RunLine& line, std::string_view command,
                                       std::string_view subject) const {
    HLO_ASSIGN_OR_RETURN(SubprocessResult result,
                         RunSubprocess({"bash", "-c", StrCat(kShellPrelude, command), "bash", path_,
                                        path_.parent_path(), TemporaryPath(), programs_}));
    if (result.succeeded()) return std::move(result.out);
    if (result.err.ends_with('\n')) result.err.pop_back();
    const absl::Status error = ErrorOn(line, StrCat(subject, ' ', result));
    return result.err.empty() ? error : WithLine(error, result.err);
  }

  absl::Status Execute(const RunLine& line) {
    HLO_ASSIGN_OR_RETURN(std::string output, RunShell(line, line.command, "this command"));
    if (line.prefixes.empty()) return absl::OkStatus();
    if (output.find_first_not_of(" \t\r\n") == std::string::npos) {
      return ErrorOn(line, "this command prints nothing to check");
    }
    runs_.push_back({&line, std::move(output)});
    return absl::OkStatus();
  }

  // FileCheck's flags, and checks that share a line with code, can fail a test that is up to date.
  absl::Status RunFileCheck() const {
    for (const CheckedRun& run : runs_) {
      HLO_RETURN_IF_ERROR(WriteFile(TemporaryPath() + ".checked", run.output));
      const std::string command = StrCat("exec < \"$3.checked\"; ", run.line->checker);
      HLO_RETURN_IF_ERROR(
          RunShell(*run.line, command, "the test fails with the generated checks: FileCheck")
              .status());
    }
    return absl::OkStatus();
  }

  std::string TemporaryPath() const { return scratch_.path() + "/t"; }

  // Those that the most runs share come first.
  void ListPrefixes() {
    for (const CheckedRun& run : runs_) {
      for (const std::string& prefix : run.line->prefixes) {
        if (std::count(prefixes_.begin(), prefixes_.end(), prefix) != 0) continue;
        prefixes_.push_back(prefix);
      }
    }
    std::stable_sort(prefixes_.begin(), prefixes_.end(), [this](const auto& a, const auto& b) {
      return RunsOf(a).size() > RunsOf(b).size();
    });
  }

  std::vector<size_t> RunsOf(const std::string& prefix) const {
    std::vector<size_t> indices;
    for (size_t i = 0; i < runs_.size(); ++i) {
      if (Uses(runs_[i], prefix)) indices.push_back(i);
    }
    return indices;
  }

  // Covers each run with one prefix, all of whose runs agree on this piece.
  absl::StatusOr<std::string> ChecksFor(size_t piece) {
    std::string text;
    std::vector<bool> covered(runs_.size());
    for (const std::string& prefix : prefixes_) {
      const CheckOptions options = {prefix, {TemporaryPath(), path_.parent_path().string() + '/'}};
      const std::vector<size_t> runs = RunsOf(prefix);
      const std::string checks = WriteChecks(shares_[runs[0]][piece], options);
      if (std::any_of(runs.begin(), runs.end(), [&](size_t run) {
            return covered[run] || WriteChecks(shares_[run][piece], options) != checks;
          })) {
        continue;
      }
      for (const size_t run : runs) covered[run] = true;
      if (checks.empty()) continue;
      text += (text.empty() ? "" : "\n") + checks;
      written_prefixes_.push_back(prefix);
    }
    for (size_t run = 0; run < runs_.size(); ++run) {
      if (covered[run]) continue;
      return ErrorOn(*runs_[run].line,
                     "this command shares its check prefix with one that prints something else; "
                     "give each a --check-prefix of its own");
    }
    return text;
  }

  absl::Status CheckAllPrefixesUsed() const {
    for (const CheckedRun& run : runs_) {
      if (run.line->allows_unused_prefixes) continue;
      for (const std::string& prefix : run.line->prefixes) {
        if (std::count(written_prefixes_.begin(), written_prefixes_.end(), prefix) != 0) continue;
        return ErrorOn(*run.line, StrCat("no check needs the prefix ", prefix,
                                         "; drop it, or give FileCheck --allow-unused-prefixes"));
      }
    }
    return absl::OkStatus();
  }

  const Source& test_;
  const std::string& programs_;
  const TemporaryFolder& scratch_;
  std::filesystem::path path_;  // Absolute, as lit's %s is.
  std::vector<RunLine> lines_;
  std::vector<CheckedRun> runs_;
  std::vector<std::string> prefixes_;
  std::vector<std::string> written_prefixes_;
  std::vector<std::vector<std::vector<std::string_view>>> shares_;  // Lines, by run and piece.
};

}  // namespace

absl::StatusOr<UpdatedTest> ComputeUpdatedTest(const std::string& path,
                                               const std::string& programs) {
  HLO_ASSIGN_OR_RETURN(const std::shared_ptr<const Source> test, Source::Open(path));
  HLO_ASSIGN_OR_RETURN(const TemporaryFolder scratch, TemporaryFolder::Make());
  UpdatedTest result = {std::string(test->text()), ""};
  // A Source has dropped these, and writing it back would change what the test is about.
  if (std::filesystem::file_size(path) != result.old_text.size()) {
    return Error(path, " has carriage returns, log prefixes or a byte order mark");
  }
  HLO_ASSIGN_OR_RETURN(result.new_text, Updater(*test, programs, scratch).Run());
  return result;
}

}  // namespace hlo
