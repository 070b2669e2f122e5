// An instruction's own attributes, read and written through typed keys:
//
//   int64_t k = topk.Get(attr::kK);
//   Attributes attributes = Attributes().With(attr::kDimensions, {0, 2});

#pragma once

#include <bit>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/types/span.h"
#include "lib/ir/attribute_values.h"
#include "lib/support/interned.h"

namespace hlo {

enum class AttributeId : uint8_t {
#define HLO_ATTRIBUTE(key, spelling, Type, absence, place) key,
#include "lib/ir/attributes.def"
};

template <typename T>
struct AttributeKey {
  AttributeId id;
};

namespace attr {
#define HLO_ATTRIBUTE(key, spelling, Type, absence, place) \
  inline constexpr AttributeKey<Type> key{AttributeId::key};
#include "lib/ir/attributes.def"
}  // namespace attr

std::string_view NameOf(AttributeId id);

// A value as one word, so that equal values have equal words. Scalars lie in the word, and all else
// is interned.
struct AttributeWord {
  friend bool operator==(const AttributeWord&, const AttributeWord&) = default;

  uint64_t bits = 0;
  internal::InternedRef owner = {};  // Of the interned value that `bits` points at.
};

template <typename T>
struct AttributeCodec {
  static constexpr bool kInline = std::is_scalar_v<T>;
  using Reference = std::conditional_t<kInline, T, const T&>;

  static AttributeWord Encode(T value) {
    if constexpr (std::is_same_v<T, float>) {
      return {std::bit_cast<uint32_t>(value)};
    } else if constexpr (kInline) {
      return {static_cast<uint64_t>(value)};
    } else {
      const Interned<T> interned(std::move(value));
      return {interned.identity(), interned.erased()};
    }
  }

  static Reference Decode(uint64_t word) {
    if constexpr (std::is_same_v<T, float>) {
      return std::bit_cast<float>(static_cast<uint32_t>(word));
    } else if constexpr (kInline) {
      return static_cast<T>(word);
    } else {
      static const T& empty = *new T();
      if (word == 0) return empty;
      return Unbox(word).value;
    }
  }

  static const auto& Unbox(uint64_t word) {
    return *static_cast<const typename Interned<T>::Box*>(
        std::bit_cast<const internal::InternedNode*>(word));
  }
};

// A handle to an interned, immutable set of attributes: pass it by value, and compare it with ==.
// A value that means the same as its absence is not kept, so equal meanings are equal handles.
// References from Get last as long as the handle, or a module that has held it (intern_table.h).
class Attributes {
 public:
  struct Entry {
    AttributeId id;
    AttributeWord word;
    friend bool operator==(const Entry&, const Entry&) = default;
  };

  Attributes() = default;
  // Each id at most once, in any order. Cheaper than one With for each.
  static Attributes FromEntries(absl::Span<const Entry> entries);

  template <typename T>
  bool Has(AttributeKey<T> key) const {
    return Find(key.id) != nullptr;
  }

  // For an absent attribute, the default in attributes.def.
  template <typename T>
  typename AttributeCodec<T>::Reference Get(AttributeKey<T> key) const {
    const Entry* entry = Find(key.id);
    return AttributeCodec<T>::Decode(entry != nullptr ? entry->word.bits : DefaultWord(key.id));
  }

  template <typename T>
  [[nodiscard]] Attributes With(AttributeKey<T> key, std::type_identity_t<T> value) const {
    return With({key.id, AttributeCodec<T>::Encode(std::move(value))});
  }
  template <typename T>
  [[nodiscard]] Attributes Without(AttributeKey<T> key) const {
    return Without(key.id);
  }

  // The untyped view, for code that is driven by the opcode table.
  absl::Span<const Entry> entries() const {
    if (ref_.get() == nullptr) return {};
    return static_cast<const Record*>(ref_.get())->entries;
  }
  const Entry* Find(AttributeId id) const {
    for (const Entry& entry : entries()) {
      if (entry.id == id) return &entry;
    }
    return nullptr;
  }
  [[nodiscard]] Attributes With(const Entry& entry) const;
  [[nodiscard]] Attributes Without(AttributeId id) const;
  // Prints the default if the attribute is absent.
  void PrintValue(AttributeId id, Output& out) const;

  // A word that no other set has for as long as this one lives.
  uint64_t identity() const { return ref_.identity(); }

  friend bool operator==(const Attributes&, const Attributes&) = default;
  template <typename H>
  friend H AbslHashValue(H state, const Attributes& attributes) {
    return H::combine(std::move(state), attributes.ref_.get());
  }

 private:
  struct Record : internal::InternedNode {
    explicit Record(absl::Span<const Entry> sorted) : entries(sorted.begin(), sorted.end()) {}

    std::vector<Entry> entries;
  };

  // The ids rise, and no entry means absence.
  explicit Attributes(absl::Span<const Entry> sorted);

  static uint64_t DefaultWord(AttributeId id);

  internal::InternedRef ref_;
};

}  // namespace hlo
