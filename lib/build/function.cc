#include "lib/build/function.h"

#include "absl/container/flat_hash_set.h"

namespace hlo {

Value Trace::Argument(Shape shape) {
  return Value(Value::Node{.kind = Value::Node::Kind::kArgument, .shape = shape});
}

Values Trace::Captures(const Values& results) const {
  Values captures;
  absl::flat_hash_set<const void*> seen;
  Values pending(results.rbegin(), results.rend());
  while (!pending.empty()) {
    const Value value = std::move(pending.back());
    pending.pop_back();
    if (value.is_null() || IsFreeToRepeat(value) || !seen.insert(value.identity()).second) continue;
    if (const Value::Node* node = value.node(); node != nullptr && node->serial >= first_serial_) {
      pending.insert(pending.end(), node->operands.rbegin(), node->operands.rend());
    } else {
      captures.push_back(value);
    }
  }
  return captures;
}

Callee ToCallee(Function function) {
  if (function.root.is_null() || function.root.is_number()) {
    function.root = Invalid("the lambda of '", function.name, "' gives no value with a type");
  }
  return {.function = std::make_shared<const Function>(std::move(function))};
}

bool IsFreeToRepeat(const Value& value) {
  const Value::Node* node = value.node();
  if (node == nullptr || node->opcode == Opcode::kIota) return node != nullptr;
  if (node->opcode == Opcode::kBroadcast) node = node->operands[0].node();
  return node != nullptr && node->opcode == Opcode::kConstant && node->shape.is_scalar();
}

}  // namespace hlo
