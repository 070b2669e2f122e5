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
  const bool has_effect = d.may_have_effects() && !d.OneIn(3);
  if (form == kToken && !has_effect) return {};
  const std::string attributes = StrCat(", custom_call_target=\"", d.AnyOf({"a", "b"}), '"',
                                        has_effect ? ", custom_call_has_side_effect=true" : "");
  return d.Emit(form, "custom-call", {d.Make(form)}, attributes);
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

Recipe AnyEffect(Draft& draft) {
  return draft.AnyOf<Recipe>(
      {Outfeed, Outfeed, Infeed, Join, CustomCall, CustomCall, Random, AllReduce});
}

}  // namespace hlo::generate
