// hlo-update-checks: writes the FileCheck lines of lit tests.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "lib/inspect/line_diff.h"
#include "lib/support/subprocess.h"
#include "tools/hlo-update-checks/test_file.h"
#include "tools/hlo-update-checks/updater.h"
#include "tools/small_tool.h"

namespace hlo {
namespace {

constexpr char kProgram[] = "hlo-update-checks";

constexpr char kSummary[] =
    R"(Runs the RUN lines of lit tests and writes their CHECK lines, with names captured so that
renumbering does not break them. Other comments stay. The exit status is 0, or 1 after any error.
)";

constexpr char kExamples[] = R"(Examples:
  $ hlo-update-checks testdata/new_test.hlo
  $ hlo-update-checks --check testdata)";

// The folder of this program, which is where the hlo-opt that belongs to it is.
std::string OwnFolder() {
  std::error_code unknown;
  return std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path();
}

// A folder stands for the tests below it that this program has written before.
std::vector<std::string> TestsAt(const std::string& path) {
  if (!std::filesystem::is_directory(path)) return {path};
  std::vector<std::string> tests;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
    const std::filesystem::path extension = entry.path().extension();
    if (!entry.is_regular_file() || (extension != ".hlo" && extension != ".test")) continue;
    std::string first_line;
    std::getline(std::ifstream(entry.path()), first_line);
    if (first_line == kUpdaterMark) tests.push_back(entry.path());
  }
  std::sort(tests.begin(), tests.end());
  return tests;
}

absl::Status CheckTest(const std::string& path) {
  HLO_ASSIGN_OR_RETURN(const UpdatedTest test, ComputeUpdatedTest(path, OwnFolder()));
  if (test.old_text == test.new_text) return absl::OkStatus();
  Output diff;
  PrintUnifiedDiff({path, test.old_text}, {path, test.new_text}, diff);
  HLO_RETURN_IF_ERROR(WriteFile("-", diff.text()));
  return Error(path, " is out of date");
}

// New check lines move the code, and so change output that has line numbers in it.
absl::Status UpdateTest(const std::string& path) {
  constexpr int kMaxRounds = 4;
  std::string original;
  absl::Status failure = Error("the output of ", path, " differs from run to run");
  for (int round = 0; round < kMaxRounds; ++round) {
    const absl::StatusOr<UpdatedTest> test = ComputeUpdatedTest(path, OwnFolder());
    if (!test.ok()) {
      failure = test.status();
      break;
    }
    if (test->old_text == test->new_text) {
      return WriteFile("-", round == 0 ? "" : StrCat("updated ", path, '\n'));
    }
    if (round == 0) original = test->old_text;
    HLO_RETURN_IF_ERROR(WriteFile(path, test->new_text));
  }
  if (!original.empty()) HLO_RETURN_IF_ERROR(WriteFile(path, original));
  return failure;
}

absl::StatusOr<int> Main(int argc, char** argv) {
  std::vector<std::string> paths;
  bool only_check = false;
  CLI::App app(kSummary, kProgram);
  app.footer(kExamples);
  app.add_option("FILE", paths, "A test, or a folder for the tests in it that were written before.")
      ->type_name("")
      ->required();
  app.add_flag("--check", only_check, "Change nothing; show a diff and fail if out of date.");
  if (const auto status = ReadToolArguments(app, argc, argv, 1)) return *status;

  CatchInterrupts();
  int exit_status = 0;
  for (const std::string& path : paths) {
    if (path == "-") return Error("a test must be a file, and not standard input");
    const std::vector<std::string> tests = TestsAt(path);
    if (tests.empty()) return Error(path, " has no test that ", kProgram, " has written");
    for (const std::string& test : tests) {
      const absl::Status status = only_check ? CheckTest(test) : UpdateTest(test);
      if (CaughtInterrupt() != 0) return 128 + CaughtInterrupt();
      if (status.ok()) continue;
      PrintError(kProgram, status);
      exit_status = 1;
    }
  }
  return exit_status;
}

}  // namespace
}  // namespace hlo

int main(int argc, char** argv) {
  return hlo::RunTool(hlo::kProgram, 1, [&] { return hlo::Main(argc, argv); });
}
