#include "lib/ir/attributes.h"

#include <algorithm>
#include <memory>

#include "absl/container/inlined_vector.h"
#include "lib/support/text_hash.h"

namespace hlo {
namespace {

using AttributeEntries = absl::InlinedVector<Attributes::Entry, 16>;

struct Absence {
  bool is_distinct = false;
  int64_t word = 0;
};
constexpr Absence kEmpty;
constexpr Absence kDistinct = {.is_distinct = true};
constexpr Absence Default(int64_t value) { return {.word = value}; }
constexpr Absence Assumed(int64_t value) { return {.is_distinct = true, .word = value}; }

// Kept for the life of the process, since interning prints the value.
template <typename T>
uint64_t EmptyWord() {
  static const AttributeWord& empty = *new AttributeWord(AttributeCodec<T>::Encode(T()));
  return empty.bits;
}

// Whether an interned value says no more than the empty one of its type.
template <typename T>
bool IsEmptyValue(uint64_t word) {
  if constexpr (std::is_same_v<T, PrecisionList>) {
    const PrecisionList& list = AttributeCodec<T>::Decode(word);
    return std::all_of(list.begin(), list.end(),
                       [](Precision p) { return p == Precision::kDefault; });
  } else if constexpr (AttributeCodec<T>::kInline) {
    return false;
  } else {
    return word == EmptyWord<T>();
  }
}

template <typename T>
void PrintWord(uint64_t word, Output& out) {
  if constexpr (std::is_same_v<T, float>) {
    out << RealText<float>{AttributeCodec<T>::Decode(word)};
  } else if constexpr (AttributeCodec<T>::kInline) {
    out << AttributeCodec<T>::Decode(word);
  } else {
    out << AttributeCodec<T>::Unbox(word != 0 ? word : EmptyWord<T>()).text;
  }
}

struct AttributeInfo {
  std::string_view name;
  Absence absence;
  bool (*is_empty)(uint64_t word);
  void (*print)(uint64_t word, Output& out);
};

constexpr AttributeInfo kAttributeTable[] = {
#define HLO_ATTRIBUTE(key, spelling, Type, absence, place) \
  {spelling, absence, IsEmptyValue<Type>, PrintWord<Type>},
#include "lib/ir/attributes.def"
};

const AttributeInfo& Info(AttributeId id) { return kAttributeTable[static_cast<size_t>(id)]; }

bool MeansAbsence(const Attributes::Entry& entry) {
  const AttributeInfo& info = Info(entry.id);
  return !info.absence.is_distinct &&
         (entry.word.bits == static_cast<uint64_t>(info.absence.word) ||
          info.is_empty(entry.word.bits));
}

uint64_t HashEntries(absl::Span<const Attributes::Entry> entries) {
  uint64_t hash = 0;
  for (const auto& [id, word] : entries)
    hash = MixWords(hash + static_cast<uint64_t>(id), word.bits);
  return hash;
}

}  // namespace

std::string_view NameOf(AttributeId id) { return Info(id).name; }

uint64_t Attributes::DefaultWord(AttributeId id) { return Info(id).absence.word; }

Attributes::Attributes(absl::Span<const Entry> sorted) {
  if (sorted.empty()) return;
  ref_ = internal::InternedRef::Intern<Record>(
      HashEntries(sorted), [&](const Record& known) { return sorted == known.entries; },
      [&] { return std::make_unique<Record>(sorted); });
}

Attributes Attributes::FromEntries(absl::Span<const Entry> entries) {
  AttributeEntries kept;
  std::remove_copy_if(entries.begin(), entries.end(), std::back_inserter(kept), MeansAbsence);
  std::sort(kept.begin(), kept.end(), [](const Entry& a, const Entry& b) { return a.id < b.id; });
  return Attributes(kept);
}

Attributes Attributes::With(const Entry& entry) const {
  if (MeansAbsence(entry)) return Without(entry.id);
  AttributeEntries all;
  for (const Entry& other : entries()) {
    if (other.id < entry.id) all.push_back(other);
  }
  all.push_back(entry);
  for (const Entry& other : entries()) {
    if (other.id > entry.id) all.push_back(other);
  }
  return Attributes(all);
}

Attributes Attributes::Without(AttributeId id) const {
  if (Find(id) == nullptr) return *this;
  AttributeEntries rest;
  for (const Entry& entry : entries()) {
    if (entry.id != id) rest.push_back(entry);
  }
  return Attributes(rest);
}

void Attributes::PrintValue(AttributeId id, Output& out) const {
  const Entry* entry = Find(id);
  Info(id).print(entry != nullptr ? entry->word.bits : DefaultWord(id), out);
}

}  // namespace hlo
