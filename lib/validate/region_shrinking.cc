// Makes a region's arrays small.

#include <vector>

#include "lib/infer/infer.h"
#include "lib/validate/region.h"
#include "lib/validate/size_map.h"

namespace hlo::validate {
namespace {

bool IsSizeBlindTerm(const Term& term) {
  if (term.kind != Term::Kind::kOperation) return term.kind != Term::Kind::kExchange;
  return IsElementwise(term.instruction->opcode()) || term.Is(Opcode::kBroadcast) ||
         term.Is(Opcode::kConstant) || term.Is(Opcode::kReverse) || term.Is(Opcode::kTranspose);
}

// Whether its attributes hold no sizes.
bool WorksAtAnySize(const Term& term) {
  if (term.IsStandIn()) return false;
  switch (term.instruction->opcode()) {
    case Opcode::kConstant:
      return false;
    case Opcode::kBatchNormGrad:
    case Opcode::kBatchNormInference:
    case Opcode::kBatchNormTraining:
    case Opcode::kDot:
    case Opcode::kGetDimensionSize:
    case Opcode::kIota:
    case Opcode::kReduce:
    case Opcode::kReshape:
      return true;
    default:
      return IsSizeBlindTerm(term);
  }
}

}  // namespace

bool Region::IsSizeBlind() const {
  return !Has([](const Step& step) { return !IsSizeBlindTerm(step); });
}

std::optional<Region> Region::Shrunk() const {
  Region small = *this;
  small.shrunk_instructions_ = std::make_shared<Scratch>(steps_[0].instruction->module());
  SizeMap sizes;
  for (const Step& step : steps_) {
    if (step.Is(Opcode::kReshape)) sizes.RespectReshape(steps_[step.operands[0]].shape, step.shape);
  }
  for (Step& step : small.steps_) {
    const Shape old_shape = std::exchange(step.shape, sizes.Apply(step.shape));
    if (step.kind != Term::Kind::kOperation && step.kind != Term::Kind::kExchange) continue;
    bool is_same = Compatible(step.shape, old_shape);
    std::vector<Shape> shapes;
    for (const TermId operand : step.operands) {
      shapes.push_back(small.steps_[operand].shape);
      is_same &= Compatible(shapes.back(), steps_[operand].shape);
    }
    if (is_same) continue;
    if (!WorksAtAnySize(step)) return std::nullopt;
    Operation operation = step.instruction->operation();
    operation.shape = step.shape;
    step.instruction = small.shrunk_instructions_->Add(operation, shapes);
    if (step.instruction == nullptr || FindShapeFault(*step.instruction)) return std::nullopt;
  }
  return small;
}

}  // namespace hlo::validate
