// An instruction as it is written in text or in a proto, on its way to becoming one.

#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "lib/ir/instruction.h"

namespace hlo {

// The attributes that every opcode takes, commonest first.
enum class CommonKey : uint8_t {
  kMetadata,
  kSharding,
  kBackendConfig,
  kFrontendAttributes,
  kControlPredecessors,
  kOrigin,
  kStatistics,
};
inline constexpr std::string_view kCommonKeys[] = {
    "metadata", "sharding",  "backend_config", "frontend_attributes", "control-predecessors",
    "origin",   "statistics"};

// What an attribute names a computation as. The first two are values of Field::slot.
enum class CalleeRole : uint8_t { kFirst, kSecond, kListed, kInUnknownAttribute };

struct Draft {
  // What only a few instructions have.
  struct Extras {
    Annotations annotations;
    std::vector<Computation*> listed_callees;
    UnknownSyntax unknown;
    std::vector<Computation*> unknown_callees;
    // For a shorthand `OP-start`, whose `operation` is the wrapped OP: those of the async-start.
    Attributes async_attributes;
    uint32_t written_async_fields = 0;
  };

  // With a default constructor, g++ clears a draft by an instruction that is slow to start.
  explicit Draft(Location start) : location(start) {}

  Extras& EnsureExtras() {
    if (extras == nullptr) extras = std::make_unique<Extras>();
    return *extras;
  }
  ComputationSpan listed_callees() const {
    return extras != nullptr ? extras->listed_callees : ComputationSpan();
  }
  bool Wrote(CommonKey key) const { return ((written_common >> static_cast<int>(key)) & 1) != 0; }
  bool is_shorthand_start() const { return wrapped_opcode == operation.opcode; }
  bool WroteField(std::string_view field_name) const;

  std::string_view name;  // Empty for an instruction that stands as an operand.
  uint32_t name_hash = 0;
  Location location;
  Location opcode_location;
  Operation operation;
  // The OP of `OP-start`, `OP-update` or `OP-done`.
  std::optional<Opcode> wrapped_opcode;
  bool is_root = false;
  bool is_deleted = false;  // A retired opcode that computed nothing.

  // The builder has these on its stacks.
  uint32_t operand_count = 0;
  uint32_t predecessor_count = 0;
  uint32_t callee_count = 0;

  uint32_t written_fields = 0;                      // By position in the opcode's row.
  uint32_t written_common = 0;                      // By CommonKey.
  std::array<Computation*, 2> single_callees = {};  // By Field::slot.
  const Metadata* metadata = nullptr;
  std::unique_ptr<Extras> extras;
};

// Makes `draft.operation` what XLA's parser makes of the text: checks what that checks, drops what
// it drops, and infers the shape if none is written.
void CompleteOperation(Draft& draft);

// Fails if the numbers of the parameters have a gap.
void RequireAllParameters(const Computation& computation);

}  // namespace hlo
