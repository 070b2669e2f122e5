#include "lib/driver/dumper.h"

#include <re2/re2.h>

#include <mutex>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "lib/support/file.h"

namespace hlo {
namespace {

// `name` as a part of a file name, which has 255 bytes in all.
std::string FileNamePart(std::string_view name, size_t max_size) {
  std::string part(name.substr(0, max_size));
  for (char& c : part) {
    if (!absl::ascii_isalnum(c) && c != '.' && c != '-') c = '_';
  }
  return part;
}

constexpr size_t kMaxModuleNameInFile = 90;
constexpr size_t kMaxPassNameInFile = 40;

// Between the lines that XLA puts around a dump. Those of different threads do not mix.
absl::Status DumpToStandardOutput(std::string_view name, std::string_view text) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  return WriteFile("-", StrCat("*** Begin ", name, " ***\n", text, "\n*** End ", name, " ***\n"));
}

}  // namespace

absl::StatusOr<PassPattern> PassPattern::Compile(const std::string& pattern) {
  PassPattern result;
  result.expression_ = std::make_shared<const RE2>(pattern, RE2::Quiet);
  if (!result.expression_->ok()) return Error(result.expression_->error());
  return result;
}

bool PassPattern::Matches(std::string_view pass) const {
  return expression_ != nullptr && RE2::PartialMatch({pass.data(), pass.size()}, *expression_);
}

bool PassPattern::wants_only_changes() const {
  return expression_ != nullptr && expression_->pattern() == ".*";
}

absl::Status Dumper::BeforePipeline(const Module& module) {
  if (options_.folder != "-") HLO_RETURN_IF_ERROR(MakeFolders(options_.folder));
  return Dump("before_optimization", module);
}

absl::Status Dumper::BeforePass(const Pass& pass, const Module& module) {
  return DumpBefore(pass.name, module);
}

absl::Status Dumper::AfterPass(const Pass& pass, const Module& /*module*/, bool changed) {
  last_pass_ = pass.name;
  last_changed_ = changed;
  return absl::OkStatus();
}

absl::Status Dumper::AfterPipeline(const Module& module) {
  HLO_RETURN_IF_ERROR(DumpBefore("pipeline-end", module));
  return Dump("after_optimization", module);
}

absl::Status Dumper::AfterRejection(const Module& module) {
  return DumpBefore("pipeline-end", module);
}

// A file is named for the passes on both sides, and fix(...) decides late which one comes next.
absl::Status Dumper::DumpBefore(std::string_view next_pass, const Module& module) {
  const PassPattern& pattern = options_.passes;
  if (!pattern.Matches(last_pass_) && !pattern.Matches(next_pass)) return absl::OkStatus();
  if (!last_changed_ && pattern.wants_only_changes()) return absl::OkStatus();
  return Dump(absl::StrFormat("%04d.transforms_pipeline.after_%s.before_%s", step_++,
                              FileNamePart(last_pass_, kMaxPassNameInFile),
                              FileNamePart(next_pass, kMaxPassNameInFile)),
              module);
}

absl::Status Dumper::Dump(std::string_view suffix, const Module& module) const {
  const std::string name =
      StrCat(absl::StrFormat("module_%04d.", options_.module_number),
             FileNamePart(module.name(), kMaxModuleNameInFile), '.', suffix, ".txt");
  if (options_.folder == "-") return DumpToStandardOutput(name, ToString(module, options_.print));
  HLO_ASSIGN_OR_RETURN(const std::unique_ptr<OutputFile> file,
                       OutputFile::Open(StrCat(options_.folder, '/', name)));
  PrintModule(module, options_.print, file->out());
  return file->Commit();
}

}  // namespace hlo
