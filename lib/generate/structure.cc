// Recipes for tuples, calls and control flow.

#include <utility>

#include "lib/generate/draft.h"

namespace hlo::generate {
namespace {

// `form`, and perhaps others after it.
Forms WithCompany(Draft& d, const Form& form) {
  Forms forms = {form};
  for (int count = d.AnyOf({0, 0, 1, 2}); count > 0; --count) {
    const bool is_token = d.may_have_effects() && d.OneIn(4);
    forms.push_back(is_token ? kToken : d.OneIn(2) ? form : d.AnyForm());
  }
  return forms;
}

// A single form stands for itself, and several for a tuple.
Name MakeResult(Draft& d, const Forms& forms) {
  return forms.size() == 1 ? d.Make(forms[0]) : d.Emit(TupleOf(forms), "tuple", d.MakeEach(forms));
}

// The first element. Others are read for later use, unless they could end as dead code in a fusion.
Name Unpack(Draft& d, const Name& tuple, const Forms& forms) {
  for (size_t i = 1; i < forms.size(); ++i) {
    if (!d.in_fusion() && d.OneIn(2)) d.Element(tuple, forms, i);
  }
  return d.Element(tuple, forms, 0);
}

Name EmitCaller(Draft& d, const Forms& results, std::string_view opcode, const Names& operands,
                std::string_view attributes) {
  if (results.size() == 1) return d.Emit(results[0], opcode, operands, attributes);
  return Unpack(d, d.Emit(TupleOf(results), opcode, operands, attributes), results);
}

// Leaves something unused in the current computation, which may be a side effect.
void MaybeLitter(Draft& d) {
  if (d.OneIn(6)) d.Input(d.AnyForm());
  if (d.OneIn(4)) d.Make(d.may_have_effects() ? kToken : d.AnyForm());
}

Callee MakeCallee(Draft& d, Scope::Kind kind, const Forms& results) {
  d.Open(kind);
  if (kind != Scope::Kind::kFused) MaybeLitter(d);
  return d.Close(MakeResult(d, results), results);
}

Name ThroughTuple(Draft& d, const Form& form) {
  const Forms forms = WithCompany(d, form);
  Name tuple = d.Emit(TupleOf(forms), "tuple", d.MakeEach(forms));
  if (d.OneIn(3)) tuple = d.Emit(TupleOf(forms), "opt-barrier", {tuple});
  if (d.OneIn(3)) {
    Names elements;
    for (size_t i = 0; i < forms.size(); ++i) elements.push_back(d.Element(tuple, forms, i));
    tuple = d.Emit(TupleOf(forms), "tuple", elements);
  }
  if (d.OneIn(4)) {
    const Name outer = d.Emit(StrCat('(', TupleOf(forms), ')'), "tuple", {tuple});
    tuple = d.Emit(TupleOf(forms), "get-tuple-element", {outer}, ", index=0");
  }
  return Unpack(d, tuple, forms);
}

Name Identity(Draft& d, const Form& form) {
  if (form == kToken) return {};
  if (d.has_shardings() && d.OneIn(2)) {
    return d.Emit(form, "custom-call", {d.Make(form)}, ", custom_call_target=\"Sharding\"");
  }
  const char* opcode = d.AnyOf({"copy", "opt-barrier"});
  return d.Emit(form, opcode, {d.Make(form)});
}

Name Call(Draft& d, const Form& form) {
  if (!d.may_nest() || d.in_fusion()) return {};
  const auto call = [&](const Callee& callee) {
    return EmitCaller(d, callee.results, "call", d.MakeEach(callee.inputs),
                      ", to_apply=" + callee.name);
  };
  for (size_t i = 0; i < d.shared_callees().size(); ++i) {
    if (d.shared_callees()[i].results[0] == form && d.OneIn(2)) {
      return call(Callee(d.shared_callees()[i]));
    }
  }
  const Forms results = WithCompany(d, form);
  const RandomBits start = d.random();
  const Callee callee = MakeCallee(d, Scope::Kind::kCalled, results);
  if (d.OneIn(3)) {
    // The same random choices give a second computation that is equal, or nearly.
    const RandomBits rest = std::exchange(d.random(), start);
    const Callee twin = MakeCallee(d, Scope::Kind::kCalled, results);
    d.random() = rest;
    call(d.OneIn(2) ? twin : callee);
  }
  d.shared_callees().push_back(callee);
  return call(callee);
}

Name Fusion(Draft& d, const Form& form) {
  if (!d.has_fusions() || !d.may_nest() || form == kToken) return {};
  Forms results = WithCompany(d, form);
  std::erase(results, kToken);
  const Callee fused = MakeCallee(d, Scope::Kind::kFused, results);
  return EmitCaller(d, results, "fusion", d.MakeEach(fused.inputs),
                    ", kind=kLoop, calls=" + fused.name);
}

Name Async(Draft& d, const Form& form) {
  if (!d.may_nest() || d.in_fusion() || !IsFloat(form.type) || form.is_dynamic) return {};
  d.Open(Scope::Kind::kCalled);
  const char* opcode = d.AnyOf({"logistic", "negate"});
  const Callee wrapped =
      d.Close(d.Emit(ToString(form), opcode, {d.Input(form)}, ", metadata={op_name=\"async\"}"));
  const Name start = d.Emit(StrCat("((", form, "), ", form, ", s32[])"), "async-start",
                            {d.Make(form)}, ", calls=" + wrapped.name);
  return d.Emit(form, "async-done", {start});
}

Name Conditional(Draft& d, const Form& form) {
  if (!d.may_nest() || d.in_fusion()) return {};
  const Forms results = WithCompany(d, form);
  const bool by_predicate = !d.OneIn(3);
  const Form selector = {by_predicate ? ElementType::kPred : ElementType::kS32};
  Names operands = {d.OneIn(5) ? d.AnyConstant(selector) : d.Make(selector)};
  Names branches;
  Callee branch;
  for (int64_t count = by_predicate ? 2 : 1 + d.Below(3); count > 0; --count) {
    if (branches.empty() || !d.OneIn(8)) branch = MakeCallee(d, Scope::Kind::kOnTuple, results);
    branches.push_back(branch.name);
    operands.push_back(d.Emit(TupleOf(branch.inputs), "tuple", d.MakeEach(branch.inputs)));
  }
  return EmitCaller(
      d, results, "conditional", operands,
      by_predicate ? StrCat(", true_computation=", branches[0], ", false_computation=", branches[1])
                   : StrCat(", branch_computations={", StrJoin(branches, ", "), '}'));
}

// The state is what is carried, then a counter, then whatever else the body reads.
Name Loop(Draft& d, const Form& form) {
  if (!d.may_nest() || d.in_fusion()) return {};
  const Form counter = {ElementType::kS32};
  const Forms carried = WithCompany(d, form);
  d.Open(Scope::Kind::kOnTuple);
  for (const Form& element : carried) d.Input(element);
  const Name count = d.Input(counter);
  MaybeLitter(d);
  Names next = d.MakeEach(carried);
  next.push_back(d.Emit(counter, "add", {count, d.Splat(counter, 1)}));
  const Names& inputs = d.scope().input_names;
  next.insert(next.end(), inputs.begin() + next.size(), inputs.end());
  const Callee body = d.Close(d.Emit(Scope::kInputTuple, "tuple", next));
  const std::string state = TupleOf(body.inputs);

  d.Open(Scope::Kind::kCalled);
  const Name parameter = d.Emit(state, "parameter", {"0"});
  const Name proceeds = d.Emit("pred[]", "compare",
                               {d.Element(parameter, body.inputs, carried.size()),
                                d.Splat(counter, d.AnyOf({0, 1, 2, 3, 3}))},
                               ", direction=LT");
  const Callee condition = d.Close(proceeds);

  Name result;
  for (int loops = d.OneIn(6) ? 2 : 1; loops > 0; --loops) {
    Names initial;
    for (const Form& element : body.inputs) {
      if (initial.size() == carried.size()) {
        initial.push_back(d.Splat(counter, d.OneIn(4) ? 1 : 0));
      } else if (d.may_have_effects() && !element.is_dynamic && d.OneIn(4)) {
        initial.push_back(EffectOn(d, element, {}));
      } else {
        initial.push_back(element != kToken && d.OneIn(4) ? d.AnyConstant(element)
                                                          : d.Make(element));
      }
    }
    const Name loop = d.Emit(state, "while", {d.Emit(state, "tuple", initial)},
                             StrCat(", condition=", condition.name, ", body=", body.name));
    result = Unpack(d, loop, body.inputs);
  }
  return result;
}

}  // namespace

Recipe AnyStructure(Draft& draft) {
  return draft.AnyOf<Recipe>({ThroughTuple, ThroughTuple, Identity, Call, Call, Call, Fusion,
                              Fusion, Async, Conditional, Conditional, Loop, Loop});
}

}  // namespace hlo::generate
