#include "lib/ir/attributes.h"

#include <algorithm>
#include <mutex>

#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "lib/support/arena.h"

namespace hlo {
namespace {

using AttributeEntries = absl::Span<const Attributes::Entry>;

struct Absence {
  bool is_distinct = false;
  int64_t word = 0;
};
constexpr Absence kEmpty;
constexpr Absence kDistinct = {.is_distinct = true};
constexpr Absence Default(int64_t value) { return {.word = value}; }
constexpr Absence Assumed(int64_t value) { return {.is_distinct = true, .word = value}; }

// Kept, since interning takes a lock.
template <typename T>
uint64_t EmptyWord() {
  static const uint64_t empty = AttributeCodec<T>::Encode(T());
  return empty;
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
    out << Real<float>{AttributeCodec<T>::Decode(word)};
  } else if constexpr (AttributeCodec<T>::kInline) {
    out << AttributeCodec<T>::Decode(word);
  } else {
    out << std::bit_cast<const InternedText*>(word != 0 ? word : EmptyWord<T>())->text;
  }
}

struct AttributeInfo {
  std::string_view name;
  Absence absence;
  bool (*is_empty)(uint64_t word);
  void (*print)(uint64_t word, Output& out);
};

constexpr AttributeInfo kAttributeTable[] = {
#define HLO_ATTRIBUTE(key, spelling, Type, absence) \
  {spelling, absence, IsEmptyValue<Type>, PrintWord<Type>},
#include "lib/ir/attributes.def"
};

const AttributeInfo& Info(AttributeId id) { return kAttributeTable[static_cast<size_t>(id)]; }

bool MeansAbsence(Attributes::Entry entry) {
  const AttributeInfo& info = Info(entry.id);
  return !info.absence.is_distinct &&
         (entry.word == static_cast<uint64_t>(info.absence.word) || info.is_empty(entry.word));
}

// All attribute sets of the process.
class RecordTable {
 public:
  static const AttributeEntries* Intern(AttributeEntries sorted) {
    static RecordTable& table = *new RecordTable;
    const std::lock_guard lock(table.mutex_);
    return *table.records_.lazy_emplace(&sorted, [&](const auto& construct) {
      auto* entries = table.arena_.AllocateArray<Attributes::Entry>(sorted.size());
      std::uninitialized_copy(sorted.begin(), sorted.end(), entries);
      construct(table.arena_.New(AttributeEntries(entries, sorted.size())));
    });
  }

 private:
  struct ByContent {
    size_t operator()(const AttributeEntries* entries) const {
      size_t hash = 0;
      for (const auto [id, word] : *entries)
        hash = absl::HashOf(hash + static_cast<size_t>(id), word);
      return hash;
    }
    bool operator()(const AttributeEntries* a, const AttributeEntries* b) const { return *a == *b; }
  };

  std::mutex mutex_;
  Arena arena_;
  absl::flat_hash_set<const AttributeEntries*, ByContent, ByContent> records_;
};

}  // namespace

std::string_view NameOf(AttributeId id) { return Info(id).name; }

uint64_t Attributes::DefaultWord(AttributeId id) { return Info(id).absence.word; }

Attributes Attributes::FromEntries(absl::Span<const Entry> entries) {
  absl::InlinedVector<Entry, 16> kept;
  std::remove_copy_if(entries.begin(), entries.end(), std::back_inserter(kept), MeansAbsence);
  if (kept.size() > 1)
    std::sort(kept.begin(), kept.end(), [](Entry a, Entry b) { return a.id < b.id; });
  Attributes attributes;
  if (!kept.empty()) attributes.record_ = RecordTable::Intern(kept);
  return attributes;
}

Attributes Attributes::With(Entry entry) const {
  absl::InlinedVector<Entry, 16> all = {entry};
  for (const Entry other : entries()) {
    if (other.id != entry.id) all.push_back(other);
  }
  return FromEntries(all);
}

Attributes Attributes::Without(AttributeId id) const {
  if (Find(id) == nullptr) return *this;
  absl::InlinedVector<Entry, 16> rest;
  for (const Entry entry : entries()) {
    if (entry.id != id) rest.push_back(entry);
  }
  return FromEntries(rest);
}

void Attributes::PrintValue(AttributeId id, Output& out) const {
  const Entry* entry = Find(id);
  Info(id).print(entry != nullptr ? entry->word : DefaultWord(id), out);
}

}  // namespace hlo
