// The operators of lib/build/elementwise.h, which instructions and values both have.

#pragma once

#include "lib/build/build.h"
#include "tools/python/rewriting.h"

namespace hlo::python {

// All but == and !=.
template <typename Class>
void AddOperators(Class& bound) {
  using Binary = Value (*)(const Value&, const Value&);
  const auto add_both_ways = [&](std::string_view name, Binary apply) {
    bound.def(
        StrCat("__", name, "__").c_str(),
        [apply](const Value& self, const Value& other) { return apply(self, other); },
        nb::is_operator());
    bound.def(
        StrCat("__r", name, "__").c_str(),
        [apply](const Value& self, const Value& other) { return apply(other, self); },
        nb::is_operator());
  };
  add_both_ways("add", hlo::operator+);
  add_both_ways("sub", hlo::operator-);
  add_both_ways("mul", hlo::operator*);
  add_both_ways("truediv", hlo::operator/);
  add_both_ways("mod", hlo::operator%);
  add_both_ways("and", hlo::operator&);
  add_both_ways("or", hlo::operator|);
  add_both_ways("xor", hlo::operator^);
  add_both_ways("lshift", hlo::operator<<);
  add_both_ways("rshift", hlo::operator>>);
  add_both_ways("pow", Pow);
  add_both_ways("matmul", MatMul);
  bound.def(
      "__lt__", [](const Value& a, const Value& b) { return a < b; }, nb::is_operator());
  bound.def(
      "__le__", [](const Value& a, const Value& b) { return a <= b; }, nb::is_operator());
  bound.def(
      "__gt__", [](const Value& a, const Value& b) { return a > b; }, nb::is_operator());
  bound.def(
      "__ge__", [](const Value& a, const Value& b) { return a >= b; }, nb::is_operator());
  bound.def("__neg__", [](const Value& x) { return -x; });
  bound.def("__invert__", [](const Value& x) { return ~x; });
  bound.def("__abs__", &Abs);
  bound.def("__getitem__", [](const Value& tuple, int64_t index) {
    const bool is_tuple = tuple.shape().is_tuple();
    const int64_t size = is_tuple ? tuple.shape().tuple_size() : 0;
    // This is what ends `a, b = state`.
    if (is_tuple && (index < -size || index >= size)) throw nb::index_error();
    return tuple[index < 0 ? index + size : index];
  });
  // Makes a NumPy scalar on the left leave the operation to this class.
  bound.attr("__array_ufunc__") = nb::none();
}

}  // namespace hlo::python
