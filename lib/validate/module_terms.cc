#include "lib/validate/module_terms.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "absl/hash/hash.h"
#include "lib/analysis/loop_counter.h"
#include "lib/ir/walk.h"
#include "lib/validate/collectives.h"
#include "lib/validate/stand_ins.h"
#include "lib/validate/unfolding.h"

namespace hlo::validate {
namespace {

template <typename... Steps>
uint64_t ExtendPath(uint64_t path, const Steps&... steps) {
  return absl::Hash<std::tuple<uint64_t, Steps...>>()({path, steps...});
}

// Every tuple-shaped value is a kTuple term, so that its elements can be taken without an
// operation.
class Unfolder {
 public:
  Unfolder(const LoopPlan& loops, TermGraph& graph) : loops_(loops), graph_(graph) {}

  absl::StatusOr<ModuleTerms> Run(const Computation& entry) {
    module_.result = OnInputs(entry);
    if (limit_.exceeded()) return Error(UnfoldingLimit::kExcuse);
    return std::move(module_);
  }

 private:
  enum class InputOf : uint8_t { kEntry, kCallee, kLoop, kAsyncContext };

  // The calls that lead to an instruction.
  struct Site {
    const Instruction& instruction;
    uint64_t callers;

    uint64_t path() const { return ExtendPath(callers, instruction.name()); }
  };

  TermId OnInputs(const Computation& computation) {
    const InputOf owner = computation.is_entry() ? InputOf::kEntry : InputOf::kCallee;
    TermList inputs;
    for (const Instruction* parameter : computation.parameters()) {
      inputs.push_back(Input(parameter->shape(), *parameter, ExtendPath(inputs.size(), owner)));
    }
    return Unfold(computation, inputs,
                  computation.is_entry() ? 0 : ExtendPath(0, computation.name()));
  }

  TermId Input(Shape shape, const Instruction& source, uint64_t key) {
    if (!shape.is_tuple()) return graph_.Intern({Term::Kind::kInput, shape, &source, {}, key});
    TermList elements;
    for (const Shape& element : shape.elements()) {
      elements.push_back(Input(element, source, ExtendPath(key, elements.size())));
    }
    return Tuple(shape, source, std::move(elements));
  }

  TermId Unfold(const Computation& computation, const TermList& arguments, uint64_t path) {
    const std::tuple key(&computation, arguments, open_loops_);
    if (const auto known = unfolded_.find(key); known != unfolded_.end()) return known->second;
    const UnfoldingLimit::Level level(limit_, computation);
    std::vector<TermId> terms(computation.id_bound());
    for (const Instruction* instruction : PostOrder(computation)) {
      if (limit_.exceeded()) return 0;
      TermList operands;
      for (const Instruction* operand : instruction->operands()) {
        operands.push_back(terms[operand->id()]);
      }
      terms[instruction->id()] = instruction->Is(Opcode::kParameter)
                                     ? arguments[instruction->parameter_number()]
                                     : Translate({*instruction, path}, std::move(operands));
    }
    return unfolded_[key] = terms[computation.root()->id()];
  }

  TermId Translate(Site site, TermList operands) {
    const Instruction& instruction = site.instruction;
    if (instruction.is_opaque()) return Operation(site, std::move(operands));
    if (PassesOperandOn(instruction) || instruction.Is(Opcode::kAddDependency)) return operands[0];
    if (IsPlainCall(instruction)) return Unfold(*instruction.callee(), operands, site.path());
    if (Exchange::CountIn(instruction) > 0) return Collective(site, operands);
    switch (instruction.opcode()) {
      case Opcode::kTuple:
        return Tuple(instruction.shape(), instruction, std::move(operands));
      case Opcode::kGetTupleElement:
        return graph_[operands[0]].operands[instruction.Get(attr::kIndex)];
      case Opcode::kWhile:
        return Loop(site, operands[0]);
      case Opcode::kConditional:
        for (size_t i = 1; i < operands.size(); ++i) {
          operands[i] =
              Unfold(*instruction.callee(i - 1), {operands[i]}, ExtendPath(site.path(), i));
        }
        return Choice(instruction, operands, site.path());
      default:
        const std::optional<TermId> term = Asynchronous(site, operands);
        return term ? *term : Operation(site, std::move(operands));
    }
  }

