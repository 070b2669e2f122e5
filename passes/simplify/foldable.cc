#include "passes/simplify/foldable.h"

#include <algorithm>

#include "passes/simplify/plain.h"
#include "passes/simplify/portable.h"

namespace hlo {
namespace {

// Bounds the recursion. What nests deeper is left alone.
constexpr int kMaxFoldedCallDepth = 16;

// A fusion is left out because folding it would undo it, and rng-bit-generator because back ends
// arrange its bits differently.
bool OnlyComputes(Opcode opcode) {
  using enum Opcode;
  switch (opcode) {
    case kBitcast:
    case kBitcastConvert:
    case kBroadcast:
    case kCall:
    case kConcatenate:
    case kConditional:
    case kConvolution:
    case kDot:
    case kDynamicSlice:
    case kDynamicUpdateSlice:
    case kGather:
    case kGetTupleElement:
    case kIota:
    case kMap:
    case kPad:
    case kParameter:
    case kReduce:
    case kReduceWindow:
    case kReshape:
    case kReverse:
    case kScatter:
    case kSelectAndScatter:
    case kSlice:
    case kSort:
    case kTopK:
    case kTranspose:
    case kTuple:
    case kWhile:
      return true;
    default:
      return IsElementwise(opcode);
  }
}

}  // namespace

bool Foldable::Has(const Instruction& x) {
  return HasWithoutCallees(x) && std::ranges::all_of(x.callees(), [&](const Computation* callee) {
           return Has(*callee, kMaxFoldedCallDepth);
         });
}

bool Foldable::HasWithoutCallees(const Instruction& x) {
  if (!IsPlain(x)) return false;
  switch (x.opcode()) {
    case Opcode::kConstant:
      return x.literal().is_known();
    case Opcode::kCopy:  // A backend's copies keep buffers apart.
      return !editor_.after_backend();
    case Opcode::kGetDimensionSize:
      return !editor_.HasRunTimeSize(x);
    case Opcode::kCall:  // Its attributes ask for it to be kept, or to be run elsewhere.
      return !x.annotations().frontend_attributes && x.backend_config().empty();
    default:
      return OnlyComputes(x.opcode()) && HasPortableValue(x);
  }
}

bool Foldable::Has(const Computation& computation, int depth) {
  if (answers_.empty()) answers_.resize(editor_.module().id_bound());
  Answer& answer = answers_[computation.id()];
  if (answer != Answer::kUnknown) return answer == Answer::kYes;
  if (depth == 0) return false;
  answer = Answer::kNo;
  for (const Instruction* x : computation.instructions()) {
    if (!HasWithoutCallees(*x)) return false;
    for (const Computation* callee : x->callees()) {
      if (!Has(*callee, depth - 1)) return false;
    }
  }
  answer = Answer::kYes;
  return true;
}

}  // namespace hlo
