#include "parser/proto/annotations.h"

#include <optional>

#include "lib/support/limits.h"
#include "parser/proto/wire.h"

namespace hlo::proto {
namespace {

void ReadMetadataDetail(const FieldReader& field, const Payloads& payloads,
                        MetadataDetails& details) {
  using Proto = pb::OpMetadata;
  switch (field.tag()) {
    case BytesTag(Proto::kOpTypeFieldNumber):
      details.op_type = field.bytes();
      break;
    case BytesTag(Proto::kDeduplicatedNameFieldNumber):
      details.deduplicated_name = field.bytes();
      break;
    case BytesTag(Proto::kMetadataPayloadFieldNumber):
      details.payload = ReadPayload(field.bytes(), payloads);
      break;
    case IntTag(Proto::kProfileTypeFieldNumber):
    case BytesTag(Proto::kProfileTypeFieldNumber):
      field.ForEachInteger([&](int64_t type) {
        if (type < 0 || type > pb::ProfileType_MAX) Refuse("there is no profile type ", type);
        details.profile_type.push_back(type);
      });
      break;
    default:
      Parse<Proto>(field.whole());  // What is kept for a later proto must be well-formed.
      details.proto_fields += field.whole();
  }
}

// A tuple without leaves has no element in the proto, and shows as a gap in the indices.
Origin& OriginAt(Origin& root, const google::protobuf::RepeatedField<int64_t>& index) {
  constexpr int64_t kLongestGap = 16;
  if (index.size() > kMaxNesting) Refuse("an origin nests deeper than ", kMaxNesting, " levels");
  Origin* node = &root;
  for (const int64_t i : index) {
    const int64_t count = std::ssize(node->elements);
    if (node->kind != Origin::Kind::kTuple || i < 0 || i > count + kLongestGap) {
      Refuse("the indices in original_value do not form a tuple");
    }
    if (i >= count) node->elements.resize(i + 1, {.kind = Origin::Kind::kTuple});
    node = &node->elements[i];
  }
  return *node;
}

void AddOriginLeaves(const Origin& origin, ShapeIndex& index, pb::OriginalValueProto& proto) {
  if (origin.kind == Origin::Kind::kLeaf) {
    pb::OriginalValueElementProto& element = *proto.add_elements();
    Fill(index, element.mutable_shape_index());
    if (!origin.name.empty()) ToProto(origin, *element.mutable_original_array());
    return;
  }
  index.push_back(0);
  for (const Origin& element : origin.elements) {
    AddOriginLeaves(element, index, proto);
    ++index.back();
  }
  index.pop_back();
}

}  // namespace

std::string ReadPayload(std::string_view bytes, const Payloads& payloads) {
  const auto payload = Parse<pb::Payload>(bytes);
  if (!payload.has_id()) return payload.value();
  if (payload.id() < 0 || payload.id() >= payloads.size()) {
    Refuse("there is no payload ", payload.id(), " among the module's ", payloads.size());
  }
  return std::string(payloads[payload.id()]);
}

Metadata ReadMetadata(std::string_view bytes, const Payloads& payloads) {
  using Proto = pb::OpMetadata;
  Metadata metadata;
  std::optional<MetadataDetails> details;
  for (FieldReader field(bytes); field.Next();) {
    const auto number = static_cast<int32_t>(field.integer());
    switch (field.tag()) {
      case BytesTag(Proto::kOpNameFieldNumber):
        metadata.op_name = field.bytes();
        break;
      case BytesTag(Proto::kSourceFileFieldNumber):
        metadata.source_file = field.bytes();
        break;
      case BytesTag(Proto::kSchedulingNameFieldNumber):
        metadata.scheduling_name = field.bytes();
        break;
      case IntTag(Proto::kStackFrameIdFieldNumber):
        metadata.stack_frame_id = number;
        break;
      case IntTag(Proto::kSourceLineFieldNumber):
        metadata.source_line = number;
        break;
      case IntTag(Proto::kSourceEndLineFieldNumber):
        metadata.source_end_line = number;
        break;
      case IntTag(Proto::kSourceColumnFieldNumber):
        metadata.source_column = number;
        break;
      case IntTag(Proto::kSourceEndColumnFieldNumber):
        metadata.source_end_column = number;
        break;
      default:
        ReadMetadataDetail(field, payloads, details ? *details : details.emplace());
    }
  }
  if (details) metadata.details = Interned(*std::move(details));
  return metadata;
}

void ToProto(const Metadata& metadata, pb::OpMetadata& proto) {
  if (metadata.details) {
    const MetadataDetails& details = *metadata.details;
    if (!details.unknown_fields.empty()) Refuse("unknown metadata has no field in a proto");
    ParseInto(details.proto_fields, proto);
    proto.set_op_type(details.op_type);
    proto.set_deduplicated_name(details.deduplicated_name);
    Fill(details.profile_type, proto.mutable_profile_type());
    if (details.payload) proto.mutable_metadata_payload()->set_value(*details.payload);
  }
  *proto.mutable_op_name() = metadata.op_name;
  *proto.mutable_source_file() = metadata.source_file;
  *proto.mutable_scheduling_name() = metadata.scheduling_name;
  proto.set_stack_frame_id(metadata.stack_frame_id);
  proto.set_source_line(metadata.source_line);
  proto.set_source_end_line(metadata.source_end_line);
  proto.set_source_column(metadata.source_column);
  proto.set_source_end_column(metadata.source_end_column);
}

Interned<FrontendAttributes> FromProto(const pb::FrontendAttributes& proto) {
  if (proto.map().empty()) return {};
  FrontendAttributes attributes;
  for (const auto& entry : proto.map()) attributes.values[entry.key()] = entry.value();
  return Interned(std::move(attributes));
}

void ToProto(const FrontendAttributes& attributes, pb::FrontendAttributes& proto) {
  for (const auto& [key, value] : attributes.values) {
    pb::FrontendAttributes::Entry& entry = *proto.add_map();
    entry.set_key(key);
    entry.set_value(value);
  }
}

Interned<Statistics> FromProto(const pb::StatisticsViz& proto) {
  if (proto.statistics().empty()) return {};
  Statistics statistics = {.visualizing_index = proto.stat_index_to_visualize()};
  for (const pb::Statistic& statistic : proto.statistics()) {
    statistics.values.emplace_back(statistic.stat_name(), statistic.stat_val());
  }
  return Interned(std::move(statistics));
}

void ToProto(const Statistics& statistics, pb::StatisticsViz& proto) {
  proto.set_stat_index_to_visualize(statistics.visualizing_index);
  for (const auto& [name, value] : statistics.values) {
    pb::Statistic& statistic = *proto.add_statistics();
    statistic.set_stat_name(name);
    statistic.set_stat_val(value);
  }
}

Origin FromProto(const pb::OriginalArrayProto& proto) {
  return {.name = proto.instruction_name(), .index = ListOf(proto.shape_index())};
}

void ToProto(const Origin& leaf, pb::OriginalArrayProto& proto) {
  proto.set_instruction_name(leaf.name);
  Fill(leaf.index, proto.mutable_shape_index());
}

Interned<Origin> FromProto(const pb::OriginalValueProto& proto) {
  if (proto.is_synthetic_call()) return Interned(Origin{.kind = Origin::Kind::kSyntheticCall});
  Origin root = {.kind = Origin::Kind::kTuple};
  for (const pb::OriginalValueElementProto& element : proto.elements()) {
    OriginAt(root, element.shape_index()) = FromProto(element.original_array());
  }
  return Interned(std::move(root));
}

void ToProto(const Origin& origin, pb::OriginalValueProto& proto) {
  proto.set_is_synthetic_call(origin.kind == Origin::Kind::kSyntheticCall);
  ShapeIndex index;
  AddOriginLeaves(origin, index, proto);
}

}  // namespace hlo::proto
