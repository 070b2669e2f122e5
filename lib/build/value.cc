#include "lib/build/value.h"

#include <atomic>

namespace hlo {
namespace {

std::atomic<uint64_t> next_serial = 0;

}  // namespace

uint64_t NextSerial() { return next_serial.load(std::memory_order_relaxed); }

Value::Value(Node node) : node_(new Node(std::move(node))) {
  node_->serial = next_serial.fetch_add(1, std::memory_order_relaxed);
  node_->references = 1;
}

Value::Value(const Value& other) : instruction_(other.instruction_), node_(other.node_) {
  if (node_ != nullptr) ++node_->references;
}

Value& Value::operator=(Value other) noexcept {
  instruction_ = other.instruction_;
  std::swap(node_, other.node_);
  return *this;
}

// A chain of operations can be as long as the input, so this must not recurse along it.
void Value::Release() {
  if (--node_->references != 0) return;
  absl::InlinedVector<Node*, 8> dying = {node_};
  while (!dying.empty()) {
    const std::unique_ptr<Node> node(dying.back());
    dying.pop_back();
    for (Value& operand : node->operands) {
      Node* next = std::exchange(operand.node_, nullptr);
      if (next != nullptr && --next->references == 0) dying.push_back(next);
    }
  }
}

Value Value::Number(Literal literal) {
  const Shape shape = literal.shape();
  return Value(Node{.kind = Node::Kind::kNumber, .shape = shape, .literal = std::move(literal)});
}

bool Value::is_number() const { return node_ != nullptr && node_->kind == Node::Kind::kNumber; }

bool Value::ok() const { return node_ == nullptr || node_->kind != Node::Kind::kError; }

absl::Status Value::status() const { return node_ != nullptr ? node_->error : absl::OkStatus(); }

const void* Value::identity() const {
  return node_ != nullptr ? static_cast<const void*>(node_) : instruction_;
}

Shape Value::shape() const {
  if (instruction_ != nullptr) return instruction_->shape();
  return node_ != nullptr && node_->shape ? node_->shape : Shape::Scalar(ElementType::kF32);
}

int64_t Value::size(int64_t dimension) const {
  const IntSpan all = sizes();
  const int64_t d = dimension < 0 ? dimension + std::ssize(all) : dimension;
  return d >= 0 && d < std::ssize(all) ? all[d] : 0;
}

Value Value::operator[](int64_t index) const {
  if (node_ != nullptr && node_->opcode == Opcode::kTuple && index >= 0 &&
      index < std::ssize(node_->operands)) {
    return node_->operands[index];
  }
  return Apply(Opcode::kGetTupleElement, {*this}, Attributes().With(attr::kIndex, index));
}

Values OperandsOf(const Instruction& instruction) {
  return {instruction.operands().begin(), instruction.operands().end()};
}

Value Failed(absl::Status error) {
  return Value(Value::Node{.kind = Value::Node::Kind::kError, .error = std::move(error)});
}

Value FirstError(const Values& values) {
  for (const Value& value : values) {
    if (value.is_null()) return Invalid("an operand is missing");
    if (!value.ok()) return value;
  }
  return {};
}

}  // namespace hlo
