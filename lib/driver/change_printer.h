// Shows what each pass does to a module's text, as a unified diff.

#pragma once

#include <string>

#include "lib/print/printer.h"
#include "passes/pipeline.h"

namespace hlo {

class ChangePrinter : public PassObserver {
 public:
  ChangePrinter(const PrintOptions& print, Output& out) : print_(print), out_(out) {}

  absl::Status BeforePipeline(const Module& module) override;
  absl::Status AfterPass(const Pass& pass, const Module& module, bool changed) override;

 private:
  PrintOptions print_;
  Output& out_;
  std::string text_;  // As the last pass left it.
};

}  // namespace hlo
