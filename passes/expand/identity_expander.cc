// Removes `domain` and `add-dependency`, whose value is that of their first operand.

#include <algorithm>
#include <vector>

#include "lib/analysis/target.h"
#include "lib/rewrite/editor.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// Makes what waits for `identity` wait for all that that waits for.
void BypassInOrder(Instruction& identity) {
  const auto order_before = [&](Instruction* later) {
    for (Instruction* earlier : identity.control_predecessors())
      later->AddControlPredecessor(earlier);
    if (identity.Is(Opcode::kAddDependency)) later->AddControlPredecessor(identity.operand(1));
  };
  for (Instruction* user : identity.users()) order_before(user);
  for (Instruction* later : identity.control_successors()) {
    order_before(later);
    later->AddControlPredecessor(identity.operand(0));
  }
  identity.DropControlEdges();
}

PassResult RunIdentityExpander(Module& module, const PassContext& context) {
  Editor editor(module, context);
  std::vector<Instruction*> identities;
  editor.ForEach({.opcodes = {Opcode::kAddDependency, Opcode::kDomain}}, [&](Instruction& i) {
    if (context.target == nullptr || !context.target->HasOperation(i)) identities.push_back(&i);
  });
  // Users first, so that a chain does not hand its edges on again at each link.
  std::ranges::reverse(identities);
  for (Instruction* identity : identities) {
    Rewriter& rewriter = editor.In(*identity->parent());
    if (identity->is_removed() || !rewriter.CanReplace(*identity, *identity->operand(0))) continue;
    BypassInOrder(*identity);
    rewriter.Substitute(identity, identity->operand(0));
    editor.NoteChange();
  }
  return editor.Finish();
}

}  // namespace

PassInfo DescribeIdentityExpander() {
  return DescribePass("identity-expander",
                      "Removes domain, and lowers add-dependency to control edges.",
                      RunIdentityExpander)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
