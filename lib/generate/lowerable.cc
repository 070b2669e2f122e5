// Recipes for the operations that many backends lack, and that the lowering passes are there for.

#include "lib/generate/draft.h"

namespace hlo::generate {
namespace {

using ElementType::kBF16, ElementType::kF32, ElementType::kF64, ElementType::kF8E4M3FN,
    ElementType::kF8E5M2FNUZ, ElementType::kPred, ElementType::kS32, ElementType::kS64,
    ElementType::kS8, ElementType::kU32, ElementType::kU64, ElementType::kU8;

bool IsUsualReal(ElementType type) { return type == kF32 || type == kF64 || type == kS32; }

Name Comparison(Draft& d, const Forms& forms, std::string_view direction) {
  d.Open(Scope::Kind::kCalled);
  Names sides;
  for (size_t i = 0; i < 2 * forms.size(); ++i) sides.push_back(d.Input(forms[i / 2].Scalar()));
  return d
      .Close(d.Emit("pred[]", "compare", {sides[0], sides[1]}, StrCat(", direction=", direction)))
      .name;
}

Name BatchedGather(Draft& d, const Form& form) {
  if (form.rank() != 2 || form.sizes[0] == 0) return {};
  const Form indices = {d.AnyOf({kS32, kU8, kS64}), {form.sizes[0], form.sizes[1]}};
  const Form table = form.With(Sizes{d.AnySize(), form.sizes[0]});
  return d.Emit(form, "gather", {d.Make(table), d.Make(indices)},
                ", offset_dims={}, collapsed_slice_dims={0}, start_index_map={0}, "
                "operand_batching_dims={1}, start_indices_batching_dims={0}, index_vector_dim=2, "
                "slice_sizes={1,1}");
}

Name SelectAndScatter(Draft& d, const Form& form) {
  if (form.rank() != 1 || !IsUsualReal(form.type)) return {};
  const Name select = Comparison(d, {form}, "GE");
  const Name add = d.Combiner(form.type, "add");
  return d.Emit(form, "select-and-scatter",
                {d.Input(form), d.Make(form), d.Splat(form.Scalar(), 0)},
                StrCat(", window={size=2 pad=1_0}, select=", select, ", scatter=", add));
}

Name TopK(Draft& d, const Form& form) {
  if (form.rank() == 0 || !IsUsualReal(form.type)) return {};
  Form operand = form;
  operand.sizes.back() += d.Below(3);
  const Forms forms = {form, form.With(kS32)};
  const std::string attributes = StrCat(", k=", form.sizes.back(), ", largest=", d.OneIn(2));
  const Name top = d.Emit(TupleOf(forms), "topk", {d.Input(operand)}, attributes);
  return d.Element(top, forms, form.type == kS32 ? d.Below(2) : 0);
}

Name Ranks(Draft& d, const Form& form) {
  if (form.rank() != 1 || form.type != kS32) return {};
  const Forms forms = {form, form};
  const Name iota = d.Emit(form, "iota", {}, ", iota_dimension=0");
  Name keys = d.Make(form);
  for (int i = 0; i < 2; ++i) {
    const std::string attributes =
        ", dimensions={0}, is_stable=true, to_apply=" + Comparison(d, forms, "LT");
    keys = d.Element(d.Emit(TupleOf(forms), "sort", {keys, iota}, attributes), forms, 1);
  }
  return keys;
}

Name Scan(Draft& d, const Form& form) {
  if (form.rank() == 0 || !IsUsualReal(form.type)) return {};
  const Form carry = form.With(Sizes(form.sizes.begin() + 1, form.sizes.end()));
  d.Open(Scope::Kind::kCalled);
  const Name next = d.Emit(carry, "subtract", {d.Input(carry), d.Input(carry)});
  const Name step = d.Close(d.Emit(TupleOf({carry, carry}), "tuple", {next, next})).name;
  const Forms forms = {form, carry};
  const std::string attributes =
      StrCat(", dimensions={0}, num_carries=1, is_reverse=", d.OneIn(2), ", to_apply=", step);
  return d.Element(d.Emit(TupleOf(forms), "scan", d.MakeEach(forms), attributes), forms, 0);
}

Name RunningTotal(Draft& d, const Form& form) {
  if (form.rank() != 1 || form.type != kS32 || form.count() == 0) return {};
  const int64_t rest = form.sizes[0] - 1;
  const std::string padding = d.OneIn(2) ? StrCat(rest, "_0") : StrCat("0_", rest);
  const Name combiner = d.Combiner(form.type, d.AnyOf({"add", "maximum", "multiply"}));
  return d.Emit(form, "reduce-window", {d.Make(form), d.Make(form.Scalar())},
                StrCat(", window={size=", rest + 1, " pad=", padding, "}, to_apply=", combiner));
}

// A heavy diagonal keeps a matrix well conditioned and positive definite.
Name HeavyMatrix(Draft& d, ElementType type, int64_t order) {
  const Form form = {type, {order, order}};
  const Name diagonal = d.Emit(form.With(kPred), "compare",
                               {d.Emit(form.With(kS32), "iota", {}, ", iota_dimension=0"),
                                d.Emit(form.With(kS32), "iota", {}, ", iota_dimension=1")},
                               ", direction=EQ");
  return d.Emit(form, "select", {diagonal, d.Splat(form, 9), d.Splat(form, 1)});
}

Name Solve(Draft& d, const Form& form) {
  if (form.rank() != 2 || (form.type != kF32 && form.type != kF64)) return {};
  const bool left = d.OneIn(2);
  const bool lower = d.OneIn(2);
  const int64_t order = form.sizes[left ? 0 : 1];
  const Name factor = d.Emit(form.With(Sizes{order, order}), "cholesky",
                             {HeavyMatrix(d, form.type, order)}, StrCat(", lower=", lower));
  const char* transpose = d.AnyOf({"NO_TRANSPOSE", "TRANSPOSE"});
  return d.Emit(form, "triangular-solve", {factor, d.Splat(form, 3)},
                StrCat(", left_side=", left, ", lower=", lower, ", transpose_a=", transpose));
}

Name Factor(Draft& d, const Form& form) {
  if (form.rank() != 1 || form.type != kF64) return {};
  const Forms forms = {form.With(Sizes{form.sizes[0], form.sizes[0]}), form};
  const char* call = d.AnyOf({R"(, custom_call_target="Qr")",
                              R"(, custom_call_target="Eigh", backend_config="1,1,15,1e-12")"});
  return d.Element(
      d.Emit(TupleOf(forms), "custom-call", {HeavyMatrix(d, form.type, form.sizes[0])}, call),
      forms, 1);
}

Name RaggedDot(Draft& d, const Form& form) {
  if (form.rank() != 2 || !IsUsualReal(form.type)) return {};
  const int64_t depth = d.AnySize();
  return d.Emit(form, "ragged-dot",
                {d.Make(form.With(Sizes{form.sizes[0], depth})),
                 d.Make(form.With(Sizes{2, depth, form.sizes[1]})), d.AnyConstant({kS32, {2}})},
                ", lhs_contracting_dims={1}, rhs_contracting_dims={1}, lhs_ragged_dims={0}, "
                "rhs_group_dims={0}");
}

Name GroupedConvolution(Draft& d, const Form& form) {
  if (form.rank() != 3 || form.sizes[2] % 2 != 0 || form.type != kF32) return {};
  const bool by_batch = d.OneIn(2);
  const Form input =
      form.With(Sizes{form.sizes[0] * (by_batch ? 2 : 1), form.sizes[1] + 1, by_batch ? 1 : 2});
  return d.Emit(form, "convolution", {d.Make(input), d.Make(form.With(Sizes{2, 1, form.sizes[2]}))},
                StrCat(", window={size=2}, dim_labels=b0f_0io->b0f, ",
                       by_batch ? "batch" : "feature", "_group_count=2"));
}

Name RandomBitsOf(Draft& d, const Form& form) {
  if (!IsInteger(form.type) || BitWidth(form.type) < 8) return {};
  const Forms forms = {{kU64, {2 + d.Below(2)}}, form};
  const std::string algorithm =
      StrCat(", algorithm=", d.AnyOf({"rng_default", "rng_three_fry", "rng_philox"}));
  return d.Element(d.Emit(TupleOf(forms), "rng-bit-generator", {d.Make(forms[0])}, algorithm),
                   forms, 1);
}

// These three see each bit of their floats, so those are inputs, which no pass rounds.
Name TotalOrder(Draft& d, const Form& form) {
  if (form.type != kPred) return {};
  const Form floats = form.With(d.AnyOf({kF32, kBF16, kF8E4M3FN, kF8E5M2FNUZ}));
  return d.Emit(form, "compare", {d.Input(floats), d.Input(floats)},
                ", direction=LT, type=TOTALORDER");
}

Name Pieces(Draft& d, const Form& form) {
  if (form.type != kU32 && form.type != kS32) return {};
  Form bytes = form.With(kU8);
  bytes.sizes.push_back(4);
  if (form.rank() == 0 || form.sizes.back() != 2)
    return d.Emit(form, "bitcast-convert", {d.Make(bytes)});
  return d.Emit(form, "bitcast-convert",
                {d.Input({kF64, {form.sizes.begin(), form.sizes.end() - 1}})});
}

Name StochasticConvert(Draft& d, const Form& form) {
  if (form.type != kS32 && form.type != kS8) return {};
  const Name x = d.Emit(StrCat(form.With(kF32)), "copy", {d.Input(form.With(kF32))});
  const Name bits = d.Emit(StrCat(form.With(kU32)), "copy", {d.Make(form.With(kU32))});
  return d.Emit(form, "stochastic-convert", {x, bits});
}

// Twice, so that there is something to combine and to order.
Name Exchange(Draft& d, const Form& form) {
  if (form.rank() == 0 || form.sizes[0] == 0 || !IsUsualReal(form.type)) return {};
  const std::string_view opcode =
      d.AnyOf({"all-gather", "all-to-all", "collective-permute", "reduce-scatter"});
  std::string attributes = opcode == "collective-permute"
                               ? ", source_target_pairs={{0,0}}"
                               : ", replica_groups={{0}}, dimensions={0}";
  if (opcode == "reduce-scatter") attributes += ", to_apply=" + d.Combiner(form.type, "add");
  return d.Emit(form, "add",
                {d.Emit(form, opcode, {d.Make(form)}, attributes),
                 d.Emit(form, opcode, {d.Make(form)}, attributes)});
}

}  // namespace

Recipe AnyLowerable(Draft& draft) {
  if (draft.in_fusion() || draft.has_run_time_sizes()) return AnyArithmetic(draft);
  return draft.AnyOf<Recipe>({BatchedGather, SelectAndScatter, TopK, Ranks, Scan, RunningTotal,
                              Solve, Factor, RaggedDot, GroupedConvolution, RandomBitsOf,
                              TotalOrder, Pieces, StochasticConvert, Exchange});
}

}  // namespace hlo::generate
