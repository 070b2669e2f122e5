#include "parser/proto/names.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "lib/ir/name_registry.h"
#include "lib/support/byte_scan.h"
#include "parser/proto/wire.h"

namespace hlo::proto {
namespace {

// For one byte or a vector of them.
constexpr auto kStartsName = [](auto c) {
  return (((c | 0x20) >= 'a') & ((c | 0x20) <= 'z')) | (c == '_');
};
constexpr auto kIsNotInName = [](auto c) {
  return (kStartsName(c) | ((c >= '-') & (c <= '9') & (c != '/'))) == 0;
};

}  // namespace

std::string_view Sanitized(std::string_view name, Module& module, const char* limit) {
  if (name.empty()) return name;
  const char* const end = name.data() + name.size();
  const bool has_slack = limit != nullptr && limit - end >= sizeof(ByteVector);
  const char* const stop = has_slack ? end + sizeof(ByteVector) : end;
  if (!kStartsName(name[0]) || FindByte(name.data(), stop, kIsNotInName) < end) {
    std::string replaced(name);
    std::replace_if(replaced.begin(), replaced.end(), kIsNotInName, '_');
    if (!kStartsName(replaced[0])) replaced[0] = '_';
    name = module.Save(replaced);
  }
  return IsReservedName(name) ? module.Save(UnreservedName(name)) : name;
}

void RequireDistinctNames(const Module& module) {
  absl::flat_hash_set<std::string_view, ByText, ByText> computations;
  absl::flat_hash_set<std::string_view, ByText, ByText> instructions;
  for (const Computation* computation : module.computations()) {
    if (!computations.insert(computation->name()).second) {
      Refuse("two computations have the name ", Mention{computation->name()});
    }
    for (const Instruction* instruction : computation->instructions()) {
      if (instructions.insert(instruction->name()).second) continue;
      Refuse("in computation ", Mention{computation->name()}, ", instruction ",
             Mention{instruction->name()}, ": an earlier instruction has the same name");
    }
  }
}

}  // namespace hlo::proto
