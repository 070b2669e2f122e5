#include "lib/validate/comparison.h"

#include <utility>

#include "lib/ir/walk.h"
#include "lib/validate/stand_ins.h"

namespace hlo::validate {
namespace {

absl::flat_hash_set<uint64_t> UnknownCallsOf(const Module& module, Signatures& signatures) {
  absl::flat_hash_set<uint64_t> calls;
  for (const Computation* computation : ReachableComputations(module.entry())) {
    for (const Instruction* instruction : computation->instructions()) {
      if (IsUnknownCall(*instruction)) calls.insert(signatures.Of(*instruction));
    }
  }
  return calls;
}

}  // namespace

Comparison::Comparison(const Module& old_module, const Module& new_module,
                       ValidationOptions given_options, Keeps promise, Kinship given_kinship)
    : before(old_module),
      after(new_module),
      options(std::move(given_options)),
      keeps(promise),
      kinship(given_kinship),
      lost_calls(UnknownCallsOf(before, signatures)) {
  for (const uint64_t call : UnknownCallsOf(after, signatures)) {
    if (lost_calls.erase(call) == 0) new_calls.insert(call);
  }
}

bool Comparison::IsNewCall(const Instruction& instruction) {
  return IsUnknownCall(instruction) && new_calls.contains(signatures.Of(instruction));
}

bool Comparison::IsLostCall(const Instruction& instruction) {
  return IsUnknownCall(instruction) && lost_calls.contains(signatures.Of(instruction));
}

}  // namespace hlo::validate
