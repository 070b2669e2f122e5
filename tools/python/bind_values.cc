// The class Value, and the functions of lib/build under Python's names, for hlo_opt.ops.

#include <string>
#include <utility>
#include <vector>

#include "lib/build/build.h"
#include "tools/python/bindings.h"
#include "tools/python/operators.h"

namespace hlo::python {
namespace {

using In = const Value&;
using Triples = std::vector<std::tuple<int64_t, int64_t, int64_t>>;
template <typename... Arguments>
using Lambda = nb::typed<nb::callable, nb::object(Arguments...)>;
using Lambda1 = Lambda<BoundValue>;
using Lambda2 = Lambda<BoundValue, BoundValue>;

// A Python function of values, as lib/build takes one.
auto Traced(nb::handle function) {
  return [function](const auto&... arguments) {
    return Rewriting::ImportResult(function(Rewriting::Export(arguments)...));
  };
}

template <typename Triple>
std::vector<Triple> ListOf(const Triples& triples) {
  std::vector<Triple> list;
  for (const auto& [first, second, third] : triples) list.push_back({first, second, third});
  return list;
}

Value ApplyElementwise(std::string_view name, Values operands) {
  const Opcode opcode = OpcodeNamed(name);
  if (!IsElementwise(opcode) || std::ssize(operands) != Info(opcode).operand_count) {
    return Invalid(opcode, " is not an elementwise operation of ", operands.size(), " operands");
  }
  return Elementwise(opcode, std::move(operands));
}

Value ApplyLikeHandle(const InstructionHandle& handle, Values operands) {
  const Instruction& model = Rewriting::Usable(handle);
  if (model.operand_count() == 0 || model.is_opaque() || model.Is(Opcode::kFusion)) {
    return Invalid(model.opcode(), " '", model.name(), "' cannot be applied to other operands");
  }
  return ApplyLike(model, std::move(operands),
                   HasTrait(model.opcode(), kNeedsShape) ? model.shape() : Shape());
}

Value EncodedConstant(const nb::bytes& npy, std::string_view type, IntSpan sizes) {
  // The splat checks the sizes.
  const Value model = Splat(ArrayTypeNamed(type), sizes, 0);
  return model.ok() ? Constant(FromEncoded(npy, model.shape())) : model;
}

void BindValueClass(nb::module_& native) {
  nb::class_<BoundValue> bound(native, "Value", "An operation that a pass has not built yet.");
  AddOperators(bound);
  bound
      .def_prop_ro("shape",
                   [](In self) {
                     RaiseIfError(self.status());
                     return self.shape();
                   })
      .def(
          "__eq__", [](In a, In b) { return a == b; }, nb::is_operator(),
          nb::sig("def __eq__(self, other: object, /) -> typing.Any"))
      .def(
          "__ne__", [](In a, In b) { return a != b; }, nb::is_operator(),
          nb::sig("def __ne__(self, other: object, /) -> typing.Any"))
      .def("__bool__",
           [](const BoundValue& /*self*/) -> bool {
             throw nb::type_error("a Value is only known at run time; use ops.select or ops.cond");
           })
      .def("__repr__", [](In self) {
        return Text(StrCat("<Value ", self.ok() ? ToString(self.shape()) : "(stale)", '>'));
      });
}

void BindElementwise(nb::module_& ops) {
  const std::pair<const char*, Value (*)(In)> unary[] = {
      {"abs", Abs},     {"ceil", Ceil}, {"conj", Conj},    {"cos", Cos},   {"exp", Exp},
      {"floor", Floor}, {"imag", Imag}, {"is_nan", IsNan}, {"log", Log},   {"real", Real},
      {"rsqrt", Rsqrt}, {"sign", Sign}, {"sin", Sin},      {"sqrt", Sqrt}, {"tanh", Tanh}};
  for (const auto& [name, function] : unary) ops.def(name, function, "x"_a);
  ops.def("maximum", &Max, "a"_a, "b"_a);
  ops.def("minimum", &Min, "a"_a, "b"_a);
  ops.def("make_complex", &Complex, "real"_a, "imag"_a);
  ops.def(
      "equal", [](In a, In b) { return a == b; }, "a"_a, "b"_a);
  ops.def("select", &Select, "predicate"_a, "if_true"_a, "if_false"_a);
  ops.def(
      "convert", [](In x, std::string_view type) { return Scalar(ArrayTypeNamed(type), x); }, "x"_a,
      "element_type"_a);
  ops.def(
      "bitcast_convert",
      [](In x, std::string_view type) { return BitcastConvert(x, ArrayTypeNamed(type)); }, "x"_a,
      "element_type"_a);
  ops.def("elementwise", &ApplyElementwise, "opcode"_a, "operands"_a, "Any elementwise opcode.");
}

void BindArrays(nb::module_& ops) {
  ops.def(
      "splat",
      [](std::string_view type, IntSpan sizes, In x) {
        return Splat(ArrayTypeNamed(type), sizes, x);
      },
      "element_type"_a, "sizes"_a, "number"_a);
  ops.def("splat_like", &SplatLike, "model"_a, "number"_a);
  ops.def("zeros_like", &ZerosLike, "model"_a);
  ops.def(
      "iota",
      [](std::string_view type, IntSpan sizes, int64_t d) {
        return Iota(ArrayTypeNamed(type), sizes, d);
      },
      "element_type"_a, "sizes"_a, "dimension"_a);
  ops.def("make_tuple", &Tuple, "elements"_a);
  ops.def("broadcast", &Broadcast, "x"_a, "sizes"_a, "dimensions"_a);
  ops.def("broadcast_to", &BroadcastTo, "x"_a, "sizes"_a);
  ops.def("reshape", &Reshape, "x"_a, "sizes"_a);
  ops.def("expand_dim", &ExpandDim, "x"_a, "dimension"_a);
  ops.def("squeeze", &Squeeze, "x"_a, "dimension"_a);
  ops.def("transpose", &Transpose, "x"_a, "permutation"_a);
  ops.def("move_dim", &MoveDim, "x"_a, "source"_a, "destination"_a);
  ops.def("reverse", &Reverse, "x"_a, "dimensions"_a);
  ops.def("concatenate", &Concatenate, "pieces"_a, "dimension"_a);
  ops.def(
      "slice", [](In x, const Triples& ranges) { return Slice(x, ListOf<SliceRange>(ranges)); },
      "x"_a, "ranges"_a, "A start, a limit and a stride for each dimension.");
  ops.def(
      "slice_in",
      [](In x, int64_t d, int64_t start, int64_t limit, int64_t stride) {
        return SliceIn(x, d, {start, limit, stride});
      },
      "x"_a, "dimension"_a, "start"_a, "limit"_a, "stride"_a = 1);
  ops.def(
      "pad",
      [](In x, In fill, const Triples& padding) {
        return Pad(x, fill, ListOf<PaddingDimension>(padding));
      },
      "x"_a, "fill"_a, "padding"_a, "Low, high and interior for each dimension.");
  ops.def("dynamic_slice", &DynamicSlice, "x"_a, "starts"_a, "sizes"_a);
  ops.def("dynamic_update_slice", &DynamicUpdateSlice, "x"_a, "update"_a, "starts"_a);
  ops.def("dynamic_slice_in", &DynamicSliceIn, "x"_a, "dimension"_a, "start"_a, "size"_a = 1);
  ops.def("dynamic_update_slice_in", &DynamicUpdateSliceIn, "x"_a, "update"_a, "dimension"_a,
          "start"_a);
  ops.def("apply_like", &ApplyLikeHandle, "model"_a, "operands"_a,
          "The opcode, attributes and callees of `model` on other operands.");
}

void BindMatrices(nb::module_& ops) {
  using Sides = std::pair<IntList, IntList>;
  ops.def(
      "dot",
      [](In lhs, In rhs, const Sides& contracting, const Sides& batch,
         std::optional<std::string_view> type) {
        return Dot(lhs, rhs, {batch.first, contracting.first, batch.second, contracting.second},
                   type ? ArrayTypeNamed(*type) : lhs.type());
      },
      "lhs"_a, "rhs"_a, "contracting"_a, "batch"_a = Sides(), "element_type"_a = nb::none(),
      "Each of `contracting` and `batch` has the dimensions of the left and of the right.");
  const std::pair<const char*, Value (*)(In)> unary[] = {{"adjoint", Adjoint},
                                                         {"column_iota", ColumnIota},
                                                         {"identity_like", IdentityLike},
                                                         {"row_iota", RowIota},
                                                         {"transposed", Transposed}};
  for (const auto& [name, function] : unary) ops.def(name, function, "m"_a);
  ops.def("row", &Row, "m"_a, "i"_a);
  ops.def("column", &Column, "m"_a, "j"_a);
  ops.def("set_row", &SetRow, "m"_a, "i"_a, "row"_a);
  ops.def("set_column", &SetColumn, "m"_a, "j"_a, "column"_a);
}

void BindFunctions(nb::module_& ops) {
  ops.def("sum", &Sum, "x"_a, "dimensions"_a);
  ops.def("any", &Any, "x"_a, "dimensions"_a);
  ops.def("all", &All, "x"_a, "dimensions"_a);
  ops.def(
      "reduce",
      [](In x, In initial, IntSpan dimensions, const Lambda2& combine) {
        return Reduce(x, initial, dimensions, Traced(combine));
      },
      "x"_a, "initial"_a, "dimensions"_a, "combine"_a);
  ops.def(
      "sort", [](In x, int64_t d, const Lambda2& less) { return Sort(x, d, Traced(less)); }, "x"_a,
      "dimension"_a, "less"_a);
  ops.def(
      "for_loop",
      [](int64_t count, In initial, const Lambda2& body) {
        return For(count, initial, Traced(body));
      },
      "count"_a, "initial"_a, "body"_a, "state = body(i, state) for each i below `count`.");
  ops.def(
      "while_loop",
      [](In initial, const Lambda1& condition, const Lambda1& body) {
        return While(initial, Traced(condition), Traced(body));
      },
      "initial"_a, "condition"_a, "body"_a);
  ops.def(
      "cond",
      [](In predicate, const Lambda<>& if_true, const Lambda<>& if_false) {
        return If(predicate, Traced(if_true), Traced(if_false));
      },
      "predicate"_a, "if_true"_a, "if_false"_a);
  ops.def(
      "fuse",
      [](std::string_view kind, const Lambda<>& body) {
        return Fuse(static_cast<FusionKind>(Choose("kind", kind, Spellings(FusionKind()))),
                    Traced(body));
      },
      "kind"_a, "body"_a, "What `body` computes, as a fusion of a kind such as 'kLoop'.");
}

}  // namespace

void BindValues(nb::module_& native) {
  BindValueClass(native);
  native.def("constant", &EncodedConstant);
  nb::module_ ops = native.def_submodule("ops");
  BindElementwise(ops);
  BindArrays(ops);
  BindMatrices(ops);
  BindFunctions(ops);
}

}  // namespace hlo::python
