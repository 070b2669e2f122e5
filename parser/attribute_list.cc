#include "parser/attribute_list.h"

#include <algorithm>

#include "parser/annotation_parser.h"
#include "parser/retired.h"
#include "parser/sharding_parser.h"
#include "parser/value_parser.h"

namespace hlo {
namespace {

const Field* FindField(Opcode opcode, std::string_view key) {
  for (const Field& field : Info(opcode).fields) {
    if (SameText(field.name, key)) return &field;
  }
  return nullptr;
}

// Until 2024, an `OP-update` or `OP-done` repeated the attributes of its OP.
bool RepeatsWrappedAttribute(std::string_view key, const Draft& draft) {
  const Field* field = draft.is_shorthand_start() ? nullptr : FindField(*draft.wrapped_opcode, key);
  // An update's own aliasing is one of today's attributes.
  return field != nullptr && (field->kind != Field::Kind::kAttribute ||
                              !TakesAttribute(draft.operation.opcode, field->id));
}

}  // namespace

void AttributeListReader::ReadAttribute(Draft& draft) {
  const std::string_view key = in_.ReadKey();
  if (const size_t common = IndexOfKey(kCommonKeys, key); common < std::size(kCommonKeys)) {
    in_.NoteKey(key, common, draft.written_common);
    ReadCommon(static_cast<CommonKey>(common), draft);
  } else if (draft.wrapped_opcode && RepeatsWrappedAttribute(key, draft)) {
    in_.SkipValue(key);
  } else if (!ReadOwn(key, key, draft) && !ReadAsyncStartOwn(key, key, draft) &&
             !ReadRetired(key, draft)) {
    ReadUnknown(key, draft);
  }
}

bool AttributeListReader::ReadOwn(std::string_view name, std::string_view key, Draft& draft) {
  Operation& operation = draft.operation;
  const Field* field = FindField(operation.opcode, name);
  if (field == nullptr) return false;
  in_.NoteKey(key, field - Info(operation.opcode).fields.data(), draft.written_fields);
  switch (field->kind) {
    case Field::Kind::kAttribute:
      operation.attributes = ReadValueInto(operation.attributes, field->id);
      break;
    case Field::Kind::kCallee:
      references_.ReadCallee(static_cast<CalleeRole>(field->slot), draft);
      break;
    case Field::Kind::kCalleeList:
      in_.ReadList('{', '}', [&] { references_.ReadCallee(CalleeRole::kListed, draft); });
      break;
  }
  return true;
}

// An `OP-start` has the attributes of an async-start beside those of its OP.
bool AttributeListReader::ReadAsyncStartOwn(std::string_view name, std::string_view key,
                                            Draft& draft) {
  const Field* field = draft.is_shorthand_start() ? FindField(Opcode::kAsyncStart, name) : nullptr;
  if (field == nullptr || field->kind != Field::Kind::kAttribute) return false;
  Draft::Extras& extras = draft.EnsureExtras();
  in_.NoteKey(key, field - Info(Opcode::kAsyncStart).fields.data(), extras.written_async_fields);
  extras.async_attributes = ReadValueInto(extras.async_attributes, field->id);
  return true;
}

// One cache maps a set of attributes and the next one's text to the larger set. The other serves
// sets that are new each time, as those with a channel_id are.
Attributes AttributeListReader::ReadValueInto(Attributes attributes, AttributeId id) {
  const uint64_t context = attributes.identity() << 8 | static_cast<uint8_t>(id);
  const std::string_view spelling = PeekValueSpelling(in_);
  return attributes_.Get(in_, spelling, context, [&] {
    const auto read = [&] { return ReadAttributeValue(in_, id); };
    if (attributes.entries().empty()) return attributes.With(read());
    return attributes.With(values_.Get(in_, spelling, static_cast<uint8_t>(id), read));
  });
}

void AttributeListReader::ReadCommon(CommonKey key, Draft& draft) {
  const auto annotations = [&]() -> Annotations& { return draft.EnsureExtras().annotations; };
  const auto through = [&](auto& cache, auto read) {
    return cache.Get(in_, PeekValueSpelling(in_), 0, [&] { return read(in_); });
  };
  switch (key) {
    case CommonKey::kMetadata:
      draft.metadata = ReadSharedMetadata();
      break;
    case CommonKey::kSharding:
      annotations().sharding = through(shardings_, ReadSharding);
      break;
    case CommonKey::kBackendConfig:
      annotations().backend_config = through(backend_configs_, [&](Scanner& in) {
        return ReadBackendConfig(in, [&](std::string_view text) { return module_.Save(text); });
      });
      break;
    case CommonKey::kFrontendAttributes:
      annotations().frontend_attributes = through(frontend_attributes_, ReadFrontendAttributes);
      break;
    case CommonKey::kControlPredecessors:
      in_.Expect('{');
      do {
        references_.ReadPredecessor(draft);
      } while (in_.Eat(','));
      in_.Expect('}');
      break;
    case CommonKey::kOrigin:
      annotations().origin = ReadOrigin(in_);
      break;
    case CommonKey::kStatistics:
      annotations().statistics = ReadStatistics(in_);
      break;
  }
}

const Metadata* AttributeListReader::ReadSharedMetadata() {
  in_.Peek();
  const char* close = FindByte(in_.position(), in_.end(), [](auto c) { return c == '}'; });
  const std::string_view spelling(in_.position(), close + (close == in_.end() ? 0 : 1));
  return metadata_.Get(in_, spelling, 0, [&] {
    Metadata* metadata =
        module_.Save(ReadMetadata(in_, [&](std::string_view text) { return module_.Save(text); }));
    frames_.Track(*metadata);
    return metadata;
  });
}

bool AttributeListReader::ReadRetired(std::string_view key, Draft& draft) {
  const Opcode opcode = draft.operation.opcode;
  const RetiredSpelling* retired =
      FindRetired(RetiredKind::kAttribute, key,
                  IsAsync(opcode) || draft.wrapped_opcode ? Opcode::kAsyncStart : opcode);
  if (retired == nullptr) return false;
  const Location location = in_.LocationOf(key.data());
  switch (retired->upgrade) {
    case Upgrade::kRefuse:
      if (!in_.allow_unknown()) FailAsRetired(*retired, location);
      return false;
    case Upgrade::kDelete:
      in_.SkipValue(key);
      return true;
    case Upgrade::kZeroIfTrue:
      if (in_.ReadBool()) {
        draft.operation.attributes = draft.operation.attributes.With(
            AttributeKey<int64_t>{FindField(opcode, retired->today)->id}, 0);
      }
      return true;
    case Upgrade::kRename:
      return ReadOwn(retired->today, key, draft) || ReadAsyncStartOwn(retired->today, key, draft);
  }
  return false;
}

void AttributeListReader::ReadUnknown(std::string_view key, Draft& draft) {
  std::vector<std::string_view> known(std::begin(kCommonKeys), std::end(kCommonKeys));
  for (const Field& field : Info(draft.operation.opcode).fields) known.push_back(field.name);
  const std::string_view value = in_.ReadUnknownValue(key, NameOf(draft.operation.opcode), known);
  draft.EnsureExtras().unknown.attributes += StrCat(", ", key, '=', value);

  const auto is_word_part = [](char c) { return Scanner::Is(c, Scanner::kWordPart); };
  for (const char* word = value.begin(); word < value.end();) {
    const char* end = std::find_if_not(word, value.end(), is_word_part);
    references_.NoteUnknownWord({word, end}, draft);
    word = std::find_if(end, value.end(), is_word_part);
  }
}

}  // namespace hlo
