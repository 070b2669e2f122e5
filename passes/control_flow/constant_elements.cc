// Recognises constant tuple elements, and copies them into a callee.

#include "passes/control_flow/constant_elements.h"

#include <algorithm>

#include "lib/analysis/substitution.h"
#include "lib/rewrite/growth.h"
#include "passes/control_flow/tuple_edits.h"

namespace hlo {
namespace {

bool IsSameSource(const Instruction& a, const Instruction& b) {
  return a.opcode() == b.opcode() && a.shape() == b.shape() && a.attributes() == b.attributes() &&
         !a.is_opaque() && !b.is_opaque();
}

bool IsSameLiteral(const Instruction& a, const Instruction& b) {
  return a.Is(Opcode::kConstant) && IsSameSource(a, b) && a.literal().is_known() &&
         (&a.literal() == &b.literal() || a.literal().IsIdentical(b.literal()));
}

}  // namespace

bool IsSameConstantValue(const Instruction& a, const Instruction& b) {
  if (a.Is(Opcode::kIota)) return IsSameSource(a, b);
  if (!a.Is(Opcode::kBroadcast)) return IsSameLiteral(a, b);
  return IsSameSource(a, b) && IsSameLiteral(*a.operand(0), *b.operand(0));
}

const Instruction* FindCommonConstant(const CallGroup& group, int64_t operand, int64_t index) {
  const Instruction* common = nullptr;
  for (const Instruction* member : group.members()) {
    const Instruction* tuple = member->operand(operand);
    if (!IsPlainTuple(tuple)) return nullptr;
    if (common == nullptr) common = tuple->operand(index);
    if (!IsSameConstantValue(*common, *tuple->operand(index))) return nullptr;
  }
  return common;
}

bool MayCopyForEachUser(const Instruction& constant) {
  const bool is_broadcast = constant.Is(Opcode::kBroadcast);
  const Instruction& data = is_broadcast ? *constant.operand(0) : constant;
  const int64_t callers = std::max<int64_t>(1, std::ssize(data.parent()->call_sites()));
  return MayRepeatData(DataBytes(data),
                       callers * std::max(constant.user_count(), data.user_count()));
}

bool MayRedirectToConstant(const Instruction& read, const Instruction& constant) {
  return !read.has_control_edges() && AcceptsShape(read, constant.shape());
}

void RedirectToConstant(Instruction& read, const Instruction& constant, CallGroup& group) {
  Rewriter& b = group.editor().At(read);
  Instruction* copy = constant.Is(Opcode::kBroadcast)
                          ? b.Clone(constant, {b.Clone(*constant.operand(0), {})})
                          : b.Clone(constant, {});
  if (read.sharding() || read.is_root()) copy->set_sharding(read.sharding());
  b.Redirect(&read, copy);
}

}  // namespace hlo
