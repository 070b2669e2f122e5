#include "parser/proto/literals.h"

#include <bit>
#include <cstring>

#include "lib/infer/layouts.h"
#include "lib/types/dimensions.h"
#include "parser/proto/shapes.h"
#include "parser/proto/wire.h"

namespace hlo::proto {
namespace {

// Each field then holds its elements as a Literal does, but for their order and unused bits.
static_assert(std::endian::native == std::endian::little && sizeof(bool) == 1);

// clang-format off
#define HLO_DATA_FIELDS(X)                                                                        \
  X(kPred, preds) X(kS1, s1s) X(kS2, s2s) X(kS4, s4s) X(kS8, s8s) X(kS16, s16s) X(kS32, s32s)     \
  X(kS64, s64s) X(kU1, u1s) X(kU2, u2s) X(kU4, u4s) X(kU8, u8s) X(kU16, u16s) X(kU32, u32s)       \
  X(kU64, u64s) X(kF16, f16s) X(kBF16, bf16s) X(kF32, f32s) X(kF64, f64s) X(kF8E5M2, f8e5m2s)     \
  X(kF8E4M3, f8e4m3s) X(kF8E4M3FN, f8e4m3fns) X(kF8E4M3B11FNUZ, f8e4m3b11fnuzs)                   \
  X(kF8E3M4, f8e3m4s) X(kF8E5M2FNUZ, f8e5m2fnuzs) X(kF8E4M3FNUZ, f8e4m3fnuzs)                     \
  X(kF8E8M0FNU, f8e8m0fnus) X(kF6E3M2FN, f6e3m2fns) X(kF6E2M3FN, f6e2m3fns)                       \
  X(kF4E2M1FN, f4e2m1fns) X(kC64, c64s) X(kC128, c128s)
// clang-format on

template <typename Field>
std::string_view BytesOf(const Field& field) {
  if (field.empty()) return {};
  return {reinterpret_cast<const char*>(field.data()), field.size() * sizeof(*field.data())};
}

std::string_view DataOf(const pb::LiteralProto& proto, ElementType type) {
  switch (type) {
#define HLO_VIEW(enumerator, field) \
  case ElementType::enumerator:     \
    return BytesOf(proto.field());
    HLO_DATA_FIELDS(HLO_VIEW)
#undef HLO_VIEW
    default:
      return {};
  }
}

char* Grow(std::string* field, size_t bytes) {
  field->resize(bytes);
  return field->data();
}
template <typename T>
char* Grow(google::protobuf::RepeatedField<T>* field, size_t bytes) {
  field->Resize(static_cast<int>(bytes / sizeof(T)), T());
  return reinterpret_cast<char*>(field->mutable_data());
}

char* AllocateData(pb::LiteralProto& proto, ElementType type, size_t bytes) {
  switch (type) {
#define HLO_GROW(enumerator, field) \
  case ElementType::enumerator:     \
    return Grow(proto.mutable_##field(), bytes);
    HLO_DATA_FIELDS(HLO_GROW)
#undef HLO_GROW
    default:
      return nullptr;
  }
}

#undef HLO_DATA_FIELDS

// Calls `copy(offset in the layout's order, offset in row-major order, bytes)` for all the data.
template <typename Copy>
void ForEachRun(const Shape& array, Copy copy) {
  const int64_t width = ByteWidth(array.element_type());
  const int64_t bytes = array.element_count() * width;
  if (bytes == 0) return;
  const Dimensions& order = array.layout().minor_to_major;
  if (std::is_sorted(order.rbegin(), order.rend())) return copy(0, 0, bytes);
  Dimensions strides(array.rank(), width);
  for (int64_t d = array.rank() - 1; d > 0; --d) strides[d - 1] = strides[d] * array.dimension(d);
  Dimensions index(array.rank(), 0);
  for (int64_t stored = 0, logical = 0; stored < bytes; stored += width) {
    copy(stored, logical, width);
    for (const int64_t d : order) {
      logical += strides[d];
      if (++index[d] < array.dimension(d)) break;
      logical -= std::exchange(index[d], 0) * strides[d];
    }
  }
}

void RequireLiteralShape(const Shape& leaf) {
  if (leaf.is_token() || (leaf.is_array() && !leaf.is_unbounded())) return;
  Refuse("a literal cannot have the shape ", WithoutLayout{leaf});
}

// `data` has a whole number of bytes for each element, in the layout's order.
Literal ArrayFromData(const Shape& shape, std::string_view data, IntSpan dynamic_sizes) {
  const ElementType type = shape.element_type();
  if (data.size() != shape.element_count() * ByteWidth(type)) {
    Refuse("a literal of the shape ", WithoutLayout{shape}, " needs ", shape.element_count(),
           " elements, but has ", data.size() / ByteWidth(type),
           data.size() % ByteWidth(type) != 0 ? " and a part of one" : "");
  }
  Literal array = Literal::Zeros(WithElementBits(shape, 0));
  std::byte* const elements = array.mutable_bytes().data();
  ForEachRun(shape, [&](int64_t stored, int64_t logical, int64_t bytes) {
    std::memcpy(elements + logical, data.data() + stored, bytes);
  });
  if (BitWidth(type) < 8) {
    const int unused = 8 - BitWidth(type);
    for (uint8_t& element : array.mutable_data<uint8_t>()) {
      const auto at_top = static_cast<uint8_t>(element << unused);
      element = IsSigned(type) ? static_cast<int8_t>(at_top) >> unused : at_top >> unused;
    }
  }
  if (!shape.is_dynamic()) return array;
  bool fits = dynamic_sizes.size() == shape.rank();
  for (int64_t d = 0; fits && d < shape.rank(); ++d) {
    const int64_t least = shape.is_dynamic_dimension(d) ? 0 : shape.dimension(d);
    fits = dynamic_sizes[d] >= least && dynamic_sizes[d] <= shape.dimension(d);
  }
  if (!fits) Refuse("the dynamic_sizes ", dynamic_sizes, " do not fit ", WithoutLayout{shape});
  array.set_dynamic_sizes(dynamic_sizes);
  return array;
}

Literal LiteralOf(const pb::LiteralProto& proto, const Shape& shape) {
  if (!shape.is_tuple()) {
    RequireLiteralShape(shape);
    if (shape.is_token()) return Literal::Zeros(shape);
    return ArrayFromData(shape, DataOf(proto, shape.element_type()), ListOf(proto.dynamic_sizes()));
  }
  if (proto.tuple_literals_size() != shape.tuple_size()) {
    Refuse("a literal of the shape ", WithoutLayout{shape}, " has ", proto.tuple_literals_size(),
           " tuple_literals");
  }
  std::vector<Literal> elements;
  for (const pb::LiteralProto& element : proto.tuple_literals()) {
    const Shape expected = shape.element(std::ssize(elements));
    elements.push_back(FromProto(element));
    if (!Compatible(elements.back().shape(), expected)) {
      Refuse("a literal of the shape ", WithoutLayout{elements.back().shape()}, " stands for ",
             WithoutLayout{expected}, " in a tuple");
    }
  }
  return Literal::Tuple(std::move(elements));
}

std::string_view TakeFromStream(std::string_view& stream, uint64_t bytes) {
  if (bytes > stream.size()) Refuse("it has less data than its shape needs");
  return std::exchange(stream, stream.substr(bytes)).substr(0, bytes);
}

Literal TakeStreamedData(std::string_view& stream, const Shape& shape) {
  if (shape.is_tuple()) {
    std::vector<Literal> elements;
    for (const Shape& element : shape.elements()) {
      elements.push_back(TakeStreamedData(stream, element));
    }
    return Literal::Tuple(std::move(elements));
  }
  RequireLiteralShape(shape);
  if (shape.is_token()) return Literal::Zeros(shape);
  Dimensions sizes(shape.is_dynamic() ? shape.rank() : 0);
  for (int64_t& size : sizes) size = LoadWord<uint32_t>(TakeFromStream(stream, 4), 0);
  const int64_t count = shape.element_count();
  const int bits = BitWidth(shape.element_type());
  if (bits >= 8) return ArrayFromData(shape, TakeFromStream(stream, count * (bits / 8)), sizes);

  const int per_byte = 8 / bits;
  const std::string_view packed =
      TakeFromStream(stream, count / per_byte + (count % per_byte != 0 ? 1 : 0));
  std::string unpacked(count, '\0');
  for (int64_t i = 0; i < count; ++i) unpacked[i] = packed[i / per_byte] >> (i % per_byte * bits);
  return ArrayFromData(shape, unpacked, sizes);
}

}  // namespace

Literal FromProto(const pb::LiteralProto& proto) {
  if (!proto.has_shape()) Refuse("a literal has no shape");
  return LiteralOf(proto, FromProto(proto.shape()));
}

void ToProto(const Literal& literal, const Shape& shape, pb::LiteralProto& proto) {
  if (!literal.is_known()) {
    Refuse(
        "the values of this constant were left out as {...}, and a proto must have them; dump "
        "the module with --xla_dump_large_constants=true or --xla_dump_hlo_as_proto");
  }
  ToProto(shape.MapArrays([](const Shape& array) { return WithElementBits(array, 0); }),
          *proto.mutable_shape());
  for (int64_t i = 0; i < shape.tuple_size(); ++i) {
    ToProto(literal.elements()[i], shape.element(i), *proto.add_tuple_literals());
  }
  if (!shape.is_array()) return;
  if (shape.is_dynamic()) Fill(literal.dynamic_sizes(), proto.mutable_dynamic_sizes());
  const absl::Span<const std::byte> elements = literal.bytes();
  if (elements.size() > kMaxMessageBytes) Refuse("this is larger than protobuf's limit of 2 GiB");
  char* const data = AllocateData(proto, shape.element_type(), elements.size());
  ForEachRun(shape, [&](int64_t stored, int64_t logical, int64_t bytes) {
    std::memcpy(data + stored, elements.data() + logical, bytes);
  });
  if (const int bits = BitWidth(shape.element_type()); bits < 8) {
    for (size_t i = 0; i < elements.size(); ++i) data[i] &= (1 << bits) - 1;
  }
}

Literal ReadStreamedLiteral(std::string_view bytes) {
  const uint64_t shape_bytes = LoadWord<uint64_t>(TakeFromStream(bytes, 8), 0);
  const Shape shape = FromProto(Parse<pb::ShapeProto>(TakeFromStream(bytes, shape_bytes)));
  Literal literal = TakeStreamedData(bytes, shape);
  if (!bytes.empty()) Refuse("it has more data than its shape needs");
  return literal;
}

}  // namespace hlo::proto
