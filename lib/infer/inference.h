// What a shape rule works with: the operation, the checks that many rules share, and a way to
// refuse.

#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "lib/infer/message.h"
#include "lib/ir/computation.h"
#include "lib/support/status.h"
#include "lib/types/shape.h"

namespace hlo {

using ShapeOr = absl::StatusOr<Shape>;

// Equal, or both floats: XLA's verifier lets precisions mix.
constexpr bool AlikeTypes(ElementType a, ElementType b) {
  return a == b || (IsFloat(a) && IsFloat(b));
}

// An unbounded size matches any other.
constexpr bool SizesMatch(int64_t a, int64_t b) {
  return a == b || a == Shape::kUnbounded || b == Shape::kUnbounded;
}

constexpr bool InRange(int64_t index, int64_t size) { return index >= 0 && index < size; }

// Dimension numbers, all below kMaxRank.
class DimensionSet {
 public:
  bool contains(int64_t d) const { return ((bits_ >> d) & 1) != 0; }
  void insert(int64_t d) { bits_ |= uint64_t{1} << d; }

 private:
  uint64_t bits_ = 0;
};

// The dimensions of a result, put together one by one.
class Extents {
 public:
  void Append(int64_t size) { sizes_.push_back(size); }
  // As dynamic as dimension `d` of `source`.
  void Append(int64_t size, Shape source, int64_t d);
  void AppendFrom(Shape source, int64_t d) { Append(source.dimension(d), source, d); }
  void AppendAllBut(Shape source, DimensionSet left_out);

  const Dimensions& sizes() const { return sizes_; }
  DynamicMask dynamic() const { return dynamic_; }

 private:
  Dimensions sizes_;
  DynamicMask dynamic_ = 0;
};

// One run of a rule. A rule may count on a fixed number of operands being right, on its required
// callees being there, and on every callee having a root. It calls RequireParameters before it
// reads a callee's parameters.
class Inference {
 public:
  // `operation` must outlive this.
  explicit Inference(const Operation& operation) : operation_(operation) {}

  Opcode opcode() const { return operation_.opcode; }
  // Null if it was left out.
  Shape written() const { return operation_.shape; }
  InstructionSpan operands() const { return operation_.operands; }
  int64_t operand_count() const { return static_cast<int64_t>(operands().size()); }
  const Instruction* operand(int64_t i) const { return operands()[i]; }
  Shape shape(int64_t i) const { return operand(i)->shape(); }
  ElementType type(int64_t i) const { return shape(i).element_type(); }
  ComputationSpan callees() const { return operation_.callees; }
  const Computation* callee(int64_t i = 0) const { return callees()[i]; }
  template <typename T>
  decltype(auto) Get(AttributeKey<T> key) const {
    return operation_.attributes.Get(key);
  }
  template <typename T>
  bool Has(AttributeKey<T> key) const {
    return operation_.attributes.Has(key);
  }

  // The error for a sentence whose subject is the operation. See Describe for the format.
  template <typename... Arguments>
  absl::Status Reject(std::string_view format, const Arguments&... arguments) {
    return RejectWith(format, std::array<MessageArgument, sizeof...(Arguments)>{arguments...});
  }
  // Those of the last rejection.
  std::vector<Diagnostic::Note> TakeNotes() { return std::move(notes_); }

  absl::Status RequireOperands(int64_t count);
  absl::Status RequireSomeOperand();
  absl::Status RequireArrays(InstructionSpan values);
  absl::Status RequireSameDimensions(InstructionSpan values);
  absl::Status RequireAlikeTypes(const Instruction* a, const Instruction* b);
  absl::Status RequireToken(int64_t operand_index);
  absl::Status RequireWrittenShape();
  absl::Status RequireArrayResult();
  // `what` has one entry for each dimension of `value`.
  absl::Status RequireEntryPerDimension(std::string_view what, size_t entries,
                                        const Instruction* value);
  absl::Status RequireParameters(const Computation* computation, int64_t count);
  absl::Status RequirePredicateResult(const Computation* computation);

  // The one entry of `dimensions`, which must be a dimension of `value`.
  absl::StatusOr<int64_t> SingleDimension(const Instruction* value);
  // Adds the list `key` to `seen`. Its entries must be below `rank`, and not there yet.
  absl::Status CollectDimensions(AttributeKey<IntList> key, int64_t rank, DimensionSet& seen);
  // The same for a list that stands alone.
  absl::Status RequireDistinctDimensions(AttributeKey<IntList> key, int64_t rank);

  // These refuse a shape that is beyond the limits. Arrays are row-major.
  ShapeOr Array(ElementType element_type, absl::Span<const int64_t> sizes, DynamicMask dynamic = 0);
  ShapeOr Array(ElementType element_type, const Extents& extents) {
    return Array(element_type, extents.sizes(), extents.dynamic());
  }
  ShapeOr Tuple(absl::Span<const Shape> elements);
  // One shape as it is, and any other number as a tuple.
  ShapeOr OneOrTuple(absl::Span<const Shape> shapes);

 private:
  absl::Status RejectWith(std::string_view format, absl::Span<const MessageArgument> arguments);

  const Operation& operation_;
  std::vector<Diagnostic::Note> notes_;
};

using Shapes = absl::InlinedVector<Shape, 8>;
Shapes ShapesOf(InstructionSpan values);

// `array` with another size in dimension `d`, and the same layout. `size` is not negative.
Shape WithDimension(Shape array, int64_t d, int64_t size);

}  // namespace hlo
