// What a chip can run: its opcodes, the element types that it computes in, and its custom calls.

#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "lib/ir/module.h"
#include "lib/support/status.h"

namespace hlo {

// A list that is not given allows everything.
struct Target {
  // Reads the lines `opcodes:`, `types:`, `custom-calls:` and `narrow:` of docs/targets.md.
  static absl::StatusOr<Target> Parse(const Source& source);
  static absl::StatusOr<Target> Load(const std::string& path);

  bool Has(Opcode opcode) const { return !opcodes || opcodes->contains(opcode); }
  // Its opcode and, of a custom call, its target. Types do not count.
  bool HasOperation(const Instruction& instruction) const;

  bool ComputesIn(ElementType type) const;
  // The narrowest type that it computes in, of the same kind, that holds every value of `type`.
  std::optional<ElementType> Widened(ElementType type) const;
  // Whether `type` may be stored, passed and converted: if it can be widened or is to be narrowed.
  bool Stores(ElementType type) const;
  // The first type of the result or of an operand that `instruction` may not have.
  std::optional<ElementType> LackedType(const Instruction& instruction) const;

  bool Allows(const Instruction& instruction) const {
    return HasOperation(instruction) && !LackedType(instruction);
  }

  std::optional<std::set<Opcode>> opcodes = {};
  std::optional<std::set<ElementType>> types = {};
  std::optional<std::set<std::string, std::less<>>> custom_calls = {};
  // Types to be computed in a narrower one, at a loss.
  std::map<ElementType, ElementType> narrow = {};
};

// Whether `opcode` only stores, passes or converts its values, and computes nothing in their type.
bool OnlyHandsOn(Opcode opcode);

}  // namespace hlo
