// Removes copies. One that does something becomes a convert to the same type, which takes over its
// layout, its sharding and its buffer.

#include "lib/analysis/conventions.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

Value CopiedByConverts(const Value& x, const Shape& shape) {
  if (shape.is_array()) return Apply(Opcode::kConvert, {x}, {}, shape);
  if (!shape.is_tuple()) return x;
  Values elements;
  for (int64_t i = 0; i < shape.tuple_size(); ++i) {
    elements.push_back(CopiedByConverts(x[i], shape.element(i)));
  }
  return Tuple(elements);
}

PassResult RunCopyExpander(Module& module, const PassContext& context) {
  const bool is_after_backend = IsAfterBackend(module);
  return Lower(module, context, {Opcode::kCopy, Opcode::kCopyDone},
               [&](Instruction& copy) -> Value {
                 const Instruction& start = copy.Is(Opcode::kCopy) ? copy : *copy.operand(0);
                 if (copy.Is(Opcode::kCopyDone) &&
                     (!start.Is(Opcode::kCopyStart) || start.has_control_edges())) {
                   return Unsupported("its start is elsewhere, or has control edges");
                 }
                 const Value x = start.operand(0);
                 const bool does_something =
                     is_after_backend || copy.shape() != x.shape() || copy.is_annotated();
                 return does_something ? CopiedByConverts(x, copy.shape()) : x;
               });
}

}  // namespace

PassInfo DescribeCopyExpander() {
  return DescribePass("copy-expander", "Removes copies, or lowers them to converts.",
                      RunCopyExpander)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
