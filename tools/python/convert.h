// Errors, texts and arrays on their way between C++ and Python. All of it needs the GIL.

#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "lib/ir/attribute_values.h"
#include "lib/ir/opcode.h"
#include "lib/support/status.h"
#include "lib/types/literal.h"

namespace hlo::python {

namespace nb = nanobind;
using nb::literals::operator""_a;

// A class of hlo_opt/_errors.py.
nb::object ErrorClass(const char* name);

// With the whole diagnostic.
[[noreturn]] void Raise(const absl::Status& status, const char* error_class = "Error");

inline void RaiseIfError(const absl::Status& status) {
  if (!status.ok()) Raise(status);
}

template <typename T>
T ValueOrRaise(absl::StatusOr<T> result) {
  RaiseIfError(result.status());
  return *std::move(result);
}

// Bytes that are not UTF-8 become lone surrogates, which `load` turns back.
nb::str Text(std::string_view text);

inline std::string_view View(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

// The position of `word` among `choices`. It raises an error that lists them.
size_t Choose(std::string_view what, std::string_view word, SpellingList choices);
Opcode OpcodeNamed(std::string_view name);
ElementType ArrayTypeNamed(std::string_view name);

// A NumPy array, a tuple of such, or None for a token.
nb::object ToArrays(const Literal& literal);
// From what hlo_opt/_arrays.py encodes: the bytes of a .npy file, a tuple of such, or None.
Literal FromEncoded(nb::handle encoded, const Shape& shape);

}  // namespace hlo::python
