#include "lib/validate/terms.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/hash/hash.h"
#include "lib/ir/walk.h"
#include "lib/validate/stand_ins.h"
#include "lib/validate/unfolding.h"

namespace hlo::validate {
namespace {

template <typename Step>
uint64_t ExtendPath(uint64_t path, const Step& step) {
  return absl::Hash<std::pair<uint64_t, Step>>()({path, step});
}

bool IsCommutativeTerm(const Term& term) {
  return term.kind == Term::Kind::kOperation && IsCommutative(term.instruction->opcode());
}

}  // namespace

// Every tuple-shaped value is a kTuple term, so that its elements can be taken without an
// operation.
class TermGraph::Unfolder {
 public:
  explicit Unfolder(TermGraph& graph) : graph_(graph) {}

  absl::StatusOr<ModuleTerms> Run(const Computation& entry) {
    module_.result = OnInputs(entry);
    if (limit_.exceeded()) return Error(UnfoldingLimit::kExcuse);
    return std::move(module_);
  }

 private:
  TermId OnInputs(const Computation& computation) {
    TermList inputs;
    for (const Instruction* parameter : computation.parameters()) {
      // The parameters of the entry and those of a reducer are different things.
      const int64_t number = parameter->parameter_number();
      const int64_t index = computation.is_entry() ? number : -1 - number;
      inputs.push_back(
          Spread(graph_.Intern({Term::Kind::kInput, parameter->shape(), parameter, {}, index})));
    }
    return Unfold(computation, inputs, ExtendPath(0, computation.name()));
  }

  TermId Unfold(const Computation& computation, const TermList& arguments, uint64_t path) {
    if (const auto known = unfolded_.find(std::pair(&computation, arguments));
        known != unfolded_.end()) {
      return known->second;
    }
    const UnfoldingLimit::Level level(limit_, computation);
    std::vector<TermId> terms(computation.id_bound());
    for (const Instruction* instruction : PostOrder(computation)) {
      if (limit_.exceeded()) return 0;
      TermList operands;
      for (const Instruction* operand : instruction->operands()) {
        operands.push_back(terms[operand->id()]);
      }
      terms[instruction->id()] =
          instruction->Is(Opcode::kParameter)
              ? arguments[instruction->parameter_number()]
              : Translate(*instruction, std::move(operands), ExtendPath(path, instruction->name()));
    }
    return unfolded_[{&computation, arguments}] = terms[computation.root()->id()];
  }

  TermId Translate(const Instruction& instruction, TermList operands, uint64_t path) {
    if (instruction.is_opaque()) return Operation(instruction, std::move(operands), path);
    if (PassesOperandOn(instruction) || instruction.Is(Opcode::kAddDependency)) return operands[0];
    if (IsPlainCall(instruction)) return Unfold(*instruction.callee(), operands, path);
    switch (instruction.opcode()) {
      case Opcode::kTuple:
        return Tuple(instruction.shape(), instruction, std::move(operands));
      case Opcode::kGetTupleElement:
        return graph_[operands[0]].operands[instruction.Get(attr::kIndex)];
      case Opcode::kWhile:
        return Loop(instruction, operands[0], path);
      case Opcode::kConditional:
        return Conditional(instruction, operands, path);
      default:
        return Operation(instruction, std::move(operands), path);
    }
  }

  TermId Operation(const Instruction& instruction, TermList operands, uint64_t path) {
    for (const Computation* callee : instruction.callees()) operands.push_back(OnInputs(*callee));
    if (limit_.exceeded()) return 0;
    const TermId id = graph_.Intern(
        {Term::Kind::kOperation, instruction.shape(), &instruction, std::move(operands)});
    module_.by_path.emplace_back(path, id);
    if (IsEffect(instruction)) module_.effects.push_back(id);
    return Spread(id);
  }

  TermId Tuple(Shape shape, const Instruction& source, TermList elements) {
    limit_.Spend(elements.size() / 4);
    return graph_.Intern({Term::Kind::kTuple, shape, &source, std::move(elements)});
  }

