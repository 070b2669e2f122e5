// Opcodes, and what the table in opcodes.def says about each.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/types/span.h"
#include "lib/ir/attributes.h"

namespace hlo {

enum class Opcode : uint8_t {
#define HLO_OPCODE(enumerator, ...) enumerator,
#include "lib/ir/opcodes.def"
  // One that this release does not know, read with ParseOptions::allow_unknown.
  kUnknown,
};

inline constexpr size_t kOpcodeCount = static_cast<size_t>(Opcode::kUnknown) + 1;

enum OpcodeTrait : uint8_t {
  kNoTraits = 0,
  kElementwise = 1 << 0,
  kCommutative = 1 << 1,
  kNeedsShape = 1 << 2,  // The text must give the result shape.
  kSideEffect = 1 << 3,
  kCollective = 1 << 4,
  // Has a side effect with `constrain_layout`, or with a `channel_id` in a module of one partition.
  kChannelEffect = 1 << 5,
  kEndsChain = 1 << 6,  // Finishes an asynchronous operation.
};

// One `key=value` that an opcode takes: an attribute, or called computations.
struct Field {
  enum class Kind : uint8_t { kAttribute, kCallee, kCalleeList };
  enum class Printed : uint8_t {
    kIfPresent,
    kAlways,
    kNever,
    kLate,  // If present, among the attributes that all opcodes have.
  };

  std::string_view name;
  Kind kind = Kind::kAttribute;
  Printed printed = Printed::kIfPresent;
  bool required = false;
  bool one_dimension = false;  // A list that must have one entry.
  AttributeId id = {};         // kAttribute.
  uint8_t slot = 0;            // kCallee: the position among the instruction's callees.
};

struct OpcodeInfo {
  static constexpr int kVariadic = -1;

  std::string_view name;
  int operand_count = 0;
  uint8_t traits = kNoTraits;
  absl::Span<const Field> fields;
};

extern const std::array<OpcodeInfo, kOpcodeCount> kOpcodeTable;

inline const OpcodeInfo& Info(Opcode opcode) { return kOpcodeTable[static_cast<size_t>(opcode)]; }
inline std::string_view NameOf(Opcode opcode) { return Info(opcode).name; }
inline bool HasTrait(Opcode opcode, OpcodeTrait trait) {
  return (Info(opcode).traits & trait) != 0;
}
inline bool IsElementwise(Opcode opcode) { return HasTrait(opcode, kElementwise); }
inline bool IsCommutative(Opcode opcode) { return HasTrait(opcode, kCommutative); }
inline bool IsCollective(Opcode opcode) { return HasTrait(opcode, kCollective); }
// async-start, async-update or async-done.
inline bool IsAsync(Opcode opcode) {
  return opcode == Opcode::kAsyncStart || opcode == Opcode::kAsyncUpdate ||
         opcode == Opcode::kAsyncDone;
}

bool TakesAttribute(Opcode opcode, AttributeId id);

// Whether `OPCODE-start` is short for an async-start around the opcode.
bool HasAsyncShorthand(Opcode opcode);

std::optional<Opcode> FindOpcode(std::string_view name);

inline void Print(Opcode opcode, Output& out) { out << NameOf(opcode); }

}  // namespace hlo
