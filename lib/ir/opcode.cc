// Expands opcodes.def into constant tables.

#include "lib/ir/opcode.h"

#include <algorithm>

#include "lib/support/text_hash.h"

namespace hlo {
namespace {

// The vocabulary of opcodes.def.

constexpr std::string_view kAttributeNames[] = {
#define HLO_ATTRIBUTE(key, spelling, Type, absence, place) spelling,
#include "lib/ir/attributes.def"
};

constexpr int kVariadic = OpcodeInfo::kVariadic;

template <typename T>
constexpr Field AttributeField(AttributeKey<T> key, Field::Printed printed, bool required = false) {
  return {.name = kAttributeNames[static_cast<size_t>(key.id)],
          .printed = printed,
          .required = required,
          .id = key.id};
}

constexpr Field Required(auto key) { return AttributeField(key, Field::Printed::kAlways, true); }
constexpr Field Optional(auto key) { return AttributeField(key, Field::Printed::kIfPresent); }
constexpr Field AlwaysPrinted(auto key) { return AttributeField(key, Field::Printed::kAlways); }
constexpr Field Dropped(auto key) { return AttributeField(key, Field::Printed::kNever); }
constexpr Field Accuracy() { return AttributeField(attr::kResultAccuracy, Field::Printed::kLate); }

constexpr Field OneDimension() {
  Field field = Required(attr::kDimensions);
  field.one_dimension = true;
  return field;
}

constexpr Field Callee(std::string_view name, uint8_t slot = 0) {
  return {.name = name, .kind = Field::Kind::kCallee, .required = true, .slot = slot};
}
constexpr Field OptionalCallee(std::string_view name, uint8_t slot) {
  return {.name = name, .kind = Field::Kind::kCallee, .slot = slot};
}
constexpr Field DroppedCallee(std::string_view name) {
  return {.name = name, .kind = Field::Kind::kCallee, .printed = Field::Printed::kNever};
}
constexpr Field Callees(std::string_view name) {
  return {.name = name, .kind = Field::Kind::kCalleeList};
}

constexpr auto FieldArray(auto... fields) {
  return std::array<Field, sizeof...(fields)>{fields...};
}

#define HLO_OPCODE(enumerator, spelling, operands, traits, ...) \
  constexpr auto enumerator##Fields = FieldArray(__VA_ARGS__);
#include "lib/ir/opcodes.def"

}  // namespace

constexpr std::array<OpcodeInfo, kOpcodeCount> kOpcodeTable = {{
#define HLO_OPCODE(enumerator, spelling, operands, traits, ...) \
  {spelling, operands, traits, {enumerator##Fields.data(), enumerator##Fields.size()}},
#include "lib/ir/opcodes.def"
    {"<unknown>", kVariadic, kNeedsShape | kSideEffect, {}},
}};

namespace {

// The parser looks up a name for each instruction, so the index is built at compile time.
constexpr size_t kOpcodeSlots = 1024;

constexpr size_t HomeSlot(std::string_view name) {
  const auto byte = [&](size_t i) { return size_t{static_cast<unsigned char>(name[i])}; };
  return (byte(0) * 61 + byte(name.size() / 2) * 17 + byte(name.size() - 1) + name.size() * 131) %
         kOpcodeSlots;
}

constexpr auto kOpcodeIndex = [] {
  std::array<Opcode, kOpcodeSlots> slots = {};
  slots.fill(Opcode::kUnknown);
  for (size_t i = 0; i + 1 < kOpcodeCount; ++i) {
    size_t slot = HomeSlot(kOpcodeTable[i].name);
    while (slots[slot] != Opcode::kUnknown) slot = (slot + 1) % kOpcodeSlots;
    slots[slot] = static_cast<Opcode>(i);
  }
  return slots;
}();

}  // namespace

std::optional<Opcode> FindOpcode(std::string_view name) {
  if (name.empty()) return std::nullopt;
  for (size_t slot = HomeSlot(name); kOpcodeIndex[slot] != Opcode::kUnknown;
       slot = (slot + 1) % kOpcodeSlots) {
    if (SameText(NameOf(kOpcodeIndex[slot]), name)) return kOpcodeIndex[slot];
  }
  return std::nullopt;
}

bool TakesAttribute(Opcode opcode, AttributeId id) {
  const absl::Span<const Field> fields = Info(opcode).fields;
  return std::any_of(fields.begin(), fields.end(), [id](const Field& field) {
    return field.kind == Field::Kind::kAttribute && field.id == id;
  });
}

bool HasAsyncShorthand(Opcode opcode) {
  switch (opcode) {
    // These have asynchronous opcodes of their own.
    case Opcode::kAllGather:
    case Opcode::kAllReduce:
    case Opcode::kCollectivePermute:
    case Opcode::kCopy:
    case Opcode::kSend:
    case Opcode::kRecv:
    // These cannot be the one operation of a wrapper.
    case Opcode::kParameter:
    case Opcode::kConstant:
    case Opcode::kUnknown:
      return false;
    default:
      return !IsAsync(opcode);
  }
}

}  // namespace hlo
