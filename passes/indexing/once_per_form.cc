#include "passes/indexing/once_per_form.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace hlo {
namespace {

using Form = std::vector<uint64_t>;
using Substitutes = absl::flat_hash_map<const void*, Value>;  // By identity.

// Larger ones are rare. This also bounds the depth of a value that spells out a callee.
constexpr int64_t kMaxPartsOfForm = 8;

void DescribeOperation(const Instruction& instruction, Form& form) {
  form.insert(form.end(), {static_cast<uint64_t>(instruction.opcode()),
                           instruction.shape().identity(), instruction.attributes().identity(),
                           static_cast<uint64_t>(instruction.operand_count())});
}

// False unless it is small and elementwise.
bool DescribeCallee(const Computation& callee, Form& form) {
  if (callee.instruction_count() > kMaxPartsOfForm) return false;
  form.push_back(callee.root()->id());
  for (const Instruction* step : callee.instructions()) {
    const bool is_parameter = step->Is(Opcode::kParameter);
    if (!(is_parameter || IsElementwise(step->opcode())) || !step->shape().is_scalar() ||
        step->is_opaque()) {
      return false;
    }
    form.push_back(step->id());
    DescribeOperation(*step, form);
    if (is_parameter) form.push_back(step->parameter_number());
    for (const Instruction* operand : step->operands()) form.push_back(operand->id());
  }
  return true;
}

// Empty for an instruction that must be lowered by itself.
Form FormOf(const Instruction& instruction) {
  const InstructionSpan operands = instruction.operands();
  if (std::ssize(operands) > kMaxPartsOfForm) return {};
  Form form;
  DescribeOperation(instruction, form);
  for (Instruction* operand : operands) {
    form.push_back(operand->shape().identity());
    form.push_back(std::ranges::find(operands, operand) - operands.begin());
  }
  for (const Computation* callee : instruction.callees()) {
    if (!DescribeCallee(*callee, form)) return {};
  }
  return form;
}

// Functions are shared as they are, since what they capture reaches them through operands.
Value Substituted(const Value& value, Substitutes& substitutes) {
  if (const auto known = substitutes.find(value.identity()); known != substitutes.end()) {
    return known->second;
  }
  if (value.node() == nullptr || value.node()->operands.empty()) return value;
  Value::Node node = *value.node();
  for (Value& operand : node.operands) operand = Substituted(operand, substitutes);
  return substitutes[value.identity()] = Value(std::move(node));
}

class LoweredForms {
 public:
  explicit LoweredForms(std::function<Value(Instruction&)> lower) : lower_(std::move(lower)) {}

  Value operator()(Instruction& instruction) {
    Form form = FormOf(instruction);
    if (form.empty()) return lower_(instruction);
    const auto known = models_.find(form);
    if (known == models_.end()) return LowerAndKeep(instruction, std::move(form));
    const Model& model = known->second;
    Substitutes substitutes(32);
    for (int64_t i = 0; i < instruction.operand_count(); ++i) {
      substitutes[model.operands[i].identity()] = instruction.operand(i);
    }
    return Substituted(model.value, substitutes);
  }

 private:
  // A value takes more memory than the instructions that are built from it.
  static constexpr size_t kMaxModels = 32;

  struct Model {
    Values operands;
    Value value;
  };

  Value LowerAndKeep(Instruction& instruction, Form form) {
    Value value = lower_(instruction);
    if (!value.ok()) return value;
    if (models_.size() == kMaxModels) models_.clear();
    models_[std::move(form)] = {OperandsOf(instruction), value};
    return value;
  }

  std::function<Value(Instruction&)> lower_;
  absl::flat_hash_map<Form, Model> models_;
};

}  // namespace

std::function<Value(Instruction&)> OncePerForm(std::function<Value(Instruction&)> lower) {
  return LoweredForms(std::move(lower));
}

}  // namespace hlo
