// One elementwise operation, prepared once and then applied to any number of elements.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "lib/eval/loops.h"
#include "lib/ir/instruction.h"

namespace hlo::eval {

class ElementwiseOp {
 public:
  static constexpr int kMaxOperands = 3;
  using Operands = std::array<const std::byte*, kMaxOperands>;

  // Absent if the opcode has no meaning for the type, as with the maximum of complex numbers.
  static std::optional<ElementwiseOp> For(const Instruction& instruction);
  static ElementwiseOp Conversion(ElementType from, ElementType to);

  // Operands and result are `count` adjacent elements of their own types, and must not overlap.
  void Apply(const Operands& operands, std::byte* result, int64_t count) const;

  double work_per_element() const { return work_per_element_; }

 private:
  // An operand or the result: its type in memory, and the type in which the loop has it.
  struct Port {
    ElementType stored = ElementType::kPred;
    ElementType computed = ElementType::kPred;

    bool converts() const { return stored != computed; }
  };

  void ChooseLoop(const Instruction& instruction);
  void EstimateWork(Opcode opcode);
  void ApplyToBlock(const Operands& operands, int64_t start, std::byte* result,
                    int64_t count) const;

  Loop loop_ = nullptr;  // Null for a conversion.
  LoopOptions options_;
  int operand_count_ = 1;
  std::array<Port, kMaxOperands> operands_;
  Port result_;
  double work_per_element_ = 1;
};

}  // namespace hlo::eval
