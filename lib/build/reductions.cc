#include "lib/build/reductions.h"

#include <algorithm>

#include "lib/build/arrays.h"
#include "lib/build/control_flow.h"
#include "lib/build/elementwise.h"
#include "lib/build/function.h"
#include "lib/ir/side_effects.h"
#include "lib/ir/walk.h"

namespace hlo {
namespace {

Values ScalarArgumentsFor(const Values& arrays) {
  Values scalars;
  for (const Value& array : arrays) {
    const ElementType type = array.shape().is_array() ? array.type() : ElementType::kF32;
    scalars.push_back(Trace::Argument(Shape::Scalar(type)));
  }
  return scalars;
}

Value ApplyReduction(Opcode opcode, const Value& x, const Value& initial, Attributes attributes,
                     const Combiner& combiner) {
  const Values arrays = Unpack(x);
  const Values initials = Unpack(initial.is_number() ? Scalar(x.type(), initial) : initial);
  return Apply(opcode, Joined(arrays, initials), attributes, {}, {combiner.ToCalleeFor(initials)});
}

bool WorksOnArraysToo(const Instruction* instruction) {
  if (instruction->is_opaque()) return false;
  if (instruction->Is(Opcode::kTuple)) return true;
  if (instruction->Is(Opcode::kGetTupleElement)) return instruction->operand(0)->Is(Opcode::kTuple);
  const auto is_scalar = [](const Instruction* i) { return i->shape().is_scalar(); };
  const Opcode opcode = instruction->opcode();
  return is_scalar(instruction) && std::ranges::all_of(instruction->operands(), is_scalar) &&
         (IsElementwise(opcode) || opcode == Opcode::kParameter || opcode == Opcode::kConstant ||
          opcode == Opcode::kBitcastConvert || opcode == Opcode::kReshape ||
          opcode == Opcode::kBroadcast);
}

Value SpellOut(const Instruction& scalar, Values operands, IntSpan sizes) {
  switch (scalar.opcode()) {
    case Opcode::kConstant:
      return BroadcastTo(Constant(scalar.literal()), sizes);
    case Opcode::kTuple:
      return Tuple(std::move(operands));
    case Opcode::kGetTupleElement:
      return operands[0][scalar.Get(attr::kIndex)];
    case Opcode::kBroadcast:
    case Opcode::kCopy:
    case Opcode::kReshape:
      return Convert(operands[0], scalar.element_type());
    default:
      return ApplyLike(scalar, std::move(operands), Shape::Array(scalar.element_type(), sizes));
  }
}

// A map gives one array, so it takes one for each result.
Value MapEachResult(Computation* computation, const Values& arrays) {
  const Attributes dimensions = WithDimensions(Sequence(0, arrays[0].rank()));
  const Shape result = computation->root()->shape();
  if (!result.is_tuple()) return Apply(Opcode::kMap, arrays, dimensions, {}, {{computation}});
  if (SideEffects().Has(*computation)) return Unsupported("its computation has a side effect");
  Values maps;
  for (int64_t i = 0; i < result.tuple_size(); ++i) {
    const Values scalars = ScalarArgumentsFor(arrays);
    const Callee element = ToCallee({"element", scalars, Call(computation, scalars)[i]});
    maps.push_back(Apply(Opcode::kMap, arrays, dimensions, {}, {element}));
  }
  return Tuple(std::move(maps));
}

}  // namespace

Combiner::Combiner(Opcode opcode)
    : lambda_([opcode](const Value& a, const Value& b) {
        return Elementwise(opcode, {a, b});
      }),
      name_(NameOf(opcode)) {}

Value Combiner::operator()(const Value& a, const Value& b) const {
  return lambda_ ? lambda_(a, b) : ApplyToElements(computation_, Joined(Unpack(a), Unpack(b)));
}

Callee Combiner::ToCalleeFor(const Values& arrays, Order order) const {
  if (!lambda_) return {computation_};
  const Values a = ScalarArgumentsFor(arrays);
  const Values b = ScalarArgumentsFor(arrays);
  Values parameters = Joined(a, b);
  for (size_t i = 0; order == Order::kInPairs && i < parameters.size(); ++i) {
    parameters[i] = (i % 2 == 0 ? a : b)[i / 2];
  }
  return ToCallee({StrCat(name_, "_scalars"), std::move(parameters), lambda_(Pack(a), Pack(b))});
}

Value Reduce(const Value& x, const Value& initial, IntSpan dimensions, const Combiner& combiner) {
  return ApplyReduction(Opcode::kReduce, x, initial, WithDimensions(dimensions), combiner);
}

Value Sum(const Value& x, IntSpan dimensions) {
  return dimensions.empty() ? x : Reduce(x, 0, dimensions, Opcode::kAdd);
}

Value Any(const Value& x, IntSpan dimensions) {
  return dimensions.empty() ? x : Reduce(x, 0, dimensions, Opcode::kOr);
}

Value All(const Value& x, IntSpan dimensions) {
  return dimensions.empty() ? x : Reduce(x, 1, dimensions, Opcode::kAnd);
}

Value SumIn(const Value& x, int64_t dimension) {
  return Reshape(Sum(x, {DimensionOf(x, dimension)}), SizesWith(x, dimension, 1));
}

Value ReduceWindow(const Value& x, const Value& initial, Window window, const Combiner& combiner) {
  return ApplyReduction(Opcode::kReduceWindow, x, initial,
                        Attributes().With(attr::kWindow, std::move(window)), combiner);
}

Window RunningWindow(int64_t rank, int64_t dimension, int64_t size, bool from_end) {
  Window window(rank);
  window[dimension] = {
      .size = size, .pad_low = from_end ? 0 : size - 1, .pad_high = from_end ? size - 1 : 0};
  return window;
}

Value Sort(const Value& x, int64_t dimension, const Combiner& less) {
  const Values arrays = Unpack(x);
  const int64_t d = arrays.empty() ? 0 : DimensionOf(arrays[0], dimension);
  return Apply(Opcode::kSort, arrays, WithDimensions({d}).With(attr::kIsStable, true), {},
               {less.ToCalleeFor(arrays, Combiner::Order::kInPairs)});
}

Value ApplyToElements(Computation* computation, const Values& arrays) {
  if (arrays.empty() || std::ssize(arrays) != computation->parameter_count()) {
    return Invalid("'", computation->name(), "' does not take ", arrays.size(), " arguments");
  }
  Values arguments;
  for (const Instruction* parameter : computation->parameters()) {
    arguments.push_back(Convert(arrays[arguments.size()], parameter->element_type()));
  }
  if (!std::ranges::all_of(computation->instructions(), WorksOnArraysToo)) {
    return arrays[0].rank() == 0 ? Call(computation, arguments)
                                 : MapEachResult(computation, arguments);
  }
  Values values(computation->id_bound());
  for (const Instruction* scalar : PostOrder(*computation)) {
    Values operands;
    for (const Instruction* operand : scalar->operands()) operands.push_back(values[operand->id()]);
    values[scalar->id()] = scalar->Is(Opcode::kParameter)
                               ? arguments[scalar->parameter_number()]
                               : SpellOut(*scalar, std::move(operands), arrays[0].sizes());
  }
  return values[computation->root()->id()];
}

}  // namespace hlo