  // The start does the work, and the rest of the chain passes its result on.
  std::optional<TermId> Asynchronous(Site site, const TermList& operands) {
    const Instruction& instruction = site.instruction;
    const Opcode opcode = instruction.opcode();
    if (opcode == Opcode::kCopyStart) return Start(instruction, operands[0], 0);
    if (opcode == Opcode::kAsyncStart &&
        operands.size() == instruction.callee()->parameter_count()) {
      return Start(instruction, Unfold(*instruction.callee(), operands, site.path()), 1);
    }
    if (operands.size() != 1) return std::nullopt;
    TermId result = operands[0];
    if (opcode == Opcode::kAsyncDone || opcode == Opcode::kCopyDone ||
        (EndsCollective(opcode) && opcode != Opcode::kAllReduceDone)) {
      if (graph_[result].operands.size() < 2) return std::nullopt;
      result = graph_[result].operands[opcode == Opcode::kCopyDone ? 0 : 1];
    } else if (opcode != Opcode::kAsyncUpdate && opcode != Opcode::kAllReduceDone) {
      return std::nullopt;
    }
    if (!Compatible(graph_[result].shape, instruction.shape())) return std::nullopt;
    return result;
  }

  // Only the rest of the chain reads the tuple of a start.
  TermId Start(const Instruction& start, TermId result, size_t position) {
    TermList members;
    for (const Shape& member : start.shape().elements()) {
      const uint64_t key = ExtendPath(members.size(), InputOf::kAsyncContext);
      members.push_back(members.size() == position ? result : Input(member, start, key));
    }
    return Tuple(start.shape(), start, std::move(members));
  }

  TermId Collective(Site site, const TermList& operands) {
    const Instruction& collective = site.instruction;
    const Shape shape = SynchronousShape(collective);
    TermList parts;
    for (const TermId operand : operands) {
      Term part = {Term::Kind::kExchange,
                   shape.is_tuple() ? shape.element(parts.size()) : shape,
                   &collective,
                   {operand},
                   parts.size()};
      if (!collective.callees().empty()) part.operands.push_back(OnInputs(*collective.callee()));
      if (limit_.exceeded()) return 0;
      parts.push_back(Note(site, graph_.Intern(std::move(part)), parts.size()));
    }
    const TermId result = shape.is_tuple() ? Tuple(shape, collective, parts) : parts[0];
    return shape == collective.shape() ? result : Start(collective, result, 1);
  }

  TermId Operation(Site site, TermList operands) {
    const Instruction& instruction = site.instruction;
    for (const Computation* callee : instruction.callees()) operands.push_back(OnInputs(*callee));
    if (limit_.exceeded()) return 0;
    return Spread(Note(site, graph_.Intern({Term::Kind::kOperation, instruction.shape(),
                                            &instruction, std::move(operands)})));
  }

  TermId Note(Site site, TermId id, size_t part = 0) {
    if (IsEffect(site.instruction)) module_.effects.push_back(id);
    if (!matches_names_) return id;
    module_.by_name.emplace_back(ExtendPath(site.path(), part), id);
    module_.by_place.emplace_back(
        ExtendPath(site.callers, site.instruction.location().offset, graph_[id].shape.Plain()), id);
    return id;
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
    for (const Shape& element : shape.elements()) {
      elements.push_back(
          Spread(graph_.Intern({Term::Kind::kElement, element, &source, {id}, elements.size()})));
    }
    return Tuple(shape, source, std::move(elements));
  }

  TermId Loop(Site site, TermId initial) {
    const Instruction& loop = site.instruction;
    const LoopMode mode = loops_.TreatmentOf(loop).mode;
    if (mode == LoopMode::kAnyState) return LoopOnAnyState(site, initial);
    if (mode == LoopMode::kFirstRounds) return FirstRounds(site, initial);
    if (IsShortLoop(loop)) {
      return TripCount(loop) == 0 ? initial : Unfold(*loop.while_body(), {initial}, site.path());
    }
    // Its namesake in the other module may do something else in each round.
    const bool outer = std::exchange(matches_names_, false);
    const TermId result = Operation(site, {initial});
    matches_names_ = outer;
    return result;
  }

