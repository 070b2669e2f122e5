// Recipes for side effects, tokens and other operations that have no value on one device.

#include "lib/generate/draft.h"

namespace hlo::generate {
namespace {

Name Outfeed(Draft& d, const Form& form) {
  if (form != kToken || !d.may_have_effects()) return {};
  const Form data = d.AnyForm();
  return d.Emit(form, "outfeed", {d.Make(data), d.Make(kToken)}, StrCat(", outfeed_shape=", data));
}

Name Infeed(Draft& d, const Form& form) {
  if (!d.may_have_effects()) return {};
  const Forms forms = {form == kToken ? d.AnyForm() : form, kToken};
  const Name infeed = d.Emit(TupleOf(forms), "infeed", {d.Make(kToken)});
  const Names parts = {d.Element(infeed, forms, 0), d.Element(infeed, forms, 1)};
  return parts[form == kToken ? 1 : 0];
}

Name Join(Draft& d, const Form& form) {
  if (!d.may_have_effects()) return {};
  return d.Emit(form, form == kToken ? "after-all" : "add-dependency",
                {d.Make(form), d.Make(kToken)});
}

Name CustomCall(Draft& d, const Form& form) {
  if (d.may_have_effects() && !d.OneIn(3)) {
    return EffectOn(d, form, d.OneIn(3) ? Names() : Names{d.Make(form)});
  }
  if (form == kToken) return {};
  const char* target = d.AnyOf({"a", "b"});
  return d.Emit(form, "custom-call", {d.Make(form)},
                StrCat(", custom_call_target=\"", target, '"'));
}

// One effect waits for another only by a control edge from a tuple, or from a call that gives one.
Name AfterTuple(Draft& d, const Form& form) {
  if (!d.may_have_effects() || !d.may_nest()) return {};
  const Forms forms = {d.AnyForm()};
  const bool is_called = d.OneIn(2);
  if (is_called) d.Open(Scope::Kind::kCalled);
  Name tuple = d.Emit(TupleOf(forms), "tuple", {EffectOn(d, forms[0], {})});
  if (is_called) tuple = d.Emit(TupleOf(forms), "call", {}, ", to_apply=" + d.Close(tuple).name);
  EffectOn(d, kToken, {d.Element(tuple, forms, 0)});
  d.OrderNextAfter(tuple);
  return EffectOn(d, form, {});
}

Name Random(Draft& d, const Form& form) {
  if (!d.may_have_effects() || form.type != ElementType::kF32) return {};
  return d.Emit(form, "rng", {d.Splat(form.Scalar(), 0), d.Splat(form.Scalar(), 1)},
                ", distribution=rng_uniform");
}

Name AllReduce(Draft& d, const Form& form) {
  if (d.in_fusion() || (!IsFloat(form.type) && !IsInteger(form.type))) return {};
  std::string attributes = ", replica_groups={}, to_apply=" + d.Combiner(form.type, "add");
  if (d.may_have_effects() && d.OneIn(2)) attributes += StrCat(", channel_id=", d.NextNumber());
  return d.Emit(form, "all-reduce", {d.Make(form)}, attributes);
}

}  // namespace

Name EffectOn(Draft& d, const Form& form, const Names& operands) {
  if (!d.may_have_effects()) return {};
  const char* target = d.AnyOf({"a", "b"});
  return d.Emit(form, "custom-call", operands,
                StrCat(", custom_call_target=\"", target, "\", custom_call_has_side_effect=true"));
}

Recipe AnyEffect(Draft& draft) {
  return draft.AnyOf<Recipe>(
      {Outfeed, Outfeed, Infeed, Join, CustomCall, CustomCall, AfterTuple, Random, AllReduce});
}

}  // namespace hlo::generate
