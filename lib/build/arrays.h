// Making arrays and tuples, and moving their elements about. A function that would change nothing
// gives its operand back. Where one takes a single dimension, -1 is the last.

#pragma once

#include <cstdint>
#include <limits>

#include "absl/functional/function_ref.h"
#include "lib/build/value.h"

namespace hlo {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

Value Constant(Literal literal);
// A plain number, or a scalar of any type, as a scalar of `type`.
Value Scalar(ElementType type, const Value& number);
// That scalar at every place of an array.
Value Splat(ElementType type, IntSpan sizes, const Value& number);
Value Splat(Shape shape, const Value& number);
Value SplatLike(const Value& model, const Value& number);
Value ZerosLike(const Value& model);
Value Iota(ElementType type, IntSpan sizes, int64_t dimension);
// s32, or s64 if that cannot count to `limit`.
ElementType IndexTypeFor(int64_t limit);
// The integer types of 1, 2, 4 and so on to 64 bits.
ElementType SignedType(int bits);
ElementType UnsignedType(int bits);

Value Tuple(Values elements);
// The elements of a tuple, or an array alone. Pack is the reverse.
Values Unpack(const Value& value);
Value Pack(Values elements);
// A tuple if `model` is one, even of one element.
Value PackLike(Shape model, Values elements);
// `change` of an array, or the tuple of that for each array of a tuple.
Value EachOf(const Value& value, absl::FunctionRef<Value(const Value&)> change);
Values Joined(Values first, const Values& second);

// Dimension d of `x` becomes dimension `dimensions[d]` of the result.
Value Broadcast(const Value& x, IntSpan sizes, IntSpan dimensions);
// As in NumPy: the last dimensions meet, and those of size 1 stretch.
Value BroadcastTo(const Value& x, IntSpan sizes);
Value Reshape(const Value& x, IntSpan sizes);
// Inserts or removes one dimension of size 1. `dimension` counts in the array that has it.
Value ExpandDim(const Value& x, int64_t dimension);
Value Squeeze(const Value& x, int64_t dimension);
// Dimension d of the result is dimension `permutation[d]` of `x`.
Value Transpose(const Value& x, IntSpan permutation);
Value MoveDim(const Value& x, int64_t from, int64_t to);
Value Reverse(const Value& x, IntSpan dimensions);
Value Concatenate(Values pieces, int64_t dimension);

Value Slice(const Value& x, SliceRanges ranges);
Value Pad(const Value& x, const Value& fill, Padding padding);
// Starts are integer scalars of any types, or plain numbers. As ever, they are clamped.
Value DynamicSlice(const Value& x, const Values& starts, IntSpan sizes);
Value DynamicUpdateSlice(const Value& x, const Value& update, const Values& starts);
// The same four along one dimension, with all of the others.
Value SliceIn(const Value& x, int64_t dimension, SliceRange range);
Value PadIn(const Value& x, const Value& fill, int64_t dimension, PaddingDimension padding);
Value DynamicSliceIn(const Value& x, int64_t dimension, const Value& start, int64_t size = 1);
Value DynamicUpdateSliceIn(const Value& x, const Value& update, int64_t dimension,
                           const Value& start);

// The sizes of `x`, with another for one dimension.
Dimensions SizesWith(const Value& x, int64_t dimension, int64_t size);
// The number of a dimension of `x` that may be counted from the end.
int64_t DimensionOf(const Value& x, int64_t dimension);
// Just `dimensions=`.
Attributes WithDimensions(IntSpan dimensions);

}  // namespace hlo
