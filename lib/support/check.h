// Assertions for this project's own invariants. Bad input never reaches one.

#pragma once

namespace hlo {

[[noreturn]] void ReportBrokenInvariant(const char* condition, const char* file, int line);

}  // namespace hlo

#define HLO_CHECK(condition)          \
  ((condition) ? static_cast<void>(0) \
               : ::hlo::ReportBrokenInvariant(#condition, __FILE__, __LINE__))
