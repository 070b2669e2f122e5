// Adds instructions to a computation, inferring their shapes.

#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "lib/ir/module.h"
#include "lib/support/status.h"
#include "lib/types/dimensions.h"

namespace hlo {

class Value;

// Values (lib/build/value.h) are the easier way to write an expression. This is what they are built
// with, and is for passes that must choose each name and annotation themselves.
//
// Creation order decides the printed names, and compilers evaluate arguments in different orders.
// So let at most one argument of a call create instructions.
//
// No method returns null. If a shape cannot be inferred, the first such error is kept in status()
// and the instruction gets some shape, so that a sequence of calls needs one check at its end.
class Builder {
 public:
  explicit Builder(Computation& computation) : computation_(&computation) {}

  Computation& computation() const { return *computation_; }
  Module& module() const { return computation_->module(); }
  const absl::Status& status() const {
    return shared_status_ != nullptr ? *shared_status_ : status_;
  }
  // Keeps errors in `status` from now on, which other builders may share.
  void ReportTo(absl::Status& status) { shared_status_ = &status; }

  // What is added from now on is made for `source`: it gets its source location, and its place in
  // the schedule. Null ends that.
  void BuildFor(const Instruction* source) {
    source_ = source;
    built_.clear();
  }
  const Instruction* source() const { return source_; }
  // What has been added for the current source, in creation order.
  InstructionSpan built() const { return built_; }

  // Any operation. A shape that is given is used as it is; a null one is inferred.
  Instruction* Add(const Operation& operation, std::string_view name = {});

  // Adds what `value` needs. All of it gets the metadata of the source, and the operations also get
  // its frontend attributes.
  Instruction* Build(const Value& value);
  // The same for one operation, which is taken as Add takes it and so costs much less.
  Instruction* BuildOne(const Operation& operation);

  Instruction* Parameter(int64_t number, Shape shape, std::string_view name = {});
  Instruction* Constant(const Literal& literal);
  Instruction* Scalar(ElementType type, double value);
  // A scalar constant, broadcast to `shape` without its dynamic marks unless that is a scalar.
  Instruction* Splat(Shape shape, double value);
  Instruction* Iota(Shape shape, int64_t dimension);

  Instruction* Unary(Opcode opcode, Instruction* x);
  Instruction* Binary(Opcode opcode, Instruction* lhs, Instruction* rhs);
  Instruction* Compare(Direction direction, Instruction* lhs, Instruction* rhs);
  Instruction* Select(Instruction* predicate, Instruction* if_true, Instruction* if_false);
  // Gives `x` itself if it has that type.
  Instruction* Convert(Instruction* x, ElementType type);

  Instruction* Broadcast(Instruction* x, Shape shape, IntSpan dimensions);
  Instruction* Reshape(Instruction* x, Shape shape);
  // The result is row-major.
  Instruction* Transpose(Instruction* x, IntSpan permutation);
  Instruction* Slice(Instruction* x, SliceRanges ranges);
  Instruction* Concatenate(InstructionSpan pieces, int64_t dimension);
  Instruction* Pad(Instruction* x, Instruction* fill, Padding padding);
  Instruction* Reduce(Instruction* x, Instruction* init, IntSpan dimensions, Computation* reducer);
  Instruction* Tuple(InstructionSpan elements);
  Instruction* GetTupleElement(Instruction* tuple, int64_t index);

 protected:
  void Fail(absl::Status status) {
    (shared_status_ != nullptr ? *shared_status_ : status_).Update(std::move(status));
  }
  // Notes that the new `instruction` was made for the current source.
  void Record(Instruction* instruction);

 private:
  void AnnotateLikeSource(Instruction& added) const;

  Computation* computation_;
  const Instruction* source_ = nullptr;
  absl::InlinedVector<Instruction*, 8> built_;
  absl::Status status_;
  absl::Status* shared_status_ = nullptr;
};

}  // namespace hlo
