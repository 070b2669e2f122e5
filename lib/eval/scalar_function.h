// A computation from scalars to scalars, such as a reducer or a comparator, made cheap to call.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "lib/eval/elementwise.h"
#include "lib/eval/kernels.h"

namespace hlo::eval {

// A computation of elementwise operations, tuples and calls becomes straight-line code, whose
// registers each hold the values of many calls. Any other is interpreted call by call.
class ScalarFunction {
 public:
  ScalarFunction(const Computation& computation, Interpreter& interpreter);

  ElementType parameter_type(int64_t i) const { return computation_.parameter(i)->element_type(); }

  // The least work that `elements` calls take, if they are made in `batches` uses of Call. Callers
  // pay this beforehand.
  double Work(double elements, double batches) const;

  // Calls it `count` times. Each pointer is to that many adjacent elements, of the type of its
  // parameter or result. A result may be in the place of an argument.
  absl::Status Call(absl::Span<const std::byte* const> arguments,
                    absl::Span<std::byte* const> results, int64_t count);

 private:
  // The registers of a value's scalars, in order.
  using Leaves = std::vector<int>;

  struct Register {
    int64_t width = 0;
    Literal constant = {};
    const std::byte* data = nullptr;  // For a parameter, this points into the argument.
    std::byte* storage = nullptr;
  };

  struct Step {
    ElementwiseOp op;
    std::array<int, ElementwiseOp::kMaxOperands> operands;
    int result;
  };

  bool Compile();
  std::optional<Leaves> Inline(const Computation& computation, absl::Span<const Leaves> arguments,
                               int depth);
  std::optional<Leaves> Translate(const Instruction& instruction, absl::Span<const Leaves> operands,
                                  int depth);
  int AddRegister(ElementType type);
  int AddStep(const ElementwiseOp& op, absl::Span<const Leaves> operands, ElementType type);
  void MakeRoom(int64_t lanes);
  absl::Status Interpret(absl::Span<const std::byte* const> arguments,
                         absl::Span<std::byte* const> results, int64_t count);

  const Computation& computation_;
  Interpreter& interpreter_;
  bool compiled_ = false;
  int64_t translated_ = 0;
  double work_per_element_ = 0;
  std::vector<Register> registers_;  // The parameters come first.
  std::vector<Step> steps_;
  Leaves results_;
  int64_t lanes_ = 0;
  std::vector<std::byte> storage_;
};

}  // namespace hlo::eval
