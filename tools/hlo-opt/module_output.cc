#include "tools/hlo-opt/module_output.h"

#include <vector>

#include "parser/proto/writer.h"
#include "tools/hlo-opt/request.h"

namespace hlo {

absl::Status WriteProto(const Module& module, ModuleFormat format, Job& job) {
  const bool is_text = format == ModuleFormat::kTextProto;
  // Two binary messages in a row read as one, with the fields of both.
  if (!is_text && job.module_number > 0) {
    return Error("a binary proto holds one module, but the input has more");
  }
  std::vector<std::string> losses;
  HLO_ASSIGN_OR_RETURN(const std::string bytes,
                       SerializeModule(module, {.text_format = is_text, .losses = &losses}));
  if (!losses.empty()) {
    job.log << kProgramName << ": warning: the proto leaves out " << StrJoin(losses, "; ") << '\n';
  }
  job.out << bytes;
  return absl::OkStatus();
}

}  // namespace hlo
