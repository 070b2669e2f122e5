#include "lib/validate/version.h"

#include <string_view>
#include <tuple>

#include "absl/hash/hash.h"

namespace hlo::validate {
namespace {

template <typename... Values>
void MixInto(uint64_t& hash, const Values&... values) {
  hash = absl::Hash<std::tuple<uint64_t, Values...>>()({hash, values...});
}

}  // namespace

std::vector<uint64_t> Fingerprints(const Module& module) {
  std::vector<uint64_t> fingerprints;
  for (const Computation* computation : module.computations()) {
    uint64_t hash = 0;
    for (const Instruction* i : computation->instructions()) {
      MixInto(hash, i->name(), i->opcode(), i->shape(), i->attributes(), i->is_root(),
              i->control_predecessors().size());
      for (const Instruction* operand : i->operands()) MixInto(hash, operand->name());
      for (const Computation* callee : i->callees()) MixInto(hash, callee->name());
    }
    fingerprints.push_back(hash);
  }
  return fingerprints;
}

}  // namespace hlo::validate
