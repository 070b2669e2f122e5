#include "lib/driver/patterns.h"

#include <memory>
#include <utility>

#include "parser/parser.h"

namespace hlo {

absl::StatusOr<PatternSet> LoadPatterns(const std::string& path, MathMode math) {
  HLO_ASSIGN_OR_RETURN(const std::shared_ptr<const Source> file, Source::Open(path));
  if (file->is_binary()) return Error(path, " is binary, but patterns are HLO text");
  const auto parse = [](std::shared_ptr<const Source> side) {
    return ModuleReader(std::move(side), {.format = InputFormat::kHlo}).Next();
  };
  return PatternSet::Read(file, parse, {.ordinary_inputs_only = math == MathMode::kFast});
}

}  // namespace hlo
