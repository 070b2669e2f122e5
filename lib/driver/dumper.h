// Writes a module to files as it goes through a pipeline, under the names that XLA uses:
//
//   module_0000.NAME.before_optimization.txt
//   module_0000.NAME.0000.transforms_pipeline.after_pipeline-start.before_dce.txt
//   module_0000.NAME.after_optimization.txt

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "lib/print/printer.h"
#include "passes/pipeline.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace hlo {

// Chooses the passes around which to dump. Safe to share between threads.
class PassPattern {
 public:
  // Matches no pass.
  PassPattern() = default;
  // An RE2 expression that may match any part of a name.
  static absl::StatusOr<PassPattern> Compile(const std::string& pattern);

  bool Matches(std::string_view pass) const;
  // As in XLA, `.*` leaves out the passes that change nothing.
  bool wants_only_changes() const;

 private:
  std::shared_ptr<const re2::RE2> expression_;
};

struct DumpOptions {
  std::string folder;  // Made if it is missing. "-" is standard output.
  PassPattern passes = {};
  int64_t module_number = 0;
  PrintOptions print = {};
};

// Observes one run.
class Dumper : public PassObserver {
 public:
  explicit Dumper(DumpOptions options) : options_(std::move(options)) {}

  absl::Status BeforePipeline(const Module& module) override;
  absl::Status BeforePass(const Pass& pass, const Module& module) override;
  absl::Status AfterPass(const Pass& pass, const Module& module, bool changed) override;
  absl::Status AfterPipeline(const Module& module) override;
  absl::Status AfterRejection(const Module& module) override;

 private:
  absl::Status DumpBefore(std::string_view next_pass, const Module& module);
  absl::Status Dump(std::string_view suffix, const Module& module) const;

  DumpOptions options_;
  std::string last_pass_ = "pipeline-start";
  bool last_changed_ = true;
  int64_t step_ = 0;
};

}  // namespace hlo
