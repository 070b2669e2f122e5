#include <algorithm>
#include <cmath>

#include "lib/build/build.h"
#include "lib/infer/layouts.h"
#include "lib/types/float_format.h"
#include "lib/types/integer_range.h"
#include "passes/cleanup/dce.h"
#include "passes/precision/complex_expander.h"
#include "passes/precision/recoder.h"
#include "passes/target/types.h"

namespace hlo {
namespace {

// As `convert`, but the ends of a type's range stay the ends: they stand for "no limit".
Literal NarrowedLiteral(const Literal& wide, const Shape& shape) {
  const ElementType from = wide.shape().element_type();
  const ElementType to = shape.element_type();
  Literal narrow = Literal::Zeros(shape);
  for (int64_t i = 0; i < shape.element_count(); ++i) {
    if (IsComplex(to)) {
      narrow.SetComplex(i, wide.GetComplex(i));
    } else if (IsFloat(to)) {
      const double x = wide.GetDouble(i);
      narrow.SetDouble(i, std::isinf(x) ? x : std::clamp(x, -LargestFinite(to), LargestFinite(to)));
    } else if (static_cast<uint64_t>(wide.GetInt(i)) == IntegerRange(from).max()) {
      narrow.SetInt(i, static_cast<int64_t>(IntegerRange(to).max()));
    } else {
      const int64_t x = wide.GetInt(i);
      narrow.SetInt(i, x == IntegerRange(from).min() ? IntegerRange(to).min() : x);
    }
  }
  return narrow;
}

// Whether something outside the module knows the types of `instruction`, or its data has them.
bool HasFixedTypes(const Instruction& instruction, bool parts_follow) {
  switch (instruction.opcode()) {
    case Opcode::kConstant:
    case Opcode::kCustomCall:
    case Opcode::kInfeed:
    case Opcode::kOutfeed:
    case Opcode::kRecv:
    case Opcode::kRecvDone:
    case Opcode::kRngGetAndUpdateState:
    case Opcode::kSend:
    case Opcode::kSendDone:
      return true;
    case Opcode::kAbs:
    case Opcode::kComplex:
    case Opcode::kFft:
    case Opcode::kImag:
    case Opcode::kReal:  // A complex type and that of its parts can only change together.
      return !parts_follow && HandlesComplexNumbers(instruction);
    case Opcode::kTuple:
      return instruction.is_root() && instruction.parent()->is_entry();
    default:
      return instruction.is_opaque();
  }
}

absl::Status CheckNoBitsAreRead(const Instruction& instruction, const Target& target) {
  if (instruction.Is(Opcode::kBitcast) &&
      instruction.element_type() == instruction.operand(0)->element_type()) {
    return absl::OkStatus();
  }
  absl::Status status;
  const auto check = [&](const Shape& leaf, const ShapeIndex& /*index*/) {
    if (!target.narrow.contains(leaf.element_type())) return;
    status = ErrorAt(instruction, leaf.element_type(), " cannot be narrowed, because '",
                     instruction.name(), "' works on its bits");
  };
  instruction.shape().ForEachLeaf(check);
  instruction.operand(0)->shape().ForEachLeaf(check);
  return status;
}

}  // namespace

PassResult NarrowTypes(Module& module, const PassContext& context, const Target& target) {
  const auto narrowed_type = [&](ElementType type) {
    const auto found = target.narrow.find(type);
    return found != target.narrow.end() ? found->second : type;
  };
  const auto narrowed = [&](const Shape& array) {
    const ElementType type = narrowed_type(array.element_type());
    return type != array.element_type() ? Retyped(array, type) : array;
  };
  const auto follows = [&](ElementType complex) {
    return ComponentType(narrowed_type(complex)) == narrowed_type(ComponentType(complex));
  };
  const bool parts_follow = follows(ElementType::kC64) && follows(ElementType::kC128);
  const auto carries = [&](const Instruction& i) { return !HasFixedTypes(i, parts_follow); };
  const auto encode = [&](const Value& x) {
    const Instruction* made = x.instruction();
    if (made != nullptr && made->Is(Opcode::kConstant) && made->literal().is_known()) {
      return Constant(NarrowedLiteral(made->literal(), narrowed(x.shape())));
    }
    return Apply(Opcode::kConvert, {x}, {}, narrowed(x.shape()));
  };
  const auto decode = [](const Value& x, const Shape& shape) {
    return Apply(Opcode::kConvert, {x}, {}, shape);
  };

  Editor editor(module, context);
  editor.ForEach(
      Walk::Everywhere({Opcode::kBitcast, Opcode::kBitcastConvert, Opcode::kRngBitGenerator}),
      [&](Instruction& i) { editor.Check(CheckNoBitsAreRead(i, target)); });
  Recode(editor, {narrowed, encode, decode, carries});
  if (!editor.changed()) return editor.Finish();
  editor.ReplaceEach({.opcodes = {Opcode::kConvert}}, [](Instruction& convert) {
    const bool is_idle = convert.shape() == convert.operand(0)->shape() && !convert.is_annotated();
    return is_idle ? convert.operand(0) : Value();
  });
  EliminateDeadCode(editor);
  return editor.Finish();
}

}  // namespace hlo