  TermId LoopOnAnyState(Site site, TermId initial) {
    const Instruction& loop = site.instruction;
    const size_t effects = module_.effects.size();
    const uint64_t key = ExtendPath(open_loops_++, InputOf::kLoop);
    const TermId state = WithInvariants(loop, Input(loop.shape(), loop, key), initial);
    // The condition also sees the count that ends the loop.
    const TermId goes_on =
        Unfold(*loop.while_condition(), {WithCounter(loop, state, 1)}, ExtendPath(site.path(), 1));
    const TermId next = Unfold(*loop.while_body(), {WithCounter(loop, state, 0)}, site.path());
    --open_loops_;
    if (limit_.exceeded()) return 0;
    const TermId id = Note(
        site, graph_.Intern({Term::Kind::kLoop, loop.shape(), &loop, {initial, goes_on, next}}));
    if (module_.effects.size() > effects) module_.effects.push_back(id);
    return WithInvariants(loop, Spread(id), initial);
  }

  TermId WithInvariants(const Instruction& loop, TermId state, TermId initial) {
    if (!loop.shape().is_tuple()) return state;
    TermList elements = graph_[state].operands;
    for (size_t i = 0; i < elements.size(); ++i) {
      if (loops_.TreatmentOf(loop).is_invariant[i]) elements[i] = graph_[initial].operands[i];
    }
    return Tuple(loop.shape(), loop, std::move(elements));
  }

  // Passes may rely on the range of a counter.
  TermId WithCounter(const Instruction& loop, TermId state, int extra_rounds) {
    const std::optional<LoopCounter>& counter = loops_.TreatmentOf(loop).counter;
    if (!counter) return state;
    TermList elements = graph_[state].operands;
    const bool is_whole = counter->index == LoopCounter::kWholeState;
    Term input = graph_[is_whole ? state : elements[counter->index]];
    input.counter = {counter->start, counter->step,
                     static_cast<uint64_t>(*counter->trip_count) + extra_rounds};
    input.index = ExtendPath(input.index, counter->start, counter->step, input.counter.count);
    input.label = 0;
    if (is_whole) return graph_.Intern(std::move(input));
    elements[counter->index] = graph_.Intern(std::move(input));
    return Tuple(loop.shape(), loop, std::move(elements));
  }

  // Two of them, which shows what one round leaves for the next. Deep in a nest, where that would
  // double the work again and again, one.
  TermId FirstRounds(Site site, TermId initial) {
    const Instruction& loop = site.instruction;
    const uint64_t path = site.path();
    const bool takes_two = cut_loops_++ < 2;
    const TermId enters = Unfold(*loop.while_condition(), {initial}, ExtendPath(path, 1));
    TermId state = Unfold(*loop.while_body(), {initial}, path);
    if (takes_two && !limit_.exceeded()) {
      const TermId goes_on = Unfold(*loop.while_condition(), {state}, ExtendPath(path, 2));
      const TermId next = Unfold(*loop.while_body(), {state}, ExtendPath(path, 3));
      state = Choice(*loop.while_body()->root(), {goes_on, next, state}, ExtendPath(path, 4));
    }
    --cut_loops_;
    return Choice(loop, {enters, state, initial}, path);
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
      if (matches_names_) module_.by_name.emplace_back(path, id);
      return Spread(id);
    }
    TermList elements;
    for (int64_t i = 0; i < shape.tuple_size(); ++i) {
      TermList parts = operands;
      for (size_t k = 1; k < parts.size(); ++k) parts[k] = graph_[parts[k]].operands[i];
      // A position means something else once the tuple has another shape.
      elements.push_back(Choice(source, parts, ExtendPath(path, shape, i)));
    }
    return Tuple(shape, source, std::move(elements));
  }

  const LoopPlan& loops_;
  TermGraph& graph_;
  ModuleTerms module_;
  UnfoldingLimit limit_;
  int open_loops_ = 0;  // Around the walk, on any state.
  int cut_loops_ = 0;
  bool matches_names_ = true;
  absl::flat_hash_map<std::tuple<const Computation*, TermList, int>, TermId> unfolded_;
};

}  // namespace

absl::StatusOr<ModuleTerms> AddTerms(const Module& module, const LoopPlan& loops,
                                     TermGraph& graph) {
  return Unfolder(loops, graph).Run(*module.entry());
}

}  // namespace hlo::validate
