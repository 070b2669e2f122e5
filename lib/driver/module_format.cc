#include "lib/driver/module_format.h"

#include "lib/infer/layouts.h"
#include "lib/print/constant_parts.h"

namespace hlo {
namespace {

std::string_view WithoutGzipExtension(std::string_view path) {
  return path.ends_with(".gz") ? path.substr(0, path.rfind('.')) : path;
}

// XLA reads a malformed layout on an array that stands alone, but not inside a tuple.
absl::Status CheckTupleLayouts(const Instruction& holder, const Shape& tuple) {
  for (const Shape& element : tuple.elements()) {
    if (element.is_plain()) continue;
    if (!element.is_array()) {
      HLO_RETURN_IF_ERROR(CheckTupleLayouts(holder, element));
    } else if (const std::optional<std::string_view> fault = FindLayoutFault(element)) {
      return ErrorAt(holder, "cannot write '", holder.name(),
                     "' as text: in a tuple, the layout of ", element, ' ', *fault,
                     "; correct that layout in the input");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckTextCanHoldInstruction(const Instruction& instruction) {
  const auto refuse = [&](std::string_view what) {
    return ErrorAt(instruction, "cannot write '", instruction.name(),
                   "' as text, which cannot hold ", what, "; --emit=pb keeps that");
  };
  const Shape& shape = instruction.shape();
  if (instruction.Is(Opcode::kConstant) && instruction.literal().shape().is_dynamic()) {
    return refuse("the run-time sizes of a constant");
  }
  if (instruction.Is(Opcode::kCustomCall) && instruction.Has(attr::kCustomCallLiteral) &&
      NeedsParts(instruction.Get(attr::kCustomCallLiteral).value)) {
    return refuse("a complex NaN such as (nan, 1) in a custom call's literal");
  }
  return shape.is_tuple() && !shape.is_plain() ? CheckTupleLayouts(instruction, shape)
                                               : absl::OkStatus();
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

absl::Status CheckTextCanHold(const Module& module) {
  for (const Computation* computation : module.computations()) {
    for (const Instruction* instruction : computation->instructions()) {
      HLO_RETURN_IF_ERROR(CheckTextCanHoldInstruction(*instruction));
    }
  }
  return absl::OkStatus();
}

}  // namespace hlo
