// Runs an opcode's shape rule, and compares its result with the written shape.

#include "lib/infer/infer.h"

#include <string>

#include "lib/infer/inference.h"
#include "lib/infer/message.h"
#include "lib/infer/rules.h"

namespace hlo {
namespace {

enum class OperandKinds : uint8_t { kArrays, kAny };
enum class ResultMatch : uint8_t { kSame, kAlike };

struct ShapeRule {
  ShapeOr (*infer)(Inference&);
  OperandKinds operands;
  ResultMatch result;
};

// A switch, so that the compiler reports an opcode without a rule.
ShapeRule RuleFor(Opcode opcode) {
  switch (opcode) {
#define HLO_SHAPE_RULE(enumerator, rule, operands, result) \
  case Opcode::enumerator:                                 \
    return {shape_rule::rule, OperandKinds::operands, ResultMatch::result};
#include "lib/infer/rules.def"
    case Opcode::kUnknown:
      break;
  }
  return {shape_rule::AsWritten, OperandKinds::kAny, ResultMatch::kSame};
}

// What every rule takes for granted.
absl::Status CheckParts(Inference& op) {
  const OpcodeInfo& info = Info(op.opcode());
  if (info.operand_count != OpcodeInfo::kVariadic && op.opcode() != Opcode::kUnknown) {
    HLO_RETURN_IF_ERROR(op.RequireOperands(info.operand_count));
  }
  for (int64_t i = 0; i < op.operand_count(); ++i) {
    if (op.operand(i) == nullptr || !op.shape(i)) return op.Reject("lacks operand {}", i);
  }
  for (const Field& field : info.fields) {
    if (field.kind == Field::Kind::kCallee && field.required && field.slot >= op.callees().size()) {
      return op.Reject("needs a computation for {}", field.name);
    }
  }
  for (const Computation* callee : op.callees()) {
    if (callee == nullptr || callee->root() == nullptr || !callee->root()->shape()) {
      return op.Reject("calls a computation that has no root");
    }
  }
  return absl::OkStatus();
}

ShapeOr ApplyRule(Inference& op) {
  HLO_RETURN_IF_ERROR(CheckParts(op));
  const ShapeRule rule = RuleFor(op.opcode());
  if (rule.operands == OperandKinds::kArrays) HLO_RETURN_IF_ERROR(op.RequireArrays(op.operands()));
  return rule.infer(op);
}

bool ResultMatches(ResultMatch match, Shape a, Shape b) {
  return Compatible(a, b) || (match == ResultMatch::kAlike && CompatibleIgnoringPrecision(a, b));
}

// The instruction from which the part `index` of the result takes its shape, if there is just one.
const Instruction* SourceOfShape(const Instruction& instruction, const ShapeIndex& index) {
  switch (instruction.opcode()) {
    case Opcode::kTuple:
      return index.empty() ? nullptr : instruction.operand(index[0]);
    case Opcode::kCall:
    case Opcode::kConditional:
    case Opcode::kFusion:
    case Opcode::kWhile:
      return instruction.callee()->root();
    default:
      return instruction.operand_count() == 1 ? instruction.operand(0) : nullptr;
  }
}

// Narrows a mismatch of tuples down to the first element that differs.
Diagnostic DescribeMismatch(const Instruction& instruction, Shape inferred, ResultMatch match) {
  Shape written = instruction.shape();
  ShapeIndex index;
  while (written.is_tuple() && inferred.is_tuple() &&
         written.tuple_size() == inferred.tuple_size()) {
    int64_t i = 0;
    while (ResultMatches(match, written.element(i), inferred.element(i))) ++i;
    index.push_back(i);
    written = written.element(i);
    inferred = inferred.element(i);
  }
  Diagnostic fault = index.empty()
                         ? Describe("gives {}, but its shape is written as {}", {inferred, written})
                         : Describe("gives {} at index {}, but its shape has {} there",
                                    {inferred, index, written});
  if (const Instruction* source = SourceOfShape(instruction, index)) {
    fault.notes = Describe("{}", {source}).notes;
  }
  return fault;
}

}  // namespace

absl::StatusOr<Shape> InferShape(const Operation& operation) {
  if (operation.opcode == Opcode::kConstant && !operation.shape && operation.literal != nullptr) {
    return operation.literal->shape();
  }
  Inference op(operation);
  ShapeOr shape = ApplyRule(op);
  if (shape.ok()) return shape;
  return Error(operation.opcode, ' ', MessageOf(shape.status()));
}

std::optional<Diagnostic> FindShapeFault(const Instruction& instruction) {
  Operation operation = instruction.operation();
  // What an unknown attribute calls is no concern of the opcode's rule.
  if (const Interned<UnknownSyntax> unknown = instruction.annotations().unknown) {
    operation.callees.remove_suffix(unknown->callee_count);
  }
  Inference op(operation);
  const ShapeOr inferred = ApplyRule(op);
  if (!inferred.ok()) {
    return About(instruction,
                 {.message = std::string(MessageOf(inferred.status())), .notes = op.TakeNotes()});
  }
  const ResultMatch match = RuleFor(instruction.opcode()).result;
  if (ResultMatches(match, instruction.shape(), *inferred)) return std::nullopt;
  return About(instruction, DescribeMismatch(instruction, *inferred, match));
}

}  // namespace hlo
