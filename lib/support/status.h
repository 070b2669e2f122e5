// Errors cross library boundaries as absl::Status.
//
// An error that has a place in the input carries its whole diagnostic as the message: position,
// source line, caret and notes. Make those with Diagnostic (diagnostic.h) or ErrorAt (module.h).

#pragma once

#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/support/output.h"

namespace hlo {

// An error without a place in the input. The pieces are those of StrCat.
template <typename... Pieces>
absl::Status Error(const Pieces&... pieces) {
  return absl::InvalidArgumentError(StrCat(pieces...));
}

inline std::string_view MessageOf(const absl::Status& status) {
  return {status.message().data(), status.message().size()};
}

}  // namespace hlo

#define HLO_RETURN_IF_ERROR(expression)                                              \
  do {                                                                               \
    if (absl::Status hlo_status = (expression); !hlo_status.ok()) return hlo_status; \
  } while (false)

#define HLO_ASSIGN_OR_RETURN(target, expression) \
  HLO_ASSIGN_OR_RETURN_THROUGH(HLO_JOIN(hlo_result_, __LINE__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define HLO_ASSIGN_OR_RETURN_THROUGH(result, target, expression) \
  auto result = (expression);                                    \
  if (!result.ok()) return result.status();                      \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define HLO_JOIN(a, b) HLO_JOIN_EXPANDED(a, b)
#define HLO_JOIN_EXPANDED(a, b) a##b
