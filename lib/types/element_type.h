// What an array's elements are.

#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "lib/support/output.h"

namespace hlo {

// As in XLA, the shapes that are not arrays have a pseudo type of their own.
enum class ElementType : uint8_t {
#define HLO_ELEMENT_TYPE(enumerator, spelling, type_class, bits) enumerator,
#include "lib/types/element_type.def"
};

enum class TypeClass : uint8_t { kBoolean, kSigned, kUnsigned, kFloat, kComplex, kOther };

struct ElementTypeInfo {
  ElementType type;
  std::string_view name;
  TypeClass type_class;
  int bits;
};

inline constexpr ElementTypeInfo kElementTypes[] = {
#define HLO_ELEMENT_TYPE(enumerator, spelling, type_class, bits) \
  {ElementType::enumerator, spelling, TypeClass::type_class, bits},
#include "lib/types/element_type.def"
};

constexpr const ElementTypeInfo& Info(ElementType type) {
  return kElementTypes[static_cast<int>(type)];
}
constexpr std::string_view NameOf(ElementType type) { return Info(type).name; }
constexpr TypeClass ClassOf(ElementType type) { return Info(type).type_class; }
constexpr int BitWidth(ElementType type) { return Info(type).bits; }
// In a Literal, where a type narrower than a byte takes a whole one.
constexpr int ByteWidth(ElementType type) { return (BitWidth(type) + 7) / 8; }
// To a bitcast-convert, for which pred and the 6-bit floats take a whole byte.
constexpr int StoredBits(ElementType type) {
  return type == ElementType::kPred ? 8 : std::bit_ceil<unsigned>(BitWidth(type));
}

constexpr bool IsSigned(ElementType type) { return ClassOf(type) == TypeClass::kSigned; }
constexpr bool IsUnsigned(ElementType type) { return ClassOf(type) == TypeClass::kUnsigned; }
constexpr bool IsInteger(ElementType type) { return IsSigned(type) || IsUnsigned(type); }
constexpr bool IsFloat(ElementType type) { return ClassOf(type) == TypeClass::kFloat; }
constexpr bool IsComplex(ElementType type) { return ClassOf(type) == TypeClass::kComplex; }
constexpr bool IsArrayType(ElementType type) { return ClassOf(type) != TypeClass::kOther; }

// The type of a complex number's parts; any other type itself.
constexpr ElementType ComponentType(ElementType type) {
  if (type == ElementType::kC64) return ElementType::kF32;
  return type == ElementType::kC128 ? ElementType::kF64 : type;
}

// The type that `word` names in HLO text. `tuple` and `buffer` name none.
constexpr std::optional<ElementType> FindElementType(std::string_view word) {
  for (const ElementTypeInfo& info : kElementTypes) {
    if (info.type == ElementType::kTuple) break;
    if (info.name == word) return info.type;
  }
  return std::nullopt;
}

inline void Print(ElementType type, Output& out) { out << NameOf(type); }

}  // namespace hlo
