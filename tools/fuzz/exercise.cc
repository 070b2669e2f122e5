#include "tools/fuzz/exercise.h"

#include <algorithm>
#include <memory>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "lib/print/printer.h"
#include "lib/support/diagnostic.h"
#include "lib/support/text_hash.h"
#include "lib/verify/verifier.h"
#include "parser/parser.h"
#include "parser/proto/writer.h"
#include "passes/pipeline.h"
#include "passes/standard_pipeline.h"

namespace hlo {
namespace {

// Without metadata, since reading renumbers stack frames; and sorted, since it can also change the
// order of computations.
std::vector<std::string> ProgramLines(const Module& module, bool with_shardings) {
  std::vector<std::string> lines = absl::StrSplit(ToString(module, {.metadata = false}), '\n');
  for (std::string& line : lines) {
    if (!with_shardings) line.resize(std::min(line.find("sharding="), line.size()));
  }
  std::sort(lines.begin(), lines.end());
  return lines;
}

// A malformed layout is read on an array that stands alone, and printed as it is, but not read in a
// tuple or the header. XLA does the same.
bool IsAboutMalformedLayout(const absl::Status& status) {
  return absl::StrContains(status.message(), "error: the layout of ");
}

std::string CheckReadsBack(const Module& module, const ParseOptions& options) {
  const std::string text = ToString(module);
  const absl::StatusOr<std::unique_ptr<Module>> again = ParseModule(text, options);
  if (IsAboutMalformedLayout(again.status())) return "";
  if (!again.ok()) return StrCat("the output does not parse: ", MessageOf(again.status()));
  // As in XLA, each reading can simplify the subgroups of a sharding further.
  const bool with_shardings = text.find("last_tile_dim") == std::string::npos;
  if (ProgramLines(module, with_shardings) == ProgramLines(**again, with_shardings)) return "";
  return StrCat("the output reads back differently:\n", text, ToString(**again));
}

// Reading a proto normalises a few things, such as precisions, so only the second copy is compared.
std::string CheckProtoReadsBack(const Module& module, bool text_format) {
  std::vector<std::string> losses;
  const absl::StatusOr<std::string> first = SerializeModule(module, {text_format, &losses});
  if (!first.ok() || !losses.empty()) return "";
  const absl::StatusOr<std::unique_ptr<Module>> read = ParseModule(*first);
  if (!read.ok()) return StrCat("the proto does not read: ", MessageOf(read.status()));
  const absl::StatusOr<std::string> second = SerializeModule(**read);
  const auto again = second.ok() ? ParseModule(*second) : second.status();
  if (!again.ok()) return StrCat("its own proto fails: ", MessageOf(again.status()));
  const bool with_shardings = ToString(**read).find("last_tile_dim") == std::string::npos;
  if (ProgramLines(**read, with_shardings) == ProgramLines(**again, with_shardings)) return "";
  return StrCat("the proto reads back differently:\n", ToString(**read), ToString(**again));
}

// The core passes, the optimizer, or three passes of the table, as `choice` decides.
Pipeline ChoosePipeline(uint64_t choice) {
  static const auto& passes = *new std::vector(BuiltInPasses());
  if (choice % 4 == 0) {
    return *Pipeline::Parse("call-inline,batchnorm,logistic,batch-dot,defuse", passes);
  }
  if (choice % 4 == 1) return *Pipeline::Parse(kStandardPipeline, passes);
  Pipeline pipeline;
  for (int shift : {8, 24, 40})
    pipeline.Add(*passes[(choice >> shift) % passes.size()].configure({}));
  return pipeline;
}

// Passes may refuse a module, as past a limit. This tells that from breaking it.
class BreakageWatcher : public PassObserver {
 public:
  absl::Status AfterPass(const Pass& pass, const Module& module, bool /*changed*/) override {
    absl::Status status = Verify(module);
    if (!status.ok()) breakage_ = StrCat(pass.name, " broke the module: ", MessageOf(status));
    return status;
  }
  const std::string& breakage() const { return breakage_; }

 private:
  std::string breakage_;
};

}  // namespace

std::string FindBrokenPromise(std::string_view text) {
  const uint64_t choice = HashText(text);
  const ParseOptions options = {.allow_unknown = (choice >> 60) == 0};
  const absl::StatusOr<std::unique_ptr<Module>> parsed = ParseModule(text, options);
  if (!parsed.ok()) {
    return IsRendered(parsed.status()) ? "" : StrCat("no position: ", MessageOf(parsed.status()));
  }
  Module& module = **parsed;
  // A proto can say a few things that text cannot, such as a constant that is a token.
  const bool is_text = module.config().proto_remains == nullptr;
  if (!is_text) ToString(module);
  if (std::string fault = is_text ? CheckReadsBack(module, options) : ""; !fault.empty())
    return fault;
  if (!Verify(module).ok()) return "";
  if (std::string fault = CheckProtoReadsBack(module, (choice >> 56) % 8 == 0); !fault.empty())
    return fault;

  BreakageWatcher watcher;
  const PipelineOptions run = {.verify_input = false, .observers = {&watcher}};
  if (!ChoosePipeline(choice).Run(module, run).ok()) return watcher.breakage();
  if (!is_text) return CheckProtoReadsBack(module, /*text_format=*/false);
  const absl::StatusOr<std::unique_ptr<Module>> rewritten = ParseModule(ToString(module), options);
  if (IsAboutMalformedLayout(rewritten.status())) return "";
  const absl::Status status = rewritten.ok() ? Verify(**rewritten) : rewritten.status();
  return status.ok() ? "" : StrCat("the rewritten text is not valid: ", MessageOf(status));
}

}  // namespace hlo
