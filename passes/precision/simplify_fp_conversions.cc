// Makes a chain of conversions between floats one conversion, or none. That drops the rounding on
// the way, and so changes values on purpose.

#include "lib/build/build.h"
#include "lib/rewrite/editor.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

bool ConvertsToFloat(const Instruction& x) {
  return x.Is(Opcode::kConvert) && IsFloat(x.element_type()) && !x.is_opaque();
}

Value ShortenChain(Instruction& convert) {
  if (!ConvertsToFloat(convert)) return {};
  Instruction* source = convert.operand(0);
  while (ConvertsToFloat(*source) && !source->has_control_edges()) source = source->operand(0);
  return source != convert.operand(0) ? Convert(source, convert.element_type()) : Value();
}

PassResult RunSimplifyFpConversions(Module& module, const PassContext& context) {
  Editor editor(module, context);
  editor.ReplaceEach({.opcodes = {Opcode::kConvert}, .fusions = true}, ShortenChain);
  return editor.Finish();
}

}  // namespace

PassInfo DescribeSimplifyFpConversions() {
  return DescribePass("simplify-fp-conversions",
                      "Shortens chains of float conversions. This changes values.",
                      RunSimplifyFpConversions)
      .Keeping(Keeps::kValidity);
}

}  // namespace hlo
