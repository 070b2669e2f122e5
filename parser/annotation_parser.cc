#include "parser/annotation_parser.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "parser/retired.h"

namespace hlo {
namespace {

// The commonest come first, and those of MetadataDetails last.
enum MetadataKey : size_t {
  kOpName,
  kStackFrameId,
  kSourceFile,
  kSourceLine,
  kSourceEndLine,
  kSourceColumn,
  kSourceEndColumn,
  kSchedulingName,
  kOpType,
  kDeduplicatedName,
  kProfileType,
  kPayload,
  kUnknownMetadataKey,
};
constexpr std::string_view kMetadataKeys[] = {
    "op_name",         "stack_frame_id",    "source_file",       "source_line",
    "source_end_line", "source_column",     "source_end_column", "scheduling_name",
    "op_type",         "deduplicated_name", "profile_type",      "metadata_payload"};

void ReadMetadataField(Scanner& in, MetadataKey key, SaveText save, Metadata& metadata) {
  const auto text = [&] {
    const std::string_view value = in.ReadString();
    return in.IsInSource(value) ? value : save(value);
  };
  switch (key) {
    case kOpName:
      metadata.op_name = text();
      break;
    case kStackFrameId:
      metadata.stack_frame_id = in.ReadInt32();
      break;
    case kSourceFile:
      metadata.source_file = text();
      break;
    case kSourceLine:
      metadata.source_line = in.ReadInt32();
      break;
    case kSourceEndLine:
      metadata.source_end_line = in.ReadInt32();
      break;
    case kSourceColumn:
      metadata.source_column = in.ReadInt32();
      break;
    case kSourceEndColumn:
      metadata.source_end_column = in.ReadInt32();
      break;
    default:
      metadata.scheduling_name = text();
  }
}

void ReadMetadataDetail(Scanner& in, MetadataKey key, std::string_view name,
                        MetadataDetails& details) {
  const Location location = in.location();
  switch (key) {
    case kOpType:
      details.op_type = in.ReadString();
      break;
    case kDeduplicatedName:
      details.deduplicated_name = in.ReadString();
      break;
    case kPayload:
      details.payload = in.ReadString();
      break;
    case kProfileType:
      details.profile_type = in.ReadInts();
      for (const int64_t type : details.profile_type) {
        if (type < 0 || type > 3) FailAt(location, "a profile type is a number from 0 to 3");
      }
      break;
    default:
      details.unknown_fields += StrCat(details.unknown_fields.empty() ? "" : " ", name, '=',
                                       in.ReadUnknownValue(name, "metadata", kMetadataKeys));
  }
}

Origin ReadOriginTree(Scanner& in) {
  if (in.Peek() != '(') return ReadOriginLeaf(in);
  const Scanner::Nested nested(in);
  Origin tuple = {.kind = Origin::Kind::kTuple};
  in.ReadList('(', ')', [&] { tuple.elements.push_back(ReadOriginTree(in)); });
  // XLA rebuilds the tree from its leaves, and so loses empty tuples at the end.
  while (!tuple.elements.empty() && tuple.elements.back().kind == Origin::Kind::kTuple &&
         tuple.elements.back().elements.empty()) {
    tuple.elements.pop_back();
  }
  return tuple;
}

// The length of `pieces` at the start of `text`, with any white space between them; or 0.
size_t MatchPieces(std::string_view text, std::initializer_list<std::string_view> pieces) {
  size_t length = 0;
  for (const std::string_view piece : pieces) {
    while (length < text.size() && absl::ascii_isspace(text[length])) ++length;
    if (!text.substr(length).starts_with(piece)) return 0;
    length += piece.size();
  }
  return length;
}

}  // namespace

Metadata ReadMetadata(Scanner& in, SaveText save) {
  Metadata metadata;
  std::optional<MetadataDetails> details;
  uint32_t seen = 0;
  in.Expect('{');
  while (!in.Eat('}')) {
    in.Eat(',');
    const std::string_view name = in.ReadKey();
    const auto key = static_cast<MetadataKey>(IndexOfKey(kMetadataKeys, name));
    if (key != kUnknownMetadataKey) in.NoteKey(name, key, seen);
    if (key < kOpType) {
      ReadMetadataField(in, key, save, metadata);
    } else if (key == kUnknownMetadataKey &&
               FindRetired(RetiredKind::kMetadataField, name) != nullptr) {
      in.SkipValue(name);
    } else {
      ReadMetadataDetail(in, key, name, details ? *details : details.emplace());
    }
  }
  if (details) metadata.details = Interned(*std::move(details));
  return metadata;
}

Interned<FrontendAttributes> ReadFrontendAttributes(Scanner& in) {
  FrontendAttributes attributes;
  in.ReadList('{', '}', [&] {
    const std::string key(in.ReadKey());
    attributes.values[key] = in.ReadDictionaryOrString();
  });
  return attributes.values.empty() ? Interned<FrontendAttributes>()
                                   : Interned(std::move(attributes));
}

Interned<Statistics> ReadStatistics(Scanner& in) {
  Statistics statistics;
  bool first = true;
  in.ReadList('{', '}', [&] {
    const std::string_view key = in.ReadKey();
    if (std::exchange(first, false)) {
      statistics.visualizing_index = in.ReadInt();
    } else {
      statistics.values.emplace_back(key, in.ReadNumber().value);
    }
  });
  return statistics.values.empty() ? Interned<Statistics>() : Interned(std::move(statistics));
}

Origin ReadOriginLeaf(Scanner& in) {
  Origin leaf;
  in.Expect('{');
  if (in.Eat('}')) return leaf;
  leaf.name = in.ReadString();
  if (in.Peek() == '{') leaf.index = ReadShapeIndex(in);
  in.Expect('}');
  return leaf;
}

Interned<Origin> ReadOrigin(Scanner& in) {
  Origin origin = {.kind = Origin::Kind::kTuple};
  in.Expect('{');
  if (in.Eat('[')) {
    if (!in.EatWord("synthetic_call")) in.Expected("'synthetic_call'");
    in.Expect(']');
    origin.kind = Origin::Kind::kSyntheticCall;
  } else if (in.Peek() != '}') {
    origin = ReadOriginTree(in);
  }
  in.Expect('}');
  return Interned(std::move(origin));
}

std::optional<std::string> WithoutRetiredMember(std::string_view config) {
  constexpr std::string_view kRetired = "\"wait_on_operation_queues\"";
  if (config.find(kRetired.substr(1)) == std::string_view::npos) return std::nullopt;
  std::string kept;
  for (size_t at = 0; (at = config.find(kRetired)) != std::string_view::npos;) {
    const size_t length = MatchPieces(config.substr(at), {kRetired, ":", "[", "]", ","});
    const size_t end = length != 0 ? at : at + 1;
    kept += config.substr(0, end);
    config.remove_prefix(end + length);
  }
  return kept += config;
}

std::string_view ReadBackendConfig(Scanner& in, SaveText save) {
  const std::string_view config = in.ReadDictionaryOrString();
  if (const std::optional<std::string> shorter = WithoutRetiredMember(config))
    return save(*shorter);
  return in.IsInSource(config) ? config : save(config);
}

ShapeIndex ReadShapeIndex(Scanner& in) {
  ShapeIndex index;
  in.ReadListWithTrailingComma('{', '}', [&] { index.push_back(in.ReadInt()); });
  return index;
}

}  // namespace hlo
