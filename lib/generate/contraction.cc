// Recipes for operations that combine many elements into each of their results.

#include "lib/generate/draft.h"

namespace hlo::generate {
namespace {

// A reducer, and a constant that is its identity: any other may be used any number of times.
struct Fold {
  Name reducer;
  Name identity;
};

Fold AnyFold(Draft& d, ElementType type) {
  const Form scalar = {type};
  if (type == ElementType::kPred) return {d.Combiner(type, "or"), d.Splat(scalar, 0)};
  if (IsFloat(type) && BitWidth(type) > 8 && d.OneIn(3)) {
    return {d.Combiner(type, "maximum"), d.Emit(scalar, "constant", {"-inf"})};
  }
  if (IsInteger(type) && d.OneIn(4)) return {d.Combiner(type, "multiply"), d.Splat(scalar, 1)};
  return {d.Combiner(type, "add"), d.Splat(scalar, 0)};
}

Name Reduce(Draft& d, const Form& form) {
  if (form.rank() > 2) return {};
  Form operand = form;
  const int64_t at = d.Below(form.rank() + 1);
  operand.sizes.insert(operand.sizes.begin() + at, d.OneIn(12) ? 0 : d.AnySize());
  Sizes reduced = {at};
  if (d.OneIn(4)) {
    reduced.push_back(operand.rank());
    operand.sizes.push_back(d.AnySize());
  }
  operand.is_dynamic = at == 0 && operand.sizes[0] > 1 && d.has_run_time_sizes();
  const Name input = d.Make(operand);
  const Fold fold = AnyFold(d, form.type);
  return d.Emit(form, "reduce", {input, fold.identity},
                StrCat(", dimensions=", Braced(reduced), ", to_apply=", fold.reducer));
}

Name ReduceWindow(Draft& d, const Form& form) {
  if (form.rank() == 0 || form.count() == 0) return {};
  Form operand = form;
  Sizes window;
  Names padding;
  for (int64_t& size : operand.sizes) {
    window.push_back(1 + d.Below(3));
    const int64_t low = d.OneIn(3) ? d.Below(window.back()) : 0;
    padding.push_back(StrCat(low, "_0"));
    size += window.back() - 1 - low;
  }
  const Name input = d.Make(operand);
  const Fold fold = AnyFold(d, form.type);
  return d.Emit(form, "reduce-window", {input, fold.identity},
                StrCat(", window={size=", StrJoin(window, "x"), " pad=", StrJoin(padding, "x"),
                       "}, to_apply=", fold.reducer));
}

Name Scatter(Draft& d, const Form& form) {
  if (form.rank() != 1 || form.count() == 0 || form.type == ElementType::kPred) return {};
  const int64_t updates = d.OneIn(8) ? 0 : d.AnySize();
  const Name add = d.Combiner(form.type, "add");
  return d.Emit(form, "scatter",
                {d.OneIn(2) ? d.Splat(form, 0) : d.Make(form),
                 d.Make({ElementType::kS32, {updates, 1}}), d.Make(form.With(Sizes{updates}))},
                StrCat(", update_window_dims={}, inserted_window_dims={0}",
                       ", scatter_dims_to_operand_dims={0}, index_vector_dim=1, to_apply=", add));
}

// Mostly the result's own type.
ElementType AnyFactorType(Draft& d, ElementType result) {
  if (!d.OneIn(4)) return result;
  if (result == ElementType::kF32) return ElementType::kBF16;
  if (result == ElementType::kBF16) return ElementType::kF32;
  return result == ElementType::kS32 ? ElementType::kS8 : result;
}

Name Dot(Draft& d, const Form& form) {
  if (form.type == ElementType::kPred || form.rank() > 3) return {};
  const auto batch = std::min<int64_t>(form.rank(), d.AnyOf({0, 1, 1, 2}));
  const int64_t lhs_end = batch + d.Below(form.rank() - batch + 1);
  const ElementType type = AnyFactorType(d, form.type);
  Sizes contracted;
  for (int count = d.AnyOf({1, 1, 1, 1, 0, 2}); count > 0; --count) {
    contracted.push_back(d.OneIn(16) ? 0 : d.AnySize());
  }
  Forms factors;
  std::string attributes;
  for (const std::string_view side : {"lhs", "rhs"}) {
    // The free dimensions keep their order, and the others go in among them.
    Sizes sizes(form.sizes.begin() + (side == "lhs" ? batch : lhs_end),
                side == "lhs" ? form.sizes.begin() + lhs_end : form.sizes.end());
    Sizes places;
    const auto insert = [&](int64_t size, int64_t at) {
      sizes.insert(sizes.begin() + at, size);
      for (int64_t& place : places) place += place >= at;
      places.push_back(at);
    };
    for (const int64_t size : contracted) insert(size, d.Below(sizes.size() + 1));
    for (int64_t i = 0; i < batch; ++i) {
      insert(form.sizes[i], d.OneIn(4) ? d.Below(sizes.size() + 1) : i);
    }
    const auto split = places.end() - batch;
    attributes += StrCat(", ", side, "_batch_dims=", Braced({split, places.end()}), ", ", side,
                         "_contracting_dims=", Braced({places.begin(), split}));
    factors.push_back({type, sizes});
  }
  return d.Emit(form, "dot", d.MakeEach(factors), attributes);
}

Name Convolution(Draft& d, const Form& form) {
  if (form.rank() != 3 || form.count() == 0 || !IsFloat(form.type)) return {};
  const ElementType type = AnyFactorType(d, form.type);
  const int64_t window = 1 + d.Below(3);
  const int64_t low = d.Below(window);
  const int64_t features = d.AnySize();
  return d.Emit(form, "convolution",
                {d.Make({type, {form.sizes[0], form.sizes[1] + window - 1 - low, features}}),
                 d.Make({type, {window, features, form.sizes[2]}})},
                StrCat(", window={size=", window, " pad=", low, "_0}, dim_labels=b0f_0io->b0f"));
}

Name BatchNorm(Draft& d, const Form& form) {
  const bool is_wide = form.type == ElementType::kF32 || form.type == ElementType::kF64;
  if (form.rank() < 2 || form.count() == 0 || !is_wide) return {};
  const int64_t feature = d.Below(form.rank());
  const int64_t other = (feature + 1) % form.rank();
  const Form each = form.With(Sizes{form.sizes[feature]});
  const Forms results = {form, each, each};
  const std::string attributes = StrCat(", epsilon=0.001, feature_index=", feature);
  const auto bounded = [&](const Form& of) { return d.Emit(of, "tanh", {d.Make(of)}); };
  const auto variance = [&] { return d.Emit(each, "exponential", {bounded(each)}); };
  if (form.sizes[other] >= 3 && !d.OneIn(3)) {
    // The iota keeps the variance well above zero, so that even the one-pass formula is accurate.
    const Name x = d.Emit(
        form, "add", {bounded(form), d.Emit(form, "iota", {}, StrCat(", iota_dimension=", other))});
    const Name norm = d.Emit(TupleOf(results), "batch-norm-training",
                             {x, d.Make(each), d.Make(each)}, attributes);
    if (!d.in_fusion()) d.Element(norm, results, 1 + d.Below(2));
    return d.Element(norm, results, 0);
  }
  if (d.OneIn(2)) {
    return d.Emit(form, "batch-norm-inference",
                  {d.Make(form), d.Make(each), d.Make(each), d.Make(each), variance()}, attributes);
  }
  const Name gradients =
      d.Emit(TupleOf(results), "batch-norm-grad",
             {d.Make(form), d.Make(each), d.Make(each), variance(), d.Make(form)}, attributes);
  if (!d.in_fusion()) d.Element(gradients, results, 1 + d.Below(2));
  return d.Element(gradients, results, 0);
}

}  // namespace

Recipe AnyContraction(Draft& draft) {
  return draft.AnyOf<Recipe>(
      {Reduce, Reduce, ReduceWindow, Scatter, Dot, Dot, Convolution, BatchNorm, BatchNorm});
}

}  // namespace hlo::generate
