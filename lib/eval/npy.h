// NumPy's .npy files.
//
// NumPy lacks some element types. Those are written as the smallest type of its own that holds
// their values: bf16 and the smaller floats as f32, and integers narrower than a byte as one byte.

#pragma once

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "lib/support/status.h"
#include "lib/types/literal.h"

namespace hlo {

// The contents of a file that holds the live elements of a known array.
std::string EncodeNpy(const Literal& array);

// The value of a file's contents, which must be an array of `shape`. A dynamic dimension may be
// smaller. Either order of dimensions and of bytes is accepted, and for a float type that NumPy
// lacks also its raw bits, as the package ml_dtypes saves them. A value that the
// element type cannot hold is refused, though a float is rounded.
absl::StatusOr<Literal> DecodeNpy(std::string_view contents, Shape shape);

// The same for a file that `read` gives block by block, with a count of 0 at its end. Reading stops
// early if the file is longer than any that holds an array of `shape`.
absl::StatusOr<Literal> ReadNpy(
    Shape shape, absl::FunctionRef<absl::StatusOr<size_t>(absl::Span<char> block)> read);

}  // namespace hlo
