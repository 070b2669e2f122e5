// Shape rules of the operations that combine or order elements through a scalar computation.

#include <algorithm>

#include "lib/infer/rules.h"

namespace hlo::shape_rule {
namespace {

// Parameter `number` of `callee` receives the elements of `source`.
absl::Status CheckScalarParameter(Inference& op, const Computation* callee, int64_t number,
                                  const Instruction* source) {
  const Instruction* parameter = callee->parameter(number);
  if (parameter->shape().is_scalar() &&
      AlikeTypes(parameter->element_type(), source->element_type())) {
    return absl::OkStatus();
  }
  return op.Reject("passes elements of {} to parameter {} of {}, but that is {}", source, number,
                   callee, parameter);
}

// `comparator` takes two elements of each of `values`.
absl::Status CheckComparator(Inference& op, const Computation* comparator, InstructionSpan values) {
  HLO_RETURN_IF_ERROR(op.RequireParameters(comparator, 2 * std::ssize(values)));
  for (int64_t i = 0; i < comparator->parameter_count(); ++i) {
    HLO_RETURN_IF_ERROR(CheckScalarParameter(op, comparator, i, values[i / 2]));
  }
  return op.RequirePredicateResult(comparator);
}

absl::Status CheckInitialValues(Inference& op, InstructionSpan initial) {
  for (const Instruction* value : initial) {
    if (!value->shape().is_scalar()) {
      return op.Reject("needs a scalar as initial value, but got {}", value);
    }
  }
  return absl::OkStatus();
}

// The operands are some inputs, and then an initial value for each.
absl::Status CheckReduction(Inference& op) {
  if (op.operands().empty() || op.operand_count() % 2 != 0) {
    return op.Reject("needs inputs and as many initial values, but got {}",
                     Counted(op.operand_count(), "operand"));
  }
  const InstructionSpan inputs = op.operands().first(op.operand_count() / 2);
  const InstructionSpan initial = op.operands().last(inputs.size());
  HLO_RETURN_IF_ERROR(op.RequireSameDimensions(inputs));
  HLO_RETURN_IF_ERROR(CheckInitialValues(op, initial));
  return CheckReducer(op, op.callee(), initial, inputs);
}

// An array for each of the types of `typed`, in a tuple if the reducer returns one.
ShapeOr ReductionResult(Inference& op, InstructionSpan typed, const Extents& extents) {
  Shapes results;
  for (const Instruction* value : typed) {
    HLO_ASSIGN_OR_RETURN(results.emplace_back(), op.Array(value->element_type(), extents));
  }
  if (op.callee()->root()->shape().is_tuple()) return op.Tuple(results);
  return results[0];
}

bool IsEveryDimension(const IntList& list, Shape array) {
  int64_t next = 0;
  return std::all_of(list.begin(), list.end(), [&](int64_t d) { return d == next++; }) &&
         next == array.rank();
}

// One element for each position of the window over operand 0.
absl::StatusOr<Extents> WindowPositions(Inference& op) {
  const Window& window = op.Get(attr::kWindow);
  HLO_RETURN_IF_ERROR(op.RequireEntryPerDimension("window", window.size(), op.operand(0)));
  Extents extents;
  for (int64_t d = 0; d < std::ssize(window); ++d) {
    HLO_ASSIGN_OR_RETURN(const int64_t count, WindowCount(op, window[d], op.shape(0).dimension(d)));
    extents.Append(count, op.shape(0), d);
  }
  return extents;
}

}  // namespace

absl::Status CheckReducer(Inference& op, const Computation* reducer, InstructionSpan initial,
                          InstructionSpan inputs) {
  const int64_t count = std::ssize(inputs);
  HLO_RETURN_IF_ERROR(op.RequireParameters(reducer, 2 * count));
  const Shape result = reducer->root()->shape();
  if ((result.is_tuple() ? result.tuple_size() : 1) != count) {
    return op.Reject("needs {} to return {}, but it returns {}", reducer, Counted(count, "scalar"),
                     reducer->root());
  }
  for (int64_t i = 0; i < count; ++i) {
    HLO_RETURN_IF_ERROR(CheckScalarParameter(op, reducer, count + i, inputs[i]));
    HLO_RETURN_IF_ERROR(CheckScalarParameter(op, reducer, i, initial[i]));
    HLO_RETURN_IF_ERROR(op.RequireAlikeTypes(inputs[i], initial[i]));
    if (!Compatible(result.is_tuple() ? result.element(i) : result,
                    reducer->parameter(i)->shape())) {
      return op.Reject("needs {} to return the shape of its accumulator {}, but it returns {}",
                       reducer, reducer->parameter(i), reducer->root());
    }
  }
  return absl::OkStatus();
}

ShapeOr Reduce(Inference& op) {
  HLO_RETURN_IF_ERROR(CheckReduction(op));
  DimensionSet reduced;
  HLO_RETURN_IF_ERROR(op.CollectDimensions(attr::kDimensions, op.shape(0).rank(), reduced));
  Extents extents;
  extents.AppendAllBut(op.shape(0), reduced);
  return ReductionResult(op, op.callee()->parameters().first(op.operand_count() / 2), extents);
}

ShapeOr ReduceWindow(Inference& op) {
  HLO_RETURN_IF_ERROR(CheckReduction(op));
  HLO_ASSIGN_OR_RETURN(const Extents extents, WindowPositions(op));
  return ReductionResult(op, op.operands().last(op.operand_count() / 2), extents);
}

ShapeOr SelectAndScatter(Inference& op) {
  const InstructionSpan source = op.operands().subspan(1, 1);
  const InstructionSpan initial = op.operands().last(1);
  HLO_RETURN_IF_ERROR(CheckComparator(op, op.callee(0), op.operands().first(1)));
  HLO_RETURN_IF_ERROR(CheckInitialValues(op, initial));
  HLO_RETURN_IF_ERROR(CheckReducer(op, op.callee(1), initial, source));
  HLO_ASSIGN_OR_RETURN(const Extents extents, WindowPositions(op));
  HLO_ASSIGN_OR_RETURN(const Shape windows, op.Array(op.type(0), extents));
  if (!CompatibleIgnoringPrecision(windows, op.shape(1))) {
    return op.Reject("needs a source {}, with one element for each window, but got {}", windows,
                     op.operand(1));
  }
  return op.shape(0);
}

ShapeOr Map(Inference& op) {
  HLO_RETURN_IF_ERROR(op.RequireSomeOperand());
  const Computation* function = op.callee();
  HLO_RETURN_IF_ERROR(op.RequireParameters(function, op.operand_count()));
  const Instruction* model = op.operand(0);
  for (int64_t i = 0; i < op.operand_count(); ++i) {
    const Instruction* value = op.operand(i);
    HLO_RETURN_IF_ERROR(CheckScalarParameter(op, function, i, value));
    if (SameDimensions(model->shape(), value->shape())) continue;
    if (!model->shape().is_scalar() && !value->shape().is_scalar()) {
      return op.Reject("needs operands of the same dimensions, but got {} and {}", model, value);
    }
    HLO_RETURN_IF_ERROR(op.RequireAlikeTypes(model, value));
    if (model->shape().is_scalar()) model = value;
  }
  if (const IntList& mapped = op.Get(attr::kDimensions);
      !op.written() && !IsEveryDimension(mapped, model->shape())) {
    return op.Reject("needs every dimension of {} in order, but has dimensions={}", model, mapped);
  }
  if (!function->root()->shape().is_scalar()) {
    return op.Reject("needs {} to return a scalar, but it returns {}", function, function->root());
  }
  return op.Array(function->root()->element_type(), model->shape().dimensions(),
                  model->shape().dynamic_mask());
}

ShapeOr Sort(Inference& op) {
  HLO_RETURN_IF_ERROR(op.RequireSomeOperand());
  // XLA infers an omitted shape without these checks.
  if (op.written()) {
    HLO_RETURN_IF_ERROR(op.RequireSameDimensions(op.operands()));
    HLO_RETURN_IF_ERROR(op.SingleDimension(op.operand(0)).status());
    HLO_RETURN_IF_ERROR(CheckComparator(op, op.callee(), op.operands()));
  }
  return op.OneOrTuple(ShapesOf(op.operands()));
}

ShapeOr TopK(Inference& op) {
  const Shape value = op.shape(0);
  const int64_t k = op.Get(attr::kK);
  if (value.rank() == 0 || k < 0 || k > value.dimensions().back()) {
    return op.Reject("needs a k from 0 to the size of the last dimension of {}, but has k={}",
                     op.operand(0), k);
  }
  Extents extents;
  for (int64_t d = 0; d + 1 < value.rank(); ++d) extents.AppendFrom(value, d);
  extents.Append(k);
  HLO_ASSIGN_OR_RETURN(const Shape values, op.Array(value.element_type(), extents));
  return op.Tuple({values, values.WithElementType(ElementType::kS32)});
}

}  // namespace hlo::shape_rule
