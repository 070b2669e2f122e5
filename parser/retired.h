// Spellings that old dumps have and XLA no longer reads, each with what to write instead.

#pragma once

#include <string_view>

#include "lib/support/source.h"

namespace hlo {

enum class RetiredKind : uint8_t { kOpcode, kAttribute, kValue };

void FailIfRetired(RetiredKind kind, std::string_view word, Location location);

}  // namespace hlo
