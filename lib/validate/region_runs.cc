// Runs one side of a region: in full, or for chosen elements.

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "lib/validate/latitude.h"
#include "lib/validate/lazy_values.h"
#include "lib/validate/region.h"
#include "lib/validate/values.h"

namespace hlo::validate {
namespace {

Exchange ExchangeOf(const Term& term, Trial& trial) {
  return {*term.instruction, static_cast<int64_t>(term.index),
          trial.SignatureOf(*term.instruction)};
}

absl::StatusOr<Literal> EvaluateTerm(const Term& term, std::vector<Literal> operands,
                                     Trial& trial) {
  switch (term.kind) {
    case Term::Kind::kOperation:
      return trial.evaluator().Evaluate(*term.instruction, operands);
    case Term::Kind::kExchange:
      HLO_RETURN_IF_ERROR(trial.Spend(DrawingWork(term.shape)));
      return ExchangeOf(term, trial).Apply(operands[0]);
    case Term::Kind::kTuple:
      return Literal::Tuple(std::move(operands));
    case Term::Kind::kElement:
      return operands[0].elements()[term.index];
    default:
      return operands[1 + BranchFor(operands[0], operands.size() - 1)];
  }
}

absl::StatusOr<LazyValues::Id> DeferTerm(const Term& term, LazyValues::Ids operands,
                                         LazyValues& values, Trial& trial) {
  switch (term.kind) {
    case Term::Kind::kOperation:
      return values.Apply(*term.instruction, std::move(operands));
    case Term::Kind::kExchange:
      return values.Apply(ExchangeOf(term, trial), operands[0]);
    case Term::Kind::kTuple:
      return values.Tuple(std::move(operands));
    case Term::Kind::kElement:
      return values.Element(operands[0], term.index);
    default:
      HLO_ASSIGN_OR_RETURN(const Literal selector, values.Whole(operands[0]));
      return operands[1 + BranchFor(selector, operands.size() - 1)];
  }
}

// The first value, the last, or any.
Literal DrawCounter(const Term& input, size_t index, const Sample& sample) {
  RandomBits random(DeriveSeed(sample.seed(), index));
  const Progression& counter = input.counter;
  const uint64_t edge = random.Below(4);
  const uint64_t round = edge < 2 ? edge * (counter.count - 1) : random.Below(counter.count);
  return Literal::IntScalar(input.shape.element_type(),
                            static_cast<int64_t>(counter.start + round * counter.step));
}

// The last element, and others at random. Faults gather at the edges, so those are likelier.
std::vector<int64_t> ChoosePositions(Shape array, int64_t count, const Sample& sample) {
  if (array.element_count() <= count) return AllPositions(array);
  RandomBits random(sample.seed());
  std::vector<int64_t> positions;
  if (count > 1) positions.push_back(array.element_count() - 1);
  while (positions.size() < count) {
    Dimensions index;
    for (const int64_t size : array.dimensions()) {
      const uint64_t edge = random.Below(8);
      index.push_back(edge < 2 ? edge * (size - 1) : random.Below(size));
    }
    positions.push_back(PositionIn(array, index));
  }
  return positions;
}

absl::StatusOr<Literal> ReadChosen(LazyValues& values, LazyValues::Id id, int64_t count,
                                   const Sample& sample) {
  const Shape shape = values.ShapeOf(id);
  if (shape.is_array()) return values.Read(id, ChoosePositions(shape, count, sample));
  std::vector<Literal> elements;
  for (int64_t i = 0; i < shape.tuple_size() && shape.is_tuple(); ++i) {
    HLO_ASSIGN_OR_RETURN(elements.emplace_back(),
                         ReadChosen(values, values.Element(id, i), count, sample));
  }
  return Literal::Tuple(std::move(elements));
}

}  // namespace

Outcome Region::Run(Side side, int64_t probes, Comparison& comparison, const Sample& sample,
                    Trial::Settings settings) const {
  std::optional<Scratch> scratch;  // The trial remembers its computations.
  Trial trial(comparison, sample, std::move(settings));
  Outcome outcome =
      trial.Finish(probes == kAllElements
                       ? Evaluate(side, sample, trial)
                       : Probe(side, probes, sample, trial, scratch.emplace(comparison.before)));
  // A region may hold a side effect for its value alone.
  std::erase_if(outcome.observations, [](const auto& entry) { return entry.first.first != 0; });
  return outcome;
}

absl::StatusOr<Literal> Region::Evaluate(Side side, const Sample& sample, Trial& trial) const {
  std::vector<int64_t> uses = CountUses(side);
  std::vector<Literal> values(steps_.size());
  for (size_t i = 0; i < steps_.size(); ++i) {
    if (uses[i] == 0) continue;
    const Step& step = steps_[i];
    std::vector<Literal> operands;
    for (const TermId operand : step.operands) {
      operands.push_back(values[operand]);
      if (--uses[operand] == 0) values[operand] = Literal();
    }
    if (step.kind == Term::Kind::kInput) {
      HLO_RETURN_IF_ERROR(trial.Spend(DrawingWork(step.shape)));
      values[i] = Input(i, sample);
    } else {
      HLO_ASSIGN_OR_RETURN(values[i], EvaluateTerm(step, std::move(operands), trial));
    }
  }
  const Literal& result = values[results_[static_cast<int>(side)]];
  const Step& original = steps_[results_[0]];
  const bool is_eigenvectors =
      original.kind == Term::Kind::kElement && original.index == 0 && IsEigh(*original.instruction);
  return is_eigenvectors ? WithFixedPhases(result) : result;
}

Literal Region::Input(size_t step, const Sample& sample) const {
  if (steps_[step].counter.count > 0) return DrawCounter(steps_[step], step, sample);
  Literal input = sample.Input(steps_[step].shape, step);
  // A random matrix is not positive definite, and its triangles are all but singular.
  const auto divides_by_it = [&](const Step& user) {
    return (user.Is(Opcode::kCholesky) || user.Is(Opcode::kTriangularSolve)) &&
           user.operands[0] == step;
  };
  if (!Has(divides_by_it)) return input;
  const int64_t size = input.shape().dimensions().back();
  for (int64_t i = 0; i < input.shape().element_count(); ++i) {
    const bool is_on_diagonal = i / size % size == i % size;
    const std::complex<double> x = input.GetComplex(i);
    input.SetComplex(i, is_on_diagonal ? 3 + x.real() : x / (2.0 * size));
  }
  return input;
}

absl::StatusOr<Literal> Region::Probe(Side side, int64_t probes, const Sample& sample, Trial& trial,
                                      Scratch& scratch) const {
  const std::vector<int64_t> uses = CountUses(side);
  LazyValues values(trial, scratch);
  LazyValues::Ids ids(steps_.size());
  for (size_t i = 0; i < steps_.size(); ++i) {
    if (uses[i] == 0) continue;
    const Step& step = steps_[i];
    LazyValues::Ids operands;
    for (const TermId operand : step.operands) operands.push_back(ids[operand]);
    if (step.kind == Term::Kind::kInput) {
      ids[i] =
          step.counter.count > 0 ? values.Known(Input(i, sample)) : values.Input(step.shape, i);
    } else {
      HLO_ASSIGN_OR_RETURN(ids[i], DeferTerm(step, std::move(operands), values, trial));
    }
  }
  return ReadChosen(values, ids[results_[static_cast<int>(side)]], probes, sample);
}

std::vector<std::string> Region::DescribeRun(int64_t probes, const Sample& sample) const {
  constexpr size_t kShownRegionInputs = 6;
  constexpr size_t kShownPositions = 8;
  std::vector<std::string> lines = {StrCat("in the changed region alone, on ", sample.Describe())};
  for (size_t i = 0; i < steps_.size() && lines.size() <= kShownRegionInputs; ++i) {
    const Step& step = steps_[i];
    if (step.kind != Term::Kind::kInput) continue;
    lines.push_back(StrCat(
        "input '", step.instruction->name(), "': ",
        probes == kAllElements ? Excerpt(Input(i, sample)) : step.shape.ToStringWithoutLayout()));
  }
  const Shape result = steps_[results_[0]].shape;
  if (probes == kAllElements || !result.is_array()) return lines;
  std::vector<std::string> indices;
  for (const int64_t position : ChoosePositions(result, probes, sample)) {
    if (indices.size() <= kShownPositions) {
      indices.push_back(indices.size() < kShownPositions ? IndexText(result, position) : "...");
    }
  }
  lines.push_back(StrCat("these are the elements ", StrJoin(indices, ", "), " of ",
                         result.ToStringWithoutLayout()));
  return lines;
}

}  // namespace hlo::validate
