// The modules in a folder that --xla_dump_to has written, without XLA's side files.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lib/support/output.h"
#include "lib/support/status.h"

namespace hlo {

struct DumpedModule {
  struct Stage {
    std::string path;
    std::string pipeline;  // Empty for the first and the final stage.
    // The pass that has just run, `pipeline-start`, or such as `cpu_after_optimizations`.
    std::string after;
    int64_t file_bytes = 0;
  };

  int64_t number = 0;
  std::string name;
  std::vector<Stage> stages;  // In order; at least one.
};

// By number. It reads only the files' names. A folder without any module is an error.
absl::StatusOr<std::vector<DumpedModule>> ListDumpFolder(const std::string& folder);

// `name` is a module's name, a part of only one name, or a number, as in `16` or `module_0016`.
absl::StatusOr<DumpedModule> FindDumpedModule(const std::vector<DumpedModule>& modules,
                                              std::string_view name);

void PrintDumpedModules(const std::vector<DumpedModule>& modules, Output& out);

}  // namespace hlo
