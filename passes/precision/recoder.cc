#include "passes/precision/recoder.h"

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/build/build.h"
#include "lib/ir/walk.h"
#include "lib/rewrite/clone.h"

namespace hlo {
namespace {

class Recoder {
 public:
  Recoder(Editor& editor, const Coding& coding) : editor_(editor), coding_(coding) {}

  // Callers come first, since they decide the form of a signature.
  void Run() {
    std::vector<Computation*> pending = CalleesFirstOrder(editor_.module());
    while (!pending.empty() && editor_.ok()) {
      Computation& computation = *pending.back();
      pending.pop_back();
      const bool carries = std::ranges::any_of(computation.call_sites(), [this](CallSite site) {
        return coding_.carries(*site.instruction);
      });
      if (carries) {
        if (Computation* copy = SplitOffOtherCallers(computation)) pending.push_back(copy);
      }
      RecodeBody(computation, carries);
    }
  }

 private:
  Shape Coded(const Shape& shape) {
    if (!shape.is_tuple()) return shape.is_array() ? coding_.shape_of(shape) : shape;
    const auto [entry, is_new] = tuples_.try_emplace(shape);
    if (is_new) entry->second = shape.MapArrays(coding_.shape_of);
    return entry->second;
  }

  // Callers that do not carry the new form get a copy, which is returned. Null if there are none.
  Computation* SplitOffOtherCallers(const Computation& computation) {
    std::vector<CallSite> others(computation.call_sites().begin(), computation.call_sites().end());
    std::erase_if(others, [this](CallSite site) { return coding_.carries(*site.instruction); });
    const auto is_concerned = [this](const Instruction* i) {
      return Coded(i->shape()) != i->shape();
    };
    if (others.empty() || (!is_concerned(computation.root()) &&
                           std::ranges::none_of(computation.parameters(), is_concerned))) {
      return nullptr;
    }
    Computation* copy = CloneComputation(computation);
    for (const CallSite site : others) editor_.SetCallee(site, *copy);
    return copy;
  }

  void RecodeBody(Computation& computation, bool signature_carries) {
    old_shapes_.clear();
    other_forms_.clear();
    for (Instruction* instruction : PostOrder(computation)) {
      const bool carries =
          instruction->Is(Opcode::kParameter) ? signature_carries : coding_.carries(*instruction);
      for (int64_t i = 0; i < instruction->operand_count(); ++i) {
        Instruction* operand = InForm(*instruction->operand(i), carries);
        if (operand != instruction->operand(i)) instruction->SetOperand(i, operand);
      }
      if (carries) ChangeShape(*instruction);
    }
    computation.set_root(InForm(*computation.root(), signature_carries));
  }

  void ChangeShape(Instruction& instruction) {
    const Shape shape = instruction.shape();
    if (Coded(shape) == shape) return;
    old_shapes_[&instruction] = shape;
    instruction.set_shape(Coded(shape));
    if (instruction.is_annotated() && instruction.shape().node_count() != shape.node_count()) {
      instruction.mutable_annotations().sharding = {};
      instruction.mutable_annotations().origin = {};
    }
    editor_.NoteChange();
  }

  Instruction* InForm(Instruction& value, bool coded) {
    const auto old_shape = old_shapes_.find(&value);
    const bool is_coded = old_shape != old_shapes_.end();
    if (is_coded == coded || (coded && Coded(value.shape()) == value.shape())) return &value;
    Instruction*& other = other_forms_[&value];
    if (other == nullptr) {
      other = editor_.At(value).Build(coded ? Encoded(&value) : Decoded(&value, old_shape->second));
      editor_.NoteChange();
    }
    return other;
  }

  Value Encoded(const Value& value) {
    if (Coded(value.shape()) == value.shape()) return value;
    if (!value.shape().is_tuple()) return coding_.encode(value);
    return EachOf(value, [this](const Value& element) { return Encoded(element); });
  }

  Value Decoded(const Value& value, const Shape& shape) {
    if (Coded(shape) == shape) return value;
    if (!shape.is_tuple()) return coding_.decode(value, shape);
    Values elements;
    for (int64_t i = 0; i < shape.tuple_size(); ++i) {
      elements.push_back(Decoded(value[i], shape.element(i)));
    }
    return Tuple(elements);
  }

  Editor& editor_;
  const Coding& coding_;
  absl::flat_hash_map<Shape, Shape> tuples_;
  // Both are for one computation. The first has the instructions that are in the new form.
  absl::flat_hash_map<const Instruction*, Shape> old_shapes_;
  absl::flat_hash_map<const Instruction*, Instruction*> other_forms_;
};

}  // namespace

void Recode(Editor& editor, const Coding& coding) { Recoder(editor, coding).Run(); }

}  // namespace hlo
