// Spellings that old dumps have and XLA no longer reads, each with what becomes of it.

#pragma once

#include <optional>
#include <string_view>

#include "lib/ir/opcode.h"
#include "lib/support/source.h"

namespace hlo {

enum class RetiredKind : uint8_t { kOpcode, kAttribute, kMetadataField, kLayoutField, kValue };

enum class Upgrade : uint8_t {
  kRefuse,
  kDelete,
  kRename,
  kZeroIfTrue,  // A flag that has become an index: true is index 0, and false is deleted.
};

struct RetiredSpelling {
  RetiredKind kind;
  std::string_view word;
  Upgrade upgrade;
  std::string_view today;  // The new name, or else what to do where it is refused.
  // The one opcode that had the attribute. kAsyncStart stands for all members of a chain.
  std::optional<Opcode> owner = std::nullopt;
};

// Null if there is none.
const RetiredSpelling* FindRetired(RetiredKind kind, std::string_view word,
                                   std::optional<Opcode> owner = std::nullopt);

[[noreturn]] void FailAsRetired(const RetiredSpelling& retired, Location location);
void FailIfRetired(RetiredKind kind, std::string_view word, Location location);

// For a required attribute that old versions did not have: `; ` and what to write. Otherwise "".
std::string_view AdviceOnMissing(std::string_view attribute);

}  // namespace hlo
