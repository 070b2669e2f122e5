// The shape rule of scan, which runs a computation on each slice along one dimension.

#include <algorithm>

#include "lib/infer/layouts.h"
#include "lib/infer/rules.h"

namespace hlo::shape_rule {
namespace {

// What is not a tuple counts as a list of one.
Shapes AsList(Shape shape) {
  return shape.is_tuple() ? Shapes(shape.elements().begin(), shape.elements().end())
                          : Shapes{shape};
}

// The number of steps is the size of the first input, or else of the first output.
absl::StatusOr<int64_t> ScanLength(Inference& op, int64_t inputs, int64_t outputs, int64_t along) {
  if (inputs == 0 && (outputs == 0 || !op.written())) {
    return op.Reject("needs an input or an output to take its length from, but has only carries");
  }
  const Shapes results = inputs == 0 ? AsList(op.written()) : Shapes{op.shape(0)};
  if (results.empty() || !InRange(along, results[0].rank())) {
    return op.Reject("scans along dimension {}, but {} has no such dimension", along,
                     inputs == 0 ? op.written() : op.shape(0));
  }
  return results[0].dimension(along);
}

// `length` of the slices `step`, stacked along a new dimension. In memory that one is just more
// major than the dimension that it displaces, or most minor if it comes last.
ShapeOr StackSteps(Inference& op, Shape step, int64_t along, int64_t length) {
  if (!step.is_array() || along > step.rank()) {
    return op.Reject("scans along dimension {}, but slices of {} cannot be stacked there", along,
                     step);
  }
  Extents extents;
  for (int64_t d = 0; d <= step.rank(); ++d) {
    if (d == along) extents.Append(length);
    if (d < step.rank()) extents.Append(step.dimension(d));
  }
  HLO_ASSIGN_OR_RETURN(const Shape stacked, op.Array(step.element_type(), extents));
  if (step.is_scalar() || !HasValidOrder(step)) return stacked;
  Layout layout = step.layout();
  Dimensions& order = layout.minor_to_major;
  for (int64_t& d : order) d += d >= along ? 1 : 0;
  auto* displaced = std::find(order.begin(), order.end(), along + 1);
  order.insert(displaced == order.end() ? order.begin() : displaced + 1, along);
  return stacked.WithLayout(layout);
}

}  // namespace

ShapeOr Scan(Inference& op) {
  const Computation* body = op.callee();
  HLO_RETURN_IF_ERROR(op.RequireParameters(body, op.operand_count()));
  Shapes results = AsList(body->root()->shape());
  const int64_t carries = op.Get(attr::kNumCarries);
  if (carries < 0 || carries > op.operand_count() || carries > std::ssize(results)) {
    return op.Reject("has num_carries={}, but got {} and {} returns {}", carries,
                     Counted(op.operand_count(), "operand"), body, body->root());
  }
  const IntList& dimensions = op.Get(attr::kDimensions);
  if (dimensions.size() != 1) return op.Reject("needs one dimension, but has {}", dimensions);
  const int64_t along = dimensions[0];
  const int64_t inputs = op.operand_count() - carries;
  const int64_t outputs = std::ssize(results) - carries;
  HLO_ASSIGN_OR_RETURN(const int64_t length, ScanLength(op, inputs, outputs, along));

  // XLA infers an omitted shape without looking at the parameters.
  for (int64_t i = 0; op.written() && i < op.operand_count(); ++i) {
    const Instruction* parameter = body->parameter(i);
    Shape needed = parameter->shape();
    if (i < inputs) {
      HLO_ASSIGN_OR_RETURN(needed, StackSteps(op, needed, along, length));
    } else if (!Compatible(needed, results[outputs + i - inputs])) {
      return op.Reject("needs {} to return the carry {} that it takes, but it returns {}", body,
                       parameter, body->root());
    }
    if (!Compatible(op.shape(i), needed)) {
      return op.Reject("needs {} as operand {} for the parameter {}, but got {}", needed, i,
                       parameter, op.operand(i));
    }
  }
  for (int64_t i = 0; i < outputs; ++i) {
    HLO_ASSIGN_OR_RETURN(results[i], StackSteps(op, results[i], along, length));
  }
  const Shape model = op.written() ? op.written() : body->root()->shape();
  return model.is_tuple() ? op.Tuple(results) : op.OneOrTuple(results);
}

}  // namespace hlo::shape_rule
