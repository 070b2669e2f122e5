// Recipes for operations that move elements about.

#include <algorithm>

#include "lib/generate/draft.h"

namespace hlo::generate {
namespace {

std::string DimensionsAre(const Sizes& dimensions) { return ", dimensions=" + Braced(dimensions); }

Name Broadcast(Draft& d, const Form& form) {
  Sizes kept;
  Form operand = form.Scalar();
  for (int64_t i = 0; i < form.rank(); ++i) {
    if (d.OneIn(2)) continue;
    kept.push_back(i);
    operand.sizes.push_back(form.sizes[i]);
  }
  return d.Emit(form, "broadcast", {d.Make(operand)}, DimensionsAre(kept));
}

Name Reshape(Draft& d, const Form& form) {
  Sizes sizes = form.sizes;
  const int64_t at = d.Below(form.rank());
  if (sizes.size() < 3 && d.OneIn(2)) {
    const int64_t factor = !sizes.empty() && sizes[at] % 2 == 0 && d.OneIn(2) ? 2 : 1;
    if (factor != 1) sizes[at] /= factor;
    sizes.insert(sizes.begin() + at, factor);
  } else if (at > 0) {
    sizes[at - 1] *= sizes[at];
    sizes.erase(sizes.begin() + at);
  } else if (d.OneIn(2)) {
    std::reverse(sizes.begin(), sizes.end());
  } else {
    std::erase(sizes, 1);
  }
  return d.Emit(form, "reshape", {d.Make(form.With(sizes))});
}

Name Transpose(Draft& d, const Form& form) {
  if (form.rank() < 2) return {};
  const Sizes order = d.AnyPermutation(form.rank());
  Form operand = form;
  for (int64_t i = 0; i < form.rank(); ++i) operand.sizes[order[i]] = form.sizes[i];
  return d.Emit(form, "transpose", {d.Make(operand)}, DimensionsAre(order));
}

Name SumOfReshapes(Draft& d, const Form& form) {
  if (form.rank() < 2 || form.type == ElementType::kPred) return {};
  const Form flat = form.With(Sizes{form.count()});
  return d.Emit(form, "add",
                {d.Emit(form, "reshape", {d.Make(flat)}), d.Emit(form, "reshape", {d.Make(flat)})});
}

Name Reverse(Draft& d, const Form& form) {
  if (form.rank() == 0) return {};
  const int64_t dimension = d.Below(form.rank());
  return d.Emit(form, "reverse", {d.Make(form)}, DimensionsAre({dimension}));
}

// The last live row of an array whose run-time size is less than its bound.
Name LastLiveRow(Draft& d, const Form& form) {
  if (!d.has_run_time_sizes() || form.rank() == 0 || form.sizes[0] != 1) return {};
  Form rows = {form.type, form.sizes, /*is_dynamic=*/true};
  rows.sizes[0] = 3;
  Names ranges;
  for (const int64_t size : form.sizes) ranges.push_back(StrCat("[0:", size, ']'));
  const Name backwards = d.Emit(rows, "reverse", {d.Make(rows)}, DimensionsAre({0}));
  return d.Emit(form, "slice", {backwards}, StrCat(", slice={", StrJoin(ranges, ", "), '}'));
}

Name Slice(Draft& d, const Form& form) {
  if (form.rank() == 0) return {};
  Form operand = form;
  Names ranges;
  for (int64_t& size : operand.sizes) {
    const int64_t start = d.AnyOf({0, 0, 1, 2});
    const int64_t stride = d.AnyOf({1, 1, 1, 2});
    ranges.push_back(StrCat('[', start, ':', start + size * stride, ':', stride, ']'));
    size = start + size * stride + d.Below(2);
  }
  return d.Emit(form, "slice", {d.Make(operand)}, StrCat(", slice={", StrJoin(ranges, ", "), '}'));
}

Name Concatenate(Draft& d, const Form& form) {
  if (form.rank() == 0) return {};
  const int64_t dimension = d.Below(form.rank());
  Forms pieces;
  int64_t rest = form.sizes[dimension];
  for (int64_t count = d.AnyOf({1, 2, 2, 2, 3}); count > 0; --count) {
    pieces.push_back(form);
    pieces.back().sizes[dimension] = count == 1 ? rest : d.Below(rest + 1);
    rest -= pieces.back().sizes[dimension];
  }
  return d.Emit(form, "concatenate", d.MakeEach(pieces), DimensionsAre({dimension}));
}

Name Pad(Draft& d, const Form& form) {
  if (form.rank() == 0) return {};
  Form operand = form;
  Names paddings;
  for (int64_t& size : operand.sizes) {
    const int64_t low = std::min<int64_t>(size, d.AnyOf({0, 0, 1, 2, -1}));
    int64_t high = std::min<int64_t>(size - low, d.AnyOf({0, 0, 1, -1}));
    size -= low + high;
    const bool has_interior = size > 1 && d.OneIn(5);
    if (has_interior) {
      high += 1 - size % 2;
      size = (size + 1) / 2;
    }
    paddings.push_back(StrCat(low, '_', high, has_interior ? "_1" : "_0"));
  }
  return d.Emit(form, "pad",
                {d.Make(operand), d.OneIn(4) ? d.Make(form.Scalar()) : d.Splat(form.Scalar(), 0)},
                StrCat(", padding=", StrJoin(paddings, "x")));
}

void AddStarts(Draft& d, int64_t rank, Names& operands) {
  const Form index = {ElementType::kS32};
  for (; rank > 0; --rank) operands.push_back(d.OneIn(2) ? d.AnyConstant(index) : d.Make(index));
}

Name DynamicSlice(Draft& d, const Form& form) {
  if (form.rank() == 0) return {};
  Form operand = form;
  for (int64_t& size : operand.sizes) size += d.Below(3);
  Names operands = {d.Make(operand)};
  AddStarts(d, form.rank(), operands);
  return d.Emit(form, "dynamic-slice", operands, ", dynamic_slice_sizes=" + Braced(form.sizes));
}

Name DynamicUpdate(Draft& d, const Form& form) {
  if (form.rank() == 0) return {};
  Form update = form;
  for (int64_t& size : update.sizes) size = d.OneIn(2) ? size : (size + 1) / 2;
  Names operands = {d.OneIn(3) ? d.Splat(form, 0) : d.Make(form), d.Make(update)};
  AddStarts(d, form.rank(), operands);
  return d.Emit(form, "dynamic-update-slice", operands);
}

Name Gather(Draft& d, const Form& form) {
  if (form.rank() != 2) return {};
  const Form table = form.With(Sizes{d.AnySize(), form.sizes[1]});
  return d.Emit(form, "gather", {d.Make(table), d.Make({ElementType::kS32, {form.sizes[0], 1}})},
                StrCat(", offset_dims={1}, collapsed_slice_dims={0}, start_index_map={0}",
                       ", index_vector_dim=1, slice_sizes={1,", form.sizes[1], '}'));
}

Name Sort(Draft& d, const Form& form) {
  if (form.rank() == 0) return {};
  const Forms forms = {form.With(ElementType::kS32), form, form.With(d.AnyType())};
  d.Open(Scope::Kind::kCalled);
  Names keys;
  for (size_t i = 0; i < 2 * forms.size(); ++i) keys.push_back(d.Input(forms[i / 2].Scalar()));
  const Name less = d.Close(d.Emit("pred[]", "compare", {keys[0], keys[1]}, ", direction=LT")).name;
  const std::string attributes =
      StrCat(DimensionsAre({d.Below(form.rank())}), ", is_stable=true, to_apply=", less);
  return d.Element(d.Emit(TupleOf(forms), "sort", d.MakeEach(forms), attributes), forms, 1);
}

}  // namespace

Name Bitcast(Draft& d, const Form& form) {
  if (!d.has_bitcasts() || form.rank() == 0 || BitWidth(form.type) < 8) return {};
  const int64_t rows = form.count() % 2 == 0 ? 2 : form.count() % 3 == 0 ? 3 : 1;
  const Form operand = form.With(Sizes{rows, form.count() / rows});
  if (!d.may_nest() || d.in_fusion() || d.OneIn(2)) {
    return d.Emit(form, "bitcast", {d.Make(operand)});
  }
  // A callee reads the layout, and its argument has a twin that may lie otherwise.
  const bool is_fused = d.OneIn(2);
  d.Open(is_fused ? Scope::Kind::kFused : Scope::Kind::kCalled);
  const Name reader = d.Close(d.Emit(form, "bitcast", {d.Input(operand)})).name;
  const Name source = d.Make(operand);
  const Names twins = {d.Emit(operand, "reverse", {source}, DimensionsAre({0})),
                       d.Emit(operand, "reverse", {source}, DimensionsAre({0}))};
  return d.Emit(form, is_fused ? "fusion" : "call", {twins[1]},
                StrCat(is_fused ? ", kind=kLoop, calls=" : ", to_apply=", reader));
}

Recipe AnyMovement(Draft& draft) {
  return draft.AnyOf<Recipe>({Broadcast, Broadcast, Reshape, Reshape, Reshape, Transpose, Transpose,
                              Reverse, Slice, Slice, Concatenate, Pad, DynamicSlice, DynamicUpdate,
                              Gather, Sort, SumOfReshapes, LastLiveRow, LastLiveRow});
}

}  // namespace hlo::generate
