#include "lib/support/check.h"

#include <cstdio>
#include <cstdlib>

namespace hlo {

void ReportBrokenInvariant(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "%s:%d: internal error: %s does not hold; please report this\n", file, line,
               condition);
  std::abort();
}

}  // namespace hlo
