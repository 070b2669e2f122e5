// Lowers any map: to its function on whole arrays if that is elementwise throughout, and otherwise
// to a loop that calls it for each element.

#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

Value ExpandMap(const Instruction& map) {
  const int64_t count = map.shape().element_count();
  if (count == 0) return Splat(map.shape(), 0);
  Value whole = ApplyToElements(map.callee(), OperandsOf(map));
  if (whole.node() == nullptr || whole.node()->opcode != Opcode::kMap) return whole;

  Values lines;
  for (const Value& operand : OperandsOf(map)) lines.push_back(Reshape(operand, {count}));
  const Value results = For(count, Splat(map.element_type(), {count}, 0), [&](Value i, Value y) {
    Values elements;
    for (const Value& line : lines) elements.push_back(Reshape(DynamicSliceIn(line, 0, i), {}));
    const Value result = Convert(ApplyToElements(map.callee(), elements), y.type());
    return DynamicUpdateSliceIn(y, Reshape(result, {1}), 0, i);
  });
  return Reshape(results, map.shape().dimensions());
}

PassResult RunMapExpander(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kMap}, ExpandMap);
}

}  // namespace

PassInfo DescribeMapExpander() {
  return DescribePass("map-expander", "Lowers map to operations on arrays, or to a loop.",
                      RunMapExpander)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
