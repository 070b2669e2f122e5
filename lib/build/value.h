// Values to compute with: instructions that exist, and operations that are not built yet.
//
//   Value Logistic(Value x) { return 1 / (1 + Exp(-x)); }
//
// Making a value checks its shape and changes no module, so one that is dropped leaves no trace.
// Editor::Replace and Builder::Build turn a value into instructions, operands first, whatever order
// C++ has evaluated in. A misfit gives a value that holds the error, and so does every value made
// from that one, through loops and reducers too: the one check is where the result is built.

#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/analysis/match.h"
#include "lib/ir/module.h"
#include "lib/types/dimensions.h"

namespace hlo {

class Value;
struct Function;

using Values = std::vector<Value>;

// What an operation calls: a computation that exists, or a function that is built along with it.
struct Callee {
  Computation* computation = nullptr;
  std::shared_ptr<const Function> function = nullptr;
};

// A cheap handle to something immutable. Its copies belong to one thread at a time.
//
// Comparing values gives a value. To ask whether two are one and the same, use Is.
class Value {
 public:
  struct Node;

  // NOLINTBEGIN(google-explicit-constructor): these are what lets an expression read like one.
  // No value: the answer of a rewrite that does not apply.
  Value() = default;
  Value(Instruction* instruction) : instruction_(instruction) {}
  Value(const Capture& capture) : instruction_(capture.get()) {}
  // A plain number takes its type and sizes from the values that it meets. An integer is never
  // rounded or wrapped to fit an integer type: that is an error.
  template <std::signed_integral T>
  Value(T number) : Value(Number(Literal::IntScalar(ElementType::kS64, number))) {}
  template <std::unsigned_integral T>
  Value(T number) : Value(Number(Literal::IntScalar(ElementType::kU64, number))) {}
  Value(double number) : Value(Number(Literal::Scalar(ElementType::kF64, number))) {}
  // NOLINTEND(google-explicit-constructor)

  // Checks nothing: see Apply.
  explicit Value(Node node);
  Value(const Value& other);
  Value(Value&& other) noexcept
      : instruction_(other.instruction_), node_(std::exchange(other.node_, nullptr)) {}
  Value& operator=(Value other) noexcept;
  ~Value() {
    if (node_ != nullptr) Release();
  }

  bool is_null() const { return instruction_ == nullptr && node_ == nullptr; }
  bool is_number() const;
  // False if it holds an error. All else may still be asked, and answers as for an f32[].
  bool ok() const;
  absl::Status status() const;
  bool Is(const Value& other) const { return identity() == other.identity(); }
  const void* identity() const;

  Shape shape() const;
  ElementType type() const { return shape().element_type(); }
  IntSpan sizes() const { return shape().dimensions(); }
  int64_t rank() const { return shape().rank(); }
  // Here and wherever a function takes one dimension, -1 is the last. 0 if there is no such one.
  int64_t size(int64_t dimension) const;
  // An element of a tuple.
  Value operator[](int64_t index) const;

  // At most one of these is not null.
  Instruction* instruction() const { return instruction_; }
  const Node* node() const { return node_; }

 private:
  static Value Number(Literal literal);
  void Release();

  Instruction* instruction_ = nullptr;
  Node* node_ = nullptr;
};

struct Value::Node {
  enum class Kind : uint8_t { kOperation, kArgument, kNumber, kError };

  Kind kind = Kind::kOperation;
  Opcode opcode = Opcode::kUnknown;
  Shape shape = {};
  Values operands = {};
  Attributes attributes = {};
  std::vector<Callee> callees = {};
  Literal literal = {};  // Of a constant or a number.
  absl::Status error = {};
  // Value sets these two. A serial rises with the time of making.
  uint64_t serial = 0;
  int64_t references = 0;
};

// A computation that is not built yet. function.h makes one from a lambda.
struct Function {
  std::string name;
  Values parameters;
  Value root;
  // Within the function, the first of each pair stands for the second.
  std::vector<std::pair<Value, Value>> bindings = {};
};

// Any operation, on operands that fit as they are. The shape is inferred; one that is given must
// agree with that. New arrays are row-major.
Value Apply(Opcode opcode, Values operands, Attributes attributes = {}, Shape shape = {},
            std::vector<Callee> callees = {});
// The opcode, attributes and callees of `model` on other operands.
Value ApplyLike(const Instruction& model, Values operands, Shape shape = {});
// What `model` does, once more: to have it inside a fusion, a call or a loop.
Value Repeat(const Instruction& model);

Values OperandsOf(const Instruction& instruction);

// A value that holds an error, which fails the pass. The pieces are those of StrCat.
Value Failed(absl::Status error);
template <typename... Pieces>
Value Invalid(const Pieces&... pieces) {
  return Failed(Error(pieces...));
}
// One that makes the editor leave the instruction as it is, and tell the user why.
template <typename... Pieces>
Value Unsupported(const Pieces&... pieces) {
  return Failed(absl::UnimplementedError(StrCat(pieces...)));
}
// The first of `values` that holds an error or is null, as an error. Null if there is none.
Value FirstError(const Values& values);

// The serial of the next value to be made.
uint64_t NextSerial();

}  // namespace hlo
