#include "lib/patterns/replace.h"

#include <vector>

#include "lib/ir/walk.h"

namespace hlo::patterns {
namespace {

// Copies from a module of the pattern's, of whose names, places and metadata nothing may be kept.
class Transplanter {
 public:
  Transplanter(const Instruction& old_root, Editor& editor)
      : old_root_(old_root), module_(editor.module()), rewriter_(editor.At(old_root)) {}

  Instruction* Build(const Computation& side, InstructionSpan arguments) {
    std::vector<Instruction*> copies(side.id_bound());
    for (const Instruction* written : PostOrder(side)) {
      if (written->Is(Opcode::kParameter)) {
        copies[written->id()] = arguments[written->parameter_number()];
        continue;
      }
      absl::InlinedVector<Computation*, 2> callees;
      for (const Computation* callee : written->callees()) callees.push_back(CopyCallee(*callee));
      Operation operation = OperationOn(*written, copies);
      operation.callees = callees;
      if (written->is_root() && HasFreeLayout(*written)) operation.shape = old_root_.shape();
      copies[written->id()] = Annotate(rewriter_.Add(operation), *written);
    }
    return copies[side.root()->id()];
  }

  void RemoveCallees() {
    for (Computation* callee : callees_) module_.RemoveComputation(callee);
  }

 private:
  static bool HasFreeLayout(const Instruction& i) {
    return i.shape().is_array() && !i.Has(attr::kOperandLayoutConstraints) &&
           (IsElementwise(i.opcode()) || i.Is(Opcode::kCustomCall) || i.Is(Opcode::kDot));
  }

  static Operation OperationOn(const Instruction& written, InstructionSpan copies) {
    absl::InlinedVector<Instruction*, 4> operands;
    for (const Instruction* operand : written.operands()) operands.push_back(copies[operand->id()]);
    Operation operation = written.operation();
    operation.operands = operands;
    return operation;
  }

  Instruction* Annotate(Instruction* copy, const Instruction& written) const {
    copy->set_location(old_root_.location());
    copy->set_metadata(old_root_.metadata());
    if (written.is_annotated()) copy->set_annotations(written.annotations());
    return copy;
  }

  Computation* CopyCallee(const Computation& written) {
    Computation* callee = module_.NewComputation(module_.Save(written.name()));
    callee->set_execution_thread(old_root_.parent()->execution_thread());
    callee->set_location(old_root_.location());
    std::vector<Instruction*> copies(written.id_bound());
    for (const Instruction* i : written.instructions()) {
      copies[i->id()] = Annotate(callee->Add(OperationOn(*i, copies)), *i);
    }
    callee->set_root(copies[written.root()->id()]);
    if (callee->is_scheduled()) callee->set_schedule(copies);
    return callees_.emplace_back(module_.AddComputation(callee));
  }

  const Instruction& old_root_;
  Module& module_;
  Rewriter& rewriter_;
  std::vector<Computation*> callees_;
};

}  // namespace

bool ReplaceMatch(const Match& match, Side side, Editor& editor) {
  Instruction& root = *match.steps[0].found;
  Transplanter transplanter(root, editor);
  Instruction* replacement = transplanter.Build(*(*match.instance)[side]->entry(), match.arguments);
  if (editor.ReplaceAsIs(root, replacement)) return true;
  transplanter.RemoveCallees();
  return false;
}

}  // namespace hlo::patterns
