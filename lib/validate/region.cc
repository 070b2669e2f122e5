#include "lib/validate/region.h"

#include <algorithm>
#include <deque>
#include <limits>
#include <map>
#include <utility>

#include "absl/algorithm/container.h"
#include "lib/eval/budget.h"
#include "lib/infer/infer.h"
#include "lib/ir/walk.h"
#include "lib/validate/size_map.h"
#include "lib/validate/stand_ins.h"
#include "lib/validate/values.h"

namespace hlo::validate {
namespace {

constexpr size_t kMostRegionSteps = 512;

bool IsOperation(const Term& term, std::initializer_list<Opcode> opcodes) {
  return term.kind == Term::Kind::kOperation &&
         absl::c_linear_search(opcodes, term.instruction->opcode());
}

// No rewrite can know anything about the value of a stand-in, and none does about a product's.
bool MayBeContext(const Term& term) {
  if (term.kind != Term::Kind::kOperation) return term.kind != Term::Kind::kInput;
  return !NeedsStandIn(*term.instruction) &&
         !IsOperation(term, {Opcode::kDot, Opcode::kConvolution});
}

// These cost no more than an input in their place.
bool IsFreeContext(const Term& term) {
  return term.kind == Term::Kind::kTuple ||
         IsOperation(term, {Opcode::kConstant, Opcode::kIota, Opcode::kBroadcast});
}

bool IsSizeBlindTerm(const Term& term) {
  return term.kind != Term::Kind::kOperation || IsElementwise(term.instruction->opcode()) ||
         IsOperation(term,
                     {Opcode::kBroadcast, Opcode::kConstant, Opcode::kReverse, Opcode::kTranspose});
}

// Whether its attributes hold no sizes.
bool WorksAtAnySize(const Term& term) {
  if (NeedsStandIn(*term.instruction) || term.instruction->Is(Opcode::kConstant)) return false;
  return IsSizeBlindTerm(term) ||
         IsOperation(term, {Opcode::kBatchNormGrad, Opcode::kBatchNormInference,
                            Opcode::kBatchNormTraining, Opcode::kDot, Opcode::kGetDimensionSize,
                            Opcode::kIota, Opcode::kReduce, Opcode::kReshape});
}

// Null if it calls anything.
Computation* CopyReducer(const Computation& reducer, Module& module) {
  Computation* copy = module.NewComputation(reducer.name());
  std::vector<Instruction*> copies(reducer.id_bound());
  for (const Instruction* instruction : PostOrder(reducer)) {
    if (!instruction->callees().empty() || NeedsStandIn(*instruction)) return nullptr;
    std::vector<Instruction*> operands;
    for (const Instruction* x : instruction->operands()) operands.push_back(copies[x->id()]);
    Operation operation = instruction->operation();
    operation.operands = operands;
    copies[instruction->id()] = copy->Add(operation);
  }
  copy->set_root(copies[reducer.root()->id()]);
  return copy;
}

absl::StatusOr<Literal> EvaluateTerm(const Term& term, std::vector<Literal> operands,
                                     Evaluator& evaluator) {
  if (term.kind == Term::Kind::kOperation) return evaluator.Evaluate(*term.instruction, operands);
  if (term.kind == Term::Kind::kTuple) return Literal::Tuple(std::move(operands));
  if (term.kind == Term::Kind::kElement) return operands[0].elements()[term.index];
  const int64_t selector = operands[0].GetInt(0);
  const bool is_predicate = operands[0].shape().element_type() == ElementType::kPred;
  const uint64_t branch = is_predicate ? 1 - selector : selector;
  return operands[1 + std::min<uint64_t>(branch, operands.size() - 2)];
}

}  // namespace

Region::Region(const TermGraph& graph, TermId before, TermId after,
               const std::vector<bool>& is_shared, int context) {
  // Breadth first, with the terms that have used up the least context ahead of the others.
  std::map<TermId, bool> is_computed;
  std::deque<std::pair<TermId, int>> pending = {{before, 0}, {after, 0}};
  while (!pending.empty()) {
    const auto [id, depth] = pending.front();
    pending.pop_front();
    if (!is_computed.try_emplace(id, false).second) continue;
    const Term& term = graph[id];
    const bool shared = id < is_shared.size() && is_shared[id];
    if (term.kind == Term::Kind::kInput || (shared && !MayBeContext(term))) continue;
    const bool costs_context = shared && !IsFreeContext(term);
    if (costs_context && depth == context) {
      has_more_context_ = true;
      continue;
    }
    if (is_computed.size() > kMostRegionSteps) {
      is_cut_ = true;
      continue;
    }
    is_computed[id] = true;
    for (const TermId operand : term.value_operands()) {
      pending.emplace(costs_context ? pending.end() : pending.begin(), operand,
                      depth + costs_context);
    }
  }

  std::map<TermId, size_t> positions;
  for (const auto& [id, computed] : is_computed) {
    positions[id] = steps_.size();
    const Term& term = graph[id];
    if (!computed) {
      steps_.push_back({{Term::Kind::kInput, term.shape, term.instruction}});
      continue;
    }
    Step step = {term, {term.operands.begin() + term.value_operands().size(), term.operands.end()}};
    step.operands.clear();
    for (const TermId operand : term.value_operands()) step.operands.push_back(positions[operand]);
    steps_.push_back(std::move(step));
  }
  results_[0] = positions[before];
  results_[1] = positions[after];
}

double Region::Work() const {
  double work = 0;
  for (const Step& step : steps_) {
    if (step.shape.is_unbounded()) return std::numeric_limits<double>::infinity();
    if (step.kind == Term::Kind::kInput) work += DrawingWork(step.shape);
    if (step.kind == Term::Kind::kOperation) work += eval::ElementCount(step.shape);
  }
  return work;
}

Words Region::Description() const {
  Words words;
  for (const size_t result : results_) words.Add(result);
  for (const Step& step : steps_) {
    words.Add(step.label);
    words.AddHandle(step.shape);
    words.Add(step.operands.size());
    for (const TermId operand : step.operands) words.Add(operand);
    for (const TermId callee : step.callees) words.Add(callee);
  }
  return words;
}

bool Region::IsSizeBlind() const { return absl::c_all_of(steps_, IsSizeBlindTerm); }

std::optional<Region> Region::Shrunk() const {
  Region small = *this;
  small.shrunk_instructions_ = steps_[0].instruction->module().NewSibling("region");
  Computation& computation = *small.shrunk_instructions_->NewComputation("region");
  SizeMap sizes;
  for (const Step& step : steps_) {
    if (IsOperation(step, {Opcode::kReshape})) {
      sizes.RespectReshape(steps_[step.operands[0]].shape, step.shape);
    }
  }
  for (Step& step : small.steps_) {
    step.shape = sizes.Apply(step.shape);
    if (step.kind != Term::Kind::kOperation) continue;
    const Instruction& original = *step.instruction;
    bool is_same = Compatible(step.shape, original.shape());
    std::vector<Instruction*> operands;
    for (const TermId operand : step.operands) {
      const Shape shape = small.steps_[operand].shape;
      is_same &= Compatible(shape, steps_[operand].shape);
      operands.push_back(computation.Add({.opcode = Opcode::kParameter,
                                          .shape = shape,
                                          .parameter_number = computation.parameter_count()}));
    }
    if (is_same) continue;
    if (!WorksAtAnySize(step)) return std::nullopt;
    std::vector<Computation*> callees;
    for (const Computation* callee : original.callees()) {
      callees.push_back(CopyReducer(*callee, computation.module()));
      if (callees.back() == nullptr) return std::nullopt;
    }
    step.instruction =
        computation.Add({original.opcode(), step.shape, operands, original.attributes(), callees});
    if (FindShapeFault(*step.instruction)) return std::nullopt;
  }
  return small;
}

Outcome Region::Run(Side side, const ValidationOptions& options, const Sample& sample,
                    Trial::Settings settings) const {
  const size_t result = results_[static_cast<int>(side)];
  std::vector<int64_t> uses(steps_.size());
  uses[result] = 1;
  for (size_t i = result + 1; i-- > 0;) {
    for (const TermId operand : steps_[i].operands) uses[operand] += uses[i] > 0;
  }
  Trial trial(options, sample, std::move(settings));
  std::vector<Literal> values(steps_.size());
  for (size_t i = 0; i <= result; ++i) {
    if (uses[i] == 0) continue;
    const Step& step = steps_[i];
    std::vector<Literal> operands;
    for (const TermId operand : step.operands) {
      operands.push_back(values[operand]);
      if (--uses[operand] == 0) values[operand] = Literal();
    }
    absl::StatusOr<Literal> value =
        step.kind == Term::Kind::kInput
            ? trial.Input(step.shape, i)
            : EvaluateTerm(step, std::move(operands), trial.evaluator());
    if (!value.ok()) return trial.Finish(value);
    values[i] = *std::move(value);
  }
  Outcome outcome = trial.Finish(values[result]);
  // A region may hold a side effect for its value alone.
  std::erase_if(outcome.observations, [](const auto& entry) { return entry.first.first != 0; });
  return outcome;
}

std::vector<std::string> Region::DescribeInputs(const Sample& sample) const {
  constexpr size_t kShownRegionInputs = 6;
  std::vector<std::string> lines;
  for (size_t i = 0; i < steps_.size() && lines.size() < kShownRegionInputs; ++i) {
    if (steps_[i].kind != Term::Kind::kInput) continue;
    lines.push_back(StrCat("input '", steps_[i].instruction->name(),
                           "': ", Excerpt(sample.Input(steps_[i].shape, i))));
  }
  return lines;
}

}  // namespace hlo::validate
