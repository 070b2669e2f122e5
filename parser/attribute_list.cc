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

size_t IndexOfField(const Field* field, Opcode opcode) {
  return field - Info(opcode).fields.data();
}

// The `key=value` that is next, if it has no blank and nothing after it can be a part of it.
[[gnu::always_inline]] inline std::string_view PeekAttributeSpelling(const Scanner& in) {
  constexpr ptrdiff_t kLongest = 128;
  const char* const start = in.position();
  const char* const end = FindByte(start, start + std::min(in.end() - start, kLongest),
                                   [](auto c) { return c <= ' '; });
  if (end == start) return {};
  if (end[-1] == ',') return {start, end - 1};
  const bool is_complete = end[-1] == '}' || Scanner::Is(end[-1], Scanner::kWordPart);
  return *end == '\n' && is_complete ? std::string_view(start, end) : std::string_view();
}

}  // namespace

void AttributeListReader::ReadList(Draft& draft) {
  const Opcode opcode = draft.operation.opcode;
  const size_t first = open_entries_.size();
  bool has_known_first = false;
  while (in_.Eat(',')) {
    in_.Peek();
    // The commonest of all, and too long to be looked at twice.
    if (!draft.Wrote(CommonKey::kMetadata) && in_.EatExactly("metadata=")) {
      draft.written_common |= 1 << static_cast<int>(CommonKey::kMetadata);
      draft.metadata = ReadSharedMetadata();
      continue;
    }
    const std::string_view spelling = draft.wrapped_opcode ? "" : PeekAttributeSpelling(in_);
    KnownAttribute* known = attributes_.Take(in_, spelling, static_cast<uint64_t>(opcode));
    if (known == nullptr) {
      ReadAttribute(spelling, draft);
      continue;
    }
    in_.NoteKey(spelling.substr(0, Info(opcode).fields[known->field_index].name.size()),
                known->field_index, draft.written_fields);
    if (open_entries_.size() == first) {
      has_known_first = true;
      if (!known->alone) known->alone = Attributes().With(known->entry);
      draft.operation.attributes = *known->alone;
    }
    open_entries_.push_back(known->entry);
  }
  const auto entries = absl::MakeConstSpan(open_entries_).subspan(first);
  if (entries.size() != (has_known_first ? 1 : 0)) {
    draft.operation.attributes = Attributes::FromEntries(entries);
  }
  open_entries_.resize(first);
}

void AttributeListReader::ReadAttribute(std::string_view spelling, Draft& draft) {
  const Opcode opcode = draft.operation.opcode;
  const std::string_view key = in_.ReadKey();
  if (const size_t common = IndexOfKey(kCommonKeys, key); common < std::size(kCommonKeys)) {
    in_.NoteKey(key, common, draft.written_common);
    ReadCommon(static_cast<CommonKey>(common), draft);
  } else if (draft.wrapped_opcode && RepeatsWrappedAttribute(key, draft)) {
    in_.SkipValue(key);
  } else if (const Field* field = ReadOwn(key, key, draft)) {
    if (field->kind != Field::Kind::kAttribute) return;
    attributes_.Remember(in_, spelling, static_cast<uint64_t>(opcode),
                         {open_entries_.back(), IndexOfField(field, opcode), std::nullopt});
  } else if (!ReadAsyncStartOwn(key, key, draft) && !ReadRetired(key, draft)) {
    ReadUnknown(key, draft);
  }
}

const Field* AttributeListReader::ReadOwn(std::string_view name, std::string_view key,
                                          Draft& draft) {
  const Opcode opcode = draft.operation.opcode;
  const Field* field = FindField(opcode, name);
  if (field == nullptr) return nullptr;
  in_.NoteKey(key, IndexOfField(field, opcode), draft.written_fields);
  switch (field->kind) {
    case Field::Kind::kAttribute:
      open_entries_.push_back(ReadValue(field->id));
      break;
    case Field::Kind::kCallee:
      references_.ReadCallee(static_cast<CalleeRole>(field->slot), draft);
      break;
    case Field::Kind::kCalleeList:
      in_.ReadList('{', '}', [&] { references_.ReadCallee(CalleeRole::kListed, draft); });
      break;
  }
  return field;
}

// An `OP-start` has the attributes of an async-start beside those of its OP.
bool AttributeListReader::ReadAsyncStartOwn(std::string_view name, std::string_view key,
                                            Draft& draft) {
  const Field* field = draft.is_shorthand_start() ? FindField(Opcode::kAsyncStart, name) : nullptr;
  if (field == nullptr || field->kind != Field::Kind::kAttribute) return false;
  Draft::Extras& extras = draft.EnsureExtras();
  in_.NoteKey(key, IndexOfField(field, Opcode::kAsyncStart), extras.written_async_fields);
  extras.async_attributes = extras.async_attributes.With(ReadValue(field->id));
  return true;
}

// This cache serves the lists in braces that have blanks, such as a window.
Attributes::Entry AttributeListReader::ReadValue(AttributeId id) {
  return values_.Get(in_, PeekListSpelling(in_), static_cast<uint8_t>(id),
                     [&] { return ReadAttributeValue(in_, id); });
}

void AttributeListReader::ReadCommon(CommonKey key, Draft& draft) {
  const auto annotations = [&]() -> Annotations& { return draft.EnsureExtras().annotations; };
  const auto through = [&](auto& cache, auto read) {
    return cache.Get(in_, PeekListSpelling(in_), 0, [&] { return read(in_); });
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
        const Field* field = FindField(opcode, retired->today);
        in_.NoteKey(key, IndexOfField(field, opcode), draft.written_fields);
        open_entries_.push_back({field->id, {}});
      }
      return true;
    case Upgrade::kRename:
      return ReadOwn(retired->today, key, draft) != nullptr ||
             ReadAsyncStartOwn(retired->today, key, draft);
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
