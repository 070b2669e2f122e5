// The entry point for libFuzzer. tools/fuzz/run.sh builds and runs it.

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "tools/fuzz/exercise.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string fault = hlo::FindBrokenPromise({reinterpret_cast<const char*>(data), size});
  if (fault.empty()) return 0;
  std::fprintf(stderr, "%s\n", fault.c_str());
  std::abort();
}