  TermId Spread(TermId id) {
    const Shape shape = graph_[id].shape;
    const Instruction& source = *graph_[id].instruction;
    if (!shape.is_tuple()) return id;
    TermList elements;
    for (int64_t i = 0; i < shape.tuple_size(); ++i) {
      elements.push_back(
          Spread(graph_.Intern({Term::Kind::kElement, shape.element(i), &source, {id}, i})));
    }
    return Tuple(shape, source, std::move(elements));
  }

  TermId Loop(const Instruction& loop, TermId initial, uint64_t path) {
    ++module_.loops;
    const TermId enters = Unfold(*loop.while_condition(), {initial}, ExtendPath(path, 1));
    const TermId next = Unfold(*loop.while_body(), {initial}, path);
    return Choice(loop, {enters, next, initial}, path);
  }

  TermId Conditional(const Instruction& conditional, TermList operands, uint64_t path) {
    for (size_t i = 1; i < operands.size(); ++i) {
      operands[i] = Unfold(*conditional.callee(i - 1), {operands[i]}, ExtendPath(path, i));
    }
    return Choice(conditional, operands, path);
  }

  // A selector that is constant is not acted on, so that the other branches are checked too.
  TermId Choice(const Instruction& source, const TermList& operands, uint64_t path) {
    if (limit_.exceeded()) return 0;
    const auto is_first = [&](TermId id) { return id == operands[1]; };
    const Shape shape = graph_[operands[1]].shape;
    if (std::all_of(operands.begin() + 1, operands.end(), is_first)) return operands[1];
    const auto fits = [&](TermId id) {
      return graph_[id].shape.tuple_size() == shape.tuple_size();
    };
    if (!shape.is_tuple() || !std::all_of(operands.begin() + 1, operands.end(), fits)) {
      const TermId id = graph_.Intern({Term::Kind::kChoice, shape, &source, operands});
      module_.by_path.emplace_back(path, id);
      return Spread(id);
    }
    TermList elements;
    for (int64_t i = 0; i < shape.tuple_size(); ++i) {
      TermList parts = operands;
      for (size_t k = 1; k < parts.size(); ++k) parts[k] = graph_[parts[k]].operands[i];
      // A position means something else once the tuple has another shape.
      elements.push_back(Choice(source, parts, ExtendPath(path, std::pair(shape, i))));
    }
    return Tuple(shape, source, std::move(elements));
  }

  TermGraph& graph_;
  ModuleTerms module_;
  UnfoldingLimit limit_;
  absl::flat_hash_map<std::pair<const Computation*, TermList>, TermId> unfolded_;
};

absl::StatusOr<ModuleTerms> TermGraph::Add(const Module& module) {
  return Unfolder(*this).Run(*module.entry());
}

TermId TermGraph::WithOperands(TermId id, TermList operands) {
  if (operands == terms_[id].operands) return id;
  Term term = terms_[id];
  term.operands = std::move(operands);
  return Intern(std::move(term));
}

TermId TermGraph::Intern(Term term) {
  if (term.label == 0) term.label = LabelOf(term);
  TermList key = term.operands;
  if (IsCommutativeTerm(term)) absl::c_sort(key);
  const auto [it, is_new] = ids_.try_emplace({term.label, std::move(key)}, size());
  if (is_new) terms_.push_back(std::move(term));
  return it->second;
}

uint32_t TermGraph::LabelOf(const Term& term) {
  Words words;
  words.Add(static_cast<uint64_t>(term.kind));
  words.Add(term.index);
  words.AddHandle(term.shape.Plain());
  if (term.kind != Term::Kind::kOperation) return numbering_.Of(words);
  const Instruction& instruction = *term.instruction;
  words.Add(static_cast<uint64_t>(instruction.opcode()));
  if (NeedsStandIn(instruction)) {
    words.Add(Signature(instruction));
  } else if (instruction.Is(Opcode::kConstant)) {
    words.Add(numbering_.Of(instruction.literal()));
  } else {
    words.AddHandle(instruction.attributes());
  }
  if (instruction.Is(Opcode::kBitcast)) {
    words.AddHandle(instruction.shape());
    words.AddHandle(instruction.operand(0)->shape());
  }
  return numbering_.Of(words);
}

}  // namespace hlo::validate
