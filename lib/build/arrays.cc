#include "lib/build/arrays.h"

#include <algorithm>
#include <cmath>

#include "lib/build/elementwise.h"
#include "lib/support/limits.h"
#include "lib/types/integer_range.h"

namespace hlo {
namespace {

Value ApplyWithSizes(Opcode opcode, Values operands, Attributes attributes, ElementType type,
                     IntSpan sizes) {
  if (Value error = FirstError(operands); !error.is_null()) return error;
  if (std::ssize(sizes) > kMaxRank) {
    return Unsupported("that takes an array of over ", kMaxRank, " dimensions");
  }
  if (!IsArrayType(type) || std::ranges::any_of(sizes, [](int64_t size) { return size < 0; })) {
    return Invalid(opcode, " cannot give ", type, '[', StrJoin(sizes, ","), ']');
  }
  return Apply(opcode, std::move(operands), attributes, Shape::Array(type, sizes));
}

bool HasDimension(int64_t rank, int64_t d) { return d >= -rank && d < rank; }

Value NoSuchDimension(const Value& x, int64_t d) {
  return x.ok() ? Invalid(x.shape().ToStringWithoutLayout(), " has no dimension ", d) : x;
}

// `number` is an s64, a u64 or an f64.
Value TypedNumber(ElementType type, const Literal& number) {
  const double real = number.GetDouble(0);
  if (!IsInteger(type)) return Constant(Literal::Scalar(type, real));
  const IntegerRange range(type);
  const bool is_real = IsFloat(number.shape().element_type());
  const int64_t whole = is_real ? static_cast<int64_t>(range.Saturate(real)) : number.GetInt(0);
  const Literal typed = Literal::IntScalar(type, whole);
  if (typed.GetInt(0) == whole && typed.GetDouble(0) == real) return Constant(typed);
  return Invalid(type, " cannot hold ", is_real ? ToString(real) : ToString(whole));
}

// Starts of one type, which holds each of them.
Values WithStarts(Values operands, const Values& starts) {
  ElementType type = ElementType::kS32;
  bool typed = false;
  for (const Value& start : starts) {
    if (start.is_number()) continue;
    type = !typed || start.type() == type ? start.type() : ElementType::kS64;
    typed = true;
  }
  for (const Value& start : starts) operands.push_back(Scalar(type, start));
  return operands;
}

Values StartsIn(const Value& x, int64_t dimension, const Value& start) {
  Values starts(x.rank(), Value(0));
  starts[DimensionOf(x, dimension)] = start;
  return starts;
}

}  // namespace

Value Constant(Literal literal) {
  const Shape shape = literal.shape();
  return Value(
      Value::Node{.opcode = Opcode::kConstant, .shape = shape, .literal = std::move(literal)});
}

Value Scalar(ElementType type, const Value& number) {
  if (!IsArrayType(type)) return Invalid("there is no scalar of the type ", type);
  return number.is_number() ? TypedNumber(type, number.node()->literal) : Convert(number, type);
}

Value Splat(ElementType type, IntSpan sizes, const Value& number) {
  return Broadcast(Scalar(type, number), sizes, {});
}

Value Splat(Shape shape, const Value& number) {
  return Splat(shape.element_type(), shape.dimensions(), number);
}

Value SplatLike(const Value& model, const Value& number) {
  return model.ok() ? Splat(model.shape(), number) : model;
}

Value ZerosLike(const Value& model) { return SplatLike(model, 0); }

Value Iota(ElementType type, IntSpan sizes, int64_t dimension) {
  const int64_t d = dimension < 0 ? dimension + std::ssize(sizes) : dimension;
  return ApplyWithSizes(Opcode::kIota, {}, Attributes().With(attr::kIotaDimension, d), type, sizes);
}

ElementType IndexTypeFor(int64_t limit) {
  return limit <= INT32_MAX ? ElementType::kS32 : ElementType::kS64;
}

ElementType SignedType(int bits) { return *FindElementType(StrCat('s', bits)); }
ElementType UnsignedType(int bits) { return *FindElementType(StrCat('u', bits)); }

Value Tuple(Values elements) { return Apply(Opcode::kTuple, std::move(elements)); }

Values Unpack(const Value& value) {
  if (!value.shape().is_tuple()) return {value};
  Values elements;
  for (int64_t i = 0; i < value.shape().tuple_size(); ++i) elements.push_back(value[i]);
  return elements;
}

Value Pack(Values elements) {
  return elements.size() == 1 ? elements[0] : Tuple(std::move(elements));
}

Value PackLike(Shape model, Values elements) {
  return model.is_tuple() ? Tuple(std::move(elements)) : Pack(std::move(elements));
}

Value EachOf(const Value& value, absl::FunctionRef<Value(const Value&)> change) {
  Values parts = Unpack(value);
  for (Value& part : parts) part = change(part);
  return PackLike(value.shape(), std::move(parts));
}

Values Joined(Values first, const Values& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Value Broadcast(const Value& x, IntSpan sizes, IntSpan dimensions) {
  if (x.sizes() == sizes && IntSpan(Sequence(0, x.rank())) == dimensions) return x;
  return ApplyWithSizes(Opcode::kBroadcast, {x}, WithDimensions(dimensions), x.type(), sizes);
}

Value BroadcastTo(const Value& x, IntSpan sizes) {
  if (x.sizes() == sizes) return x;
  const int64_t offset = std::ssize(sizes) - x.rank();
  Dimensions kept_sizes;
  Dimensions places;
  for (int64_t d = 0; d < x.rank(); ++d) {
    if (offset >= 0 && x.size(d) == 1 && sizes[offset + d] != 1) continue;
    kept_sizes.push_back(x.size(d));
    places.push_back(offset + d);
  }
  return Broadcast(Reshape(x, kept_sizes), sizes, places);
}

Value Reshape(const Value& x, IntSpan sizes) {
  if (x.sizes() == sizes && x.shape().is_array()) return x;
  if (const Value::Node* node = x.node(); node != nullptr && node->opcode == Opcode::kReshape) {
    return Reshape(node->operands[0], sizes);
  }
  return ApplyWithSizes(Opcode::kReshape, {x}, {}, x.type(), sizes);
}

Value ExpandDim(const Value& x, int64_t dimension) {
  if (!HasDimension(x.rank() + 1, dimension)) return NoSuchDimension(x, dimension);
  const int64_t d = dimension < 0 ? dimension + x.rank() + 1 : dimension;
  return Reshape(x, Concatenated(x.sizes().first(d), {1}, x.sizes().subspan(d)));
}

Value Squeeze(const Value& x, int64_t dimension) {
  if (!HasDimension(x.rank(), dimension)) return NoSuchDimension(x, dimension);
  return Reshape(x, Pick(x.sizes(), OtherDimensions(x.rank(), {DimensionOf(x, dimension)})));
}

Value Transpose(const Value& x, IntSpan permutation) {
  if (IntSpan(Sequence(0, x.rank())) == permutation) return x;
  return Apply(Opcode::kTranspose, {x}, WithDimensions(permutation));
}

Value MoveDim(const Value& x, int64_t from, int64_t to) {
  for (const int64_t d : {from, to}) {
    if (!HasDimension(x.rank(), d)) return NoSuchDimension(x, d);
  }
  Dimensions order = OtherDimensions(x.rank(), {DimensionOf(x, from)});
  order.insert(order.begin() + DimensionOf(x, to), DimensionOf(x, from));
  return Transpose(x, order);
}

Value Reverse(const Value& x, IntSpan dimensions) {
  return dimensions.empty() ? x : Apply(Opcode::kReverse, {x}, WithDimensions(dimensions));
}

Value Concatenate(Values pieces, int64_t dimension) {
  if (pieces.size() == 1) return pieces[0];
  const int64_t d = pieces.empty() ? 0 : DimensionOf(pieces[0], dimension);
  return Apply(Opcode::kConcatenate, std::move(pieces), WithDimensions({d}));
}

Value Slice(const Value& x, SliceRanges ranges) {
  bool is_whole = std::ssize(ranges) == x.rank();
  for (int64_t d = 0; is_whole && d < x.rank(); ++d) {
    is_whole = ranges[d] == SliceRange{0, x.size(d), 1};
  }
  if (is_whole) return x;
  return Apply(Opcode::kSlice, {x}, Attributes().With(attr::kSlice, std::move(ranges)));
}

Value Pad(const Value& x, const Value& fill, Padding padding) {
  if (padding == Padding(x.rank())) return x;
  return Apply(Opcode::kPad, {x, Scalar(x.type(), fill)},
               Attributes().With(attr::kPadding, std::move(padding)));
}

Value DynamicSlice(const Value& x, const Values& starts, IntSpan sizes) {
  if (x.sizes() == sizes) return x;
  return Apply(Opcode::kDynamicSlice, WithStarts({x}, starts),
               Attributes().With(attr::kDynamicSliceSizes, ToList(sizes)));
}

Value DynamicUpdateSlice(const Value& x, const Value& update, const Values& starts) {
  if (x.ok() && Compatible(x.shape(), update.shape())) return update;
  return Apply(Opcode::kDynamicUpdateSlice, WithStarts({x, update}, starts));
}

Value SliceIn(const Value& x, int64_t dimension, SliceRange range) {
  if (!HasDimension(x.rank(), dimension)) return NoSuchDimension(x, dimension);
  SliceRanges ranges;
  for (const int64_t size : x.sizes()) ranges.push_back({0, size, 1});
  ranges[DimensionOf(x, dimension)] = range;
  return Slice(x, std::move(ranges));
}

Value PadIn(const Value& x, const Value& fill, int64_t dimension, PaddingDimension padding) {
  if (!HasDimension(x.rank(), dimension)) return NoSuchDimension(x, dimension);
  Padding all(x.rank());
  all[DimensionOf(x, dimension)] = padding;
  return Pad(x, fill, std::move(all));
}

Value DynamicSliceIn(const Value& x, int64_t dimension, const Value& start, int64_t size) {
  if (!HasDimension(x.rank(), dimension)) return NoSuchDimension(x, dimension);
  return DynamicSlice(x, StartsIn(x, dimension, start), SizesWith(x, dimension, size));
}

Value DynamicUpdateSliceIn(const Value& x, const Value& update, int64_t dimension,
                           const Value& start) {
  if (!HasDimension(x.rank(), dimension)) return NoSuchDimension(x, dimension);
  return DynamicUpdateSlice(x, update, StartsIn(x, dimension, start));
}

Dimensions SizesWith(const Value& x, int64_t dimension, int64_t size) {
  Dimensions sizes(x.sizes().begin(), x.sizes().end());
  if (HasDimension(x.rank(), dimension)) sizes[DimensionOf(x, dimension)] = size;
  return sizes;
}

int64_t DimensionOf(const Value& x, int64_t dimension) {
  return dimension < 0 ? dimension + x.rank() : dimension;
}

Attributes WithDimensions(IntSpan dimensions) {
  return dimensions.empty() ? Attributes()
                            : Attributes().With(attr::kDimensions, ToList(dimensions));
}

}  // namespace hlo
