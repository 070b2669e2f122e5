#include "tools/hlo-opt/module_output.h"

#include <vector>

#include "parser/proto/writer.h"
#include "tools/hlo-opt/request.h"

namespace hlo {
namespace {

std::string_view WithoutGzipExtension(std::string_view path) {
  return path.ends_with(".gz") ? path.substr(0, path.rfind('.')) : path;
}

}  // namespace

ModuleFormat FormatOfPath(std::string_view path) {
  path = WithoutGzipExtension(path);
  if (path.ends_with(".pb")) return ModuleFormat::kBinaryProto;
  const bool is_text_proto = path.ends_with(".pbtxt") || path.ends_with(".textproto");
  return is_text_proto ? ModuleFormat::kTextProto : ModuleFormat::kHlo;
}

std::string ModuleFileName(std::string_view input_name, std::optional<ModuleFormat> format) {
  constexpr std::string_view kExtensions[] = {".hlo", ".pb", ".pbtxt"};
  const bool fits = !format || format == FormatOfPath(input_name);
  return StrCat(WithoutGzipExtension(input_name),
                fits ? "" : kExtensions[static_cast<size_t>(*format)]);
}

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
