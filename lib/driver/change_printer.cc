#include "lib/driver/change_printer.h"

#include <utility>

#include "lib/inspect/line_diff.h"

namespace hlo {

absl::Status ChangePrinter::BeforePipeline(const Module& module) {
  text_ = ToString(module, print_);
  return absl::OkStatus();
}

absl::Status ChangePrinter::AfterPass(const Pass& pass, const Module& module, bool changed) {
  if (!changed) return absl::OkStatus();
  const std::string before = std::exchange(text_, ToString(module, print_));
  PrintUnifiedDiff({StrCat(module.name(), " before ", pass.name), before},
                   {StrCat(module.name(), " after ", pass.name), text_}, out_);
  out_.Flush();
  return absl::OkStatus();
}

}  // namespace hlo
