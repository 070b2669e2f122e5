// Values of any size, of which only the elements that are asked for are ever computed.
//
// A small value is computed at once. A large one is a note of how to compute it, and a large input
// is a hash of the position. One element of a matrix product thus costs a row and a column.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "lib/validate/collectives.h"
#include "lib/validate/element_reads.h"
#include "lib/validate/scratch.h"
#include "lib/validate/trial.h"

namespace hlo::validate {

// All work is paid for from the budget of `trial`, and so may fail.
class LazyValues {
 public:
  // Rises from operands to users.
  using Id = uint32_t;
  using Ids = std::vector<Id>;

  LazyValues(Trial& trial, Scratch& scratch) : trial_(trial), scratch_(scratch) {}

  Id Known(const Literal& value);
  Id Input(Shape shape, uint64_t index);
  Id Tuple(Ids elements);
  Id Element(Id tuple, int64_t index) const { return nodes_[tuple].operands[index]; }
  // Runs loops, branches and calls. Only what decides their course is computed.
  absl::StatusOr<Id> Apply(const Instruction& instruction, Ids operands);
  Id Apply(const Exchange& exchange, Id operand);

  Shape ShapeOf(Id id) const { return nodes_[id].shape; }
  // The elements of an array at row-major positions, as a vector.
  absl::StatusOr<Literal> Read(Id array, absl::Span<const int64_t> positions);
  absl::StatusOr<Literal> Whole(Id id);

 private:
  // One of: a tuple; a known value; an input; an instruction or an exchange on its operands.
  struct Node {
    bool is_deferred() const { return !value.shape() && (instruction != nullptr || exchange); }

    Shape shape;
    Ids operands = {};
    Literal value = {};
    Literal pool = {};  // Each element of an input is one of these.
    const Instruction* instruction = nullptr;
    std::optional<Exchange> exchange = {};
  };

  // What one Read needs of a deferred node.
  struct Need {
    std::vector<int64_t> positions;  // Sorted, once all users have added theirs.
    Reads reads;
    Literal values;
  };
  using Needs = std::map<Id, Need>;

  Id Add(Node node);
  absl::StatusOr<Id> Operate(const Instruction& instruction, Ids operands);
  absl::StatusOr<Id> Run(const Computation& computation, const Ids& arguments);
  absl::StatusOr<Id> RunLoop(const Instruction& loop, Id state);

  absl::Status Plan(const Node& node, Need& need, Needs& needs);
  Literal Fetch(Id id, absl::Span<const int64_t> positions, const Needs& needs) const;
  absl::StatusOr<Literal> Compute(const Node& node, const Need& need, const Needs& needs);
  absl::StatusOr<Literal> Evaluate(const Operation& operation, absl::Span<const Literal> operands);

  Trial& trial_;
  Scratch& scratch_;
  std::vector<Node> nodes_;
};

// The branch that a conditional with `count` of them takes.
int64_t BranchFor(const Literal& selector, int64_t count);

}  // namespace hlo::validate
