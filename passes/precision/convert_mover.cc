// Moves converts across operations that only move data, so that those work on the narrower type.

#include <algorithm>
#include <vector>

#include "lib/analysis/conventions.h"
#include "lib/eval/convert.h"
#include "lib/infer/layouts.h"
#include "lib/rewrite/editor.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

constexpr Opcode kMovers[] = {Opcode::kConcatenate, Opcode::kPad, Opcode::kReshape, Opcode::kSlice,
                              Opcode::kTranspose};

bool IsFreeToMove(const Instruction& x) {
  return !x.is_opaque() && !x.has_control_edges() && !IsPinned(x);
}

bool IsWorthMovingIn(ElementType narrow, ElementType wide) {
  return BitWidth(narrow) < BitWidth(wide) && StoredBits(narrow) >= 8;
}

// `mover` on operands of `type`.
Instruction* MoveIn(ElementType type, Instruction& mover, InstructionSpan operands, Rewriter& b) {
  std::vector<Instruction*> narrow;
  for (Instruction* operand : operands) narrow.push_back(b.Convert(operand, type));
  Instruction* moved = b.Clone(mover, narrow);
  moved->set_shape(Retyped(mover.shape(), type));
  return moved;
}

bool SurvivesTripTo(ElementType type, const Instruction& x) {
  if (!x.Is(Opcode::kConstant) || !x.literal().is_known() ||
      IsComplex(x.element_type()) != IsComplex(type))
    return false;
  return eval::ConvertTo(eval::ConvertTo(x.literal(), type), x.element_type())
      .IsIdentical(x.literal());
}

// mover(convert(x)) -> convert(mover(x)).
void WidenLater(Instruction& mover, Editor& editor) {
  const auto is_convert = [](const Instruction* x) { return x->Is(Opcode::kConvert); };
  const auto* first =
      std::ranges::find_if(mover.operands().begin(), mover.operands().end(), is_convert);
  if (first == mover.operands().end() || !IsFreeToMove(mover)) return;
  const ElementType type = (*first)->operand(0)->element_type();
  if (!IsWorthMovingIn(type, mover.element_type())) return;
  std::vector<Instruction*> sources;
  for (Instruction* x : mover.operands()) {
    if (x->element_type() != mover.element_type()) return;
    if (is_convert(x) && x->user_count() == 1 && IsFreeToMove(*x) &&
        x->operand(0)->element_type() == type) {
      sources.push_back(x->operand(0));
    } else if (SurvivesTripTo(type, *x)) {
      sources.push_back(x);
    } else {
      return;
    }
    if (editor.after_backend() && MayBeOverwritten(*sources.back())) return;
  }
  Rewriter& b = editor.At(mover);
  editor.ReplaceAsIs(mover,
                     b.Add({Opcode::kConvert, mover.shape(), {MoveIn(type, mover, sources, b)}}));
}

// convert(mover(x)) -> mover(convert(x)), and so on with the new converts.
void NarrowSooner(Instruction& last, Editor& editor) {
  std::vector<Instruction*> pending = {&last};
  while (!pending.empty()) {
    Instruction& convert = *pending.back();
    pending.pop_back();
    if (convert.is_removed() || !convert.Is(Opcode::kConvert) || !IsFreeToMove(convert)) continue;
    Instruction& mover = *convert.operand(0);
    const auto fits = [&](const Instruction* x) {
      return x->element_type() == mover.element_type() &&
             !(editor.after_backend() && MayBeOverwritten(*x));
    };
    if (std::ranges::count(kMovers, mover.opcode()) == 0 || mover.user_count() != 1 ||
        mover.is_root() || !IsFreeToMove(mover) ||
        !IsWorthMovingIn(convert.element_type(), mover.element_type()) ||
        !std::ranges::all_of(mover.operands(), fits)) {
      continue;
    }
    Instruction* moved =
        MoveIn(convert.element_type(), mover, mover.operands(), editor.At(convert));
    moved->set_shape(convert.shape());
    if (editor.ReplaceAsIs(convert, moved)) {
      pending.insert(pending.end(), moved->operands().begin(), moved->operands().end());
    }
  }
}

PassResult RunConvertMover(Module& module, const PassContext& context) {
  Editor editor(module, context);
  editor.ForEach({{std::begin(kMovers), std::end(kMovers)}},
                 [&](Instruction& mover) { WidenLater(mover, editor); });
  std::vector<Instruction*> converts;
  editor.ForEach({{Opcode::kConvert}}, [&](Instruction& convert) { converts.push_back(&convert); });
  for (auto it = converts.rbegin(); it != converts.rend(); ++it) NarrowSooner(**it, editor);
  return editor.Finish();
}

}  // namespace

PassInfo DescribeConvertMover() {
  return DescribePass("convert-mover", "Makes data move in the narrower type of a convert.",
                      RunConvertMover)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
