#include "parser/proto/shapes.h"

#include <algorithm>

#include "lib/infer/layouts.h"
#include "lib/support/limits.h"

namespace hlo::proto {
namespace {

// By PrimitiveType, from 1.
constexpr auto kPrimitiveTypes = [] {
  using enum ElementType;
  return std::array{kPred,       kS8,       kS16,       kS32,    kS64,           kU8,
                    kU16,        kU32,      kU64,       kF16,    kF32,           kF64,
                    kTuple,      kOpaque,   kC64,       kBF16,   kToken,         kC128,
                    kF8E5M2,     kF8E4M3FN, kS4,        kU4,     kF8E4M3B11FNUZ, kF8E5M2FNUZ,
                    kF8E4M3FNUZ, kS2,       kU2,        kF8E4M3, kF8E3M4,        kS1,
                    kU1,         kF4E2M1FN, kF8E8M0FNU, kBuffer, kF6E3M2FN,      kF6E2M3FN};
}();
static_assert(kPrimitiveTypes.size() == std::size(kElementTypes));

ElementType ElementTypeOf(int number) {
  if (number < 1 || number > kPrimitiveTypes.size()) Refuse("there is no element type ", number);
  return kPrimitiveTypes[number - 1];
}

pb::PrimitiveType PrimitiveTypeOf(ElementType type) {
  return static_cast<pb::PrimitiveType>(std::ranges::find(kPrimitiveTypes, type) -
                                        kPrimitiveTypes.begin() + 1);
}

Layout LayoutOf(const pb::LayoutProto& proto) {
  if (proto.has_physical_shape() || proto.index_primitive_type() != 0 ||
      proto.pointer_primitive_type() != 0) {
    Refuse("a layout has a field that only sparse arrays take");
  }
  Layout layout = {
      .minor_to_major = ListOf<Dimensions>(proto.minor_to_major()),
      .tail_padding = std::max<int64_t>(proto.tail_padding_alignment_in_elements(), 1),
      .element_bits = proto.element_size_in_bits(),
      .memory_space = static_cast<int8_t>(proto.memory_space()),
      .metadata_prefix_bytes = std::max<int64_t>(proto.dynamic_shape_metadata_prefix_bytes(), 0)};
  for (const pb::TileProto& tile : proto.tiles()) {
    for (const int64_t size : layout.tiles.emplace_back(ListOf<Dimensions>(tile.dimensions()))) {
      if (size < 0 && size != Layout::kCombineDimension) Refuse("a tile's size cannot be negative");
    }
  }
  for (const pb::SplitConfigProto& split : proto.split_configs()) {
    layout.splits.push_back({split.dimension(), ListOf<Dimensions>(split.split_indices())});
  }
  return layout;
}

void RequireValidLayout(const Shape& array) {
  if (const std::optional<std::string_view> fault = FindLayoutFault(array)) {
    Refuse("the layout of ", array, ' ', *fault);
  }
}

Shape ArrayOf(ElementType type, const pb::ShapeProto& proto) {
  const int rank = proto.dimensions_size();
  const int flags = proto.is_dynamic_dimension_size();
  if (rank > kMaxRank) Refuse("a rank is above the limit of ", kMaxRank);
  if (flags != 0 && flags != rank) {
    Refuse("a shape has ", rank, " dimensions, but is_dynamic_dimension has ", flags, " entries");
  }
  DynamicMask dynamic = 0;
  for (int d = 0; d < rank; ++d) {
    const bool is_dynamic = flags != 0 && proto.is_dynamic_dimension(d);
    if (is_dynamic) dynamic |= DynamicMask{1} << d;
    const int64_t size = proto.dimensions(d);
    if (size < 0 && !(is_dynamic && size == Shape::kUnbounded)) {
      Refuse("a shape has the negative size ", size);
    }
  }
  Shape array = Shape::Array(type, proto.dimensions(), dynamic);
  if (array.element_count() > (INT64_MAX - 1) / ByteWidth(type)) {
    Refuse("the size of ", WithoutLayout{array}, " in bytes overflows 64 bits");
  }
  if (!proto.has_layout()) return array;
  const Layout layout = LayoutOf(proto.layout());
  if (layout.minor_to_major.size() != rank) {
    Refuse("a layout orders ", layout.minor_to_major.size(), " dimensions, but ",
           WithoutLayout{array}, " has ", rank);
  }
  array = array.WithLayout(layout);
  RequireValidLayout(array);
  return array;
}

[[noreturn]] void RefuseLargeShape() {
  Refuse("a shape is beyond the limits of ", kMaxNesting, " levels and ", kMaxShapeNodes, " parts");
}

// `elements` stands for the tuple_shapes of `proto`.
Shape ShapeOf(const pb::ShapeProto& proto, absl::Span<const Shape> elements) {
  const ElementType type = ElementTypeOf(proto.element_type());
  if (type != ElementType::kTuple && type != ElementType::kBuffer && !elements.empty()) {
    Refuse("a shape of the type ", type, " cannot have tuple_shapes");
  }
  if (IsArrayType(type)) return ArrayOf(type, proto);
  if (proto.dimensions_size() != 0 || proto.has_layout()) {
    Refuse("a shape of the type ", type, " cannot have dimensions or a layout");
  }
  if (type == ElementType::kBuffer) {
    if (elements.size() != 1 || !elements[0].is_array()) Refuse("a buffer holds one array");
    return Shape::Buffer(elements[0]);
  }
  if (type != ElementType::kTuple) return Shape::Array(type, {});
  Shape tuple = Shape::Tuple(elements);
  if (tuple.depth() > kMaxNesting || tuple.node_count() > kMaxShapeNodes) RefuseLargeShape();
  return tuple;
}

void LayoutToProto(const Layout& layout, pb::LayoutProto& proto) {
  Fill(layout.minor_to_major, proto.mutable_minor_to_major());
  for (const Dimensions& tile : layout.tiles) Fill(tile, proto.add_tiles()->mutable_dimensions());
  proto.set_tail_padding_alignment_in_elements(layout.tail_padding);
  proto.set_element_size_in_bits(layout.element_bits);
  proto.set_memory_space(layout.memory_space);
  proto.set_dynamic_shape_metadata_prefix_bytes(layout.metadata_prefix_bytes);
  for (const Layout::Split& split : layout.splits) {
    pb::SplitConfigProto& config = *proto.add_split_configs();
    config.set_dimension(split.dimension);
    Fill(split.positions, config.mutable_split_indices());
  }
}

}  // namespace

Shape FromProto(const pb::ShapeProto& proto) {
  std::vector<Shape> elements;
  elements.reserve(proto.tuple_shapes_size());
  for (const pb::ShapeProto& element : proto.tuple_shapes()) elements.push_back(FromProto(element));
  return ShapeOf(proto, elements);
}

void ToProto(const Shape& shape, pb::ShapeProto& proto) {
  proto.set_element_type(PrimitiveTypeOf(shape.element_type()));
  for (const Shape& element : shape.elements()) ToProto(element, *proto.add_tuple_shapes());
  if (!shape.is_array()) return;
  RequireValidLayout(shape);
  Fill(shape.dimensions(), proto.mutable_dimensions());
  for (int64_t d = 0; d < shape.rank(); ++d) {
    proto.add_is_dynamic_dimension(shape.is_dynamic_dimension(d));
  }
  LayoutToProto(shape.layout(), *proto.mutable_layout());
}

Shape ShapeCache::ReadNew(std::string_view bytes, int depth) {
  if (depth > kMaxNesting) RefuseLargeShape();
  std::vector<Shape> elements;
  std::string other_fields;
  for (FieldReader field(bytes); field.Next();) {
    if (field.tag() == BytesTag(pb::ShapeProto::kTupleShapesFieldNumber)) {
      elements.push_back(Read(field.bytes(), depth + 1));
    } else {
      other_fields += field.whole();
    }
  }
  return ShapeOf(Parse<pb::ShapeProto>(other_fields), elements);
}

ProgramShape ShapeCache::ReadProgramShape(std::string_view bytes) {
  using Proto = pb::ProgramShapeProto;
  ProgramShape program;
  size_t names = 0;
  for (FieldReader field(bytes); field.Next();) {
    if (field.tag() == BytesTag(Proto::kParametersFieldNumber)) {
      program.parameters.push_back(Read(field.bytes()));
    } else if (field.tag() == BytesTag(Proto::kResultFieldNumber)) {
      program.result = Read(field.bytes());
    } else if (field.tag() == BytesTag(Proto::kParameterNamesFieldNumber)) {
      ++names;
    }
  }
  if (!program.result) Refuse("host_program_shape has no result");
  if (names != program.parameters.size()) {
    Refuse("host_program_shape has ", program.parameters.size(), " parameters, but ", names,
           " parameter_names");
  }
  return program;
}

}  // namespace hlo::proto
