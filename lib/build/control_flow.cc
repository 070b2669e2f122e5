#include "lib/build/control_flow.h"

#include "lib/build/arrays.h"
#include "lib/build/elementwise.h"
#include "lib/build/function.h"
#include "lib/build/materialize.h"

namespace hlo {
namespace {

Shape TupleShapeOf(const Values& values) {
  std::vector<Shape> shapes;
  for (const Value& value : values) shapes.push_back(value.shape());
  return Shape::Tuple(shapes);
}

// A function of one tuple, whose elements `names` stand for within `root`.
Callee OfTuple(std::string name, const Values& names, Value root) {
  const Value tuple = Trace::Argument(TupleShapeOf(names));
  Function function = {std::move(name), {tuple}, std::move(root)};
  for (int64_t i = 0; i < std::ssize(names); ++i) {
    function.bindings.emplace_back(names[i], tuple[i]);
  }
  return ToCallee(std::move(function));
}

Value Enclose(Opcode opcode, Attributes attributes, std::string name,
              absl::FunctionRef<Value()> body) {
  const Trace trace;
  Function function = {std::move(name), {}, body()};
  const Values captures = trace.Captures({function.root});
  for (const Value& capture : captures) {
    function.parameters.push_back(Trace::Argument(capture.shape()));
    function.bindings.emplace_back(capture, function.parameters.back());
  }
  return Apply(opcode, captures, attributes, {}, {ToCallee(std::move(function))});
}

using StepFunction = absl::FunctionRef<Values(const Values& state)>;

// The loop's tuple holds the state, and then what the lambdas capture.
Values Loop(Values initial, absl::FunctionRef<Value(const Values& state)> condition,
            StepFunction step) {
  const size_t width = initial.size();
  const auto fail = [width](const Value& error) { return Values(width, error); };
  if (const Value error = FirstError(initial); !error.is_null()) return fail(error);

  const Trace trace;
  Values names;
  for (const Value& value : initial) names.push_back(Trace::Argument(value.shape()));
  const Value goes_on = condition(names);
  Values next = step(names);
  if (const Value error = FirstError(next); !error.is_null()) return fail(error);
  if (next.size() != width) {
    return fail(
        Invalid("a loop has a state of ", width, " values, but its body gives ", next.size()));
  }
  for (size_t i = 0; i < width; ++i) next[i] = Conform(next[i], initial[i].shape());

  Values results = next;
  results.push_back(goes_on);
  for (const Value& capture : trace.Captures(results)) {
    for (Values* list : {&initial, &names, &next}) list->push_back(capture);
  }
  const Value loop = Apply(Opcode::kWhile, {Tuple(std::move(initial))}, {}, {},
                           {OfTuple("while_body", names, Tuple(std::move(next))),
                            OfTuple("while_condition", names, goes_on)});
  Values state;
  for (size_t i = 0; i < width; ++i) state.push_back(loop[i]);
  return state;
}

}  // namespace

Value For(int64_t count, const Value& initial,
          absl::FunctionRef<Value(const Value& i, const Value& state)> body) {
  const Value zero = Scalar(IndexTypeFor(count), 0);
  if (count <= 0 || !initial.ok()) return initial;
  if (count == 1) return Conform(body(zero, initial), initial.shape());
  const auto with_counter = [](const Value& i, const Value& state) {
    Values all = Unpack(state);
    all.insert(all.begin(), i);
    return all;
  };
  const auto without_counter = [&](const Values& all) {
    return PackLike(initial.shape(), {all.begin() + 1, all.end()});
  };
  return without_counter(Loop(
      with_counter(zero, initial), [&](const Values& all) { return all[0] < count; },
      [&](const Values& all) {
        return with_counter(all[0] + 1, body(all[0], without_counter(all)));
      }));
}

Value While(const Value& initial, absl::FunctionRef<Value(const Value& state)> condition,
            absl::FunctionRef<Value(const Value& state)> body) {
  return PackLike(
      initial.shape(),
      Loop(
          Unpack(initial),
          [&](const Values& state) { return condition(PackLike(initial.shape(), state)); },
          [&](const Values& state) { return Unpack(body(PackLike(initial.shape(), state))); }));
}

Value If(const Value& predicate, absl::FunctionRef<Value()> if_true,
         absl::FunctionRef<Value()> if_false) {
  Values operands = {predicate};
  std::vector<Callee> branches;
  for (const absl::FunctionRef<Value()> branch : {if_true, if_false}) {
    const Trace trace;
    Value result = branch();
    if (!branches.empty()) {
      const Value& first = branches[0].function->root;
      if (first.ok() && !result.is_null()) result = Conform(result, first.shape());
    }
    const Values captures = trace.Captures({result});
    operands.push_back(Tuple(captures));
    branches.push_back(OfTuple(branches.empty() ? "if_true" : "if_false", captures, result));
  }
  return Apply(Opcode::kConditional, std::move(operands), {}, {}, std::move(branches));
}

Value Call(Computation* computation, Values arguments) {
  return Apply(Opcode::kCall, std::move(arguments), {}, {}, {{computation}});
}

Value Call(std::string name, absl::FunctionRef<Value()> body) {
  return Enclose(Opcode::kCall, {}, std::move(name), body);
}

Value Fuse(FusionKind kind, absl::FunctionRef<Value()> body) {
  return Enclose(Opcode::kFusion, Attributes().With(attr::kFusionKind, kind), "fused_computation",
                 body);
}

}  // namespace hlo
