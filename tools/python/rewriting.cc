#include "tools/python/rewriting.h"

#include <string>
#include <utility>

#include "lib/build/arrays.h"
#include "lib/ir/side_effects.h"

namespace hlo::python {
namespace {

constexpr std::string_view kOutsideOfPass =
    "values can be computed only in a function that a module runs as a pass";

// A bool is refused: it comes from comparing two instructions, which tells if they are the same.
std::optional<Value> ImportNumber(nb::handle object) {
  if (nb::isinstance<nb::bool_>(object)) return std::nullopt;
  const nb::module_ numbers = nb::module_::import_("numbers");
  if (nb::isinstance(object, numbers.attr("Integral"))) {
    if (int64_t number = 0; nb::try_cast(object, number)) return Value(number);
    if (uint64_t number = 0; nb::try_cast(object, number)) return Value(number);
    return Invalid("an integer does not fit into 64 bits");
  }
  if (!nb::isinstance(object, numbers.attr("Real"))) return std::nullopt;
  return Value(nb::cast<double>(object));
}

}  // namespace

Rewriting::Rewriting(Instruction& target)
    : target_(target), outer_(std::exchange(innermost_, this)), frontier_{&target} {}

Rewriting::~Rewriting() { innermost_ = outer_; }

Value Rewriting::Call(nb::handle function, const InstructionHandle& target) {
  Rewriting rewriting(*target);
  try {
    const nb::object result = function(target);
    if (result.is_none()) return {};
    const Value value = ImportResult(result);
    return value.Is(rewriting.repeated_target_) ? Value() : value;
  } catch (const nb::python_error& error) {
    if (!error.matches(ErrorClass("Unsupported"))) throw;
    return Unsupported(nb::cast<std::string>(nb::str(error.value())));
  }
}

std::optional<Value> Rewriting::Import(nb::handle object) {
  if (!nb::isinstance<nb::tuple>(object)) return ImportOne(object);
  Values elements;
  for (const nb::handle element : nb::borrow<nb::tuple>(object)) {
    const std::optional<Value> value = ImportOne(element);
    if (!value) return std::nullopt;
    elements.push_back(*value);
  }
  return Tuple(std::move(elements));
}

std::optional<Value> Rewriting::ImportOne(nb::handle object) {
  if (nb::isinstance<BoundValue>(object)) {
    const auto& bound = nb::cast<const BoundValue&>(object);
    if (innermost_ != nullptr && bound.call == innermost_->call_) return bound.value;
    return Invalid("a value is of use only during the call of the pass that made it");
  }
  if (!nb::isinstance<InstructionHandle>(object)) return ImportNumber(object);
  const auto& instruction = nb::cast<const InstructionHandle&>(object);
  if (absl::Status usable = CheckUsable(instruction); !usable.ok()) return Failed(usable);
  return &*instruction == &innermost_->target_ ? innermost_->RepeatedTarget() : &*instruction;
}

Value Rewriting::ImportResult(nb::handle result) {
  if (std::optional<Value> value = Import(result)) return *std::move(value);
  Raise(Error("the function must return a Value, an Instruction or a number, but gave a ",
              nb::inst_name(result).c_str()));
}

nb::object Rewriting::Export(const Value& value) {
  if (absl::IsUnimplemented(value.status())) Raise(value.status(), "Unsupported");
  if (innermost_ == nullptr) Raise(value.ok() ? Error(kOutsideOfPass) : value.status());
  if (!value.ok()) Raise(ErrorAt(innermost_->target_, MessageOf(value.status())));
  return nb::cast(BoundValue{value, innermost_->call_});
}

Instruction& Rewriting::Usable(const InstructionHandle& instruction) {
  RaiseIfError(CheckUsable(instruction));
  return *instruction;
}

absl::Status Rewriting::CheckUsable(const InstructionHandle& instruction) {
  if (innermost_ == nullptr) return Error(kOutsideOfPass);
  if (instruction.is_stale()) return Error("an instruction has been removed from its module");
  const Instruction& target = innermost_->target_;
  const bool is_free = instruction->Is(Opcode::kConstant) || instruction->Is(Opcode::kParameter);
  if (instruction->parent() == target.parent() &&
      (&*instruction == &target || (is_free && !instruction->has_control_edges()) ||
       innermost_->DependsOn(*instruction))) {
    return absl::OkStatus();
  }
  return Error("the replacement of '", target.name(), "' cannot use '", instruction->name(),
               "', which it does not depend on");
}

bool Rewriting::DependsOn(const Instruction& instruction) {
  for (; !reached_.contains(&instruction) && !frontier_.empty(); frontier_.pop_front()) {
    for (const Instruction* operand : frontier_.front()->operands()) {
      if (reached_.insert(operand).second) frontier_.push_back(operand);
    }
  }
  return reached_.contains(&instruction);
}

// The target's users will use the replacement, so that must compute the old value for itself.
Value Rewriting::RepeatedTarget() {
  if (repeated_target_.is_null()) {
    const bool may_repeat = !target_.Is(Opcode::kParameter) && !target_.Is(Opcode::kFusion) &&
                            !SideEffects().Has(target_);
    repeated_target_ =
        may_repeat ? Repeat(target_)
                   : Invalid(target_.opcode(), " '", target_.name(), "' cannot be computed again");
  }
  return repeated_target_;
}

}  // namespace hlo::python
