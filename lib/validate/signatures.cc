#include "lib/validate/signatures.h"

#include "lib/eval/random_bits.h"
#include "lib/ir/computation.h"
#include "lib/validate/collectives.h"

namespace hlo::validate {
namespace {

uint64_t StableHash(std::string_view text) {
  uint64_t hash = 0;
  for (const char c : text) hash = RandomBits(hash ^ static_cast<uint8_t>(c)).Next();
  return hash;
}

}  // namespace

uint64_t Signatures::Of(const Instruction& instruction) {
  const auto [known, is_new] = instructions_.try_emplace(&instruction);
  if (!is_new) return known->second;
  Output out;
  out << SynchronousOpcode(instruction.opcode());
  Attributes attributes = instruction.attributes();
  if (attributes.Has(attr::kChannelId)) attributes = attributes.With(attr::kChannelId, 1);
  if (Exchange::CountIn(instruction) == 0) {
    out << SynchronousShape(instruction).Plain();
    for (const Instruction* operand : instruction.operands()) out << operand->shape().Plain();
  } else if (instruction.Is(Opcode::kAllToAll)) {
    attributes = attributes.Without(attr::kDimensions);
  } else if (!instruction.callees().empty()) {
    out << instruction.callee()->root()->opcode();
  }
  for (const Attributes::Entry& entry : attributes.entries()) {
    out << NameOf(entry.id);
    attributes.PrintValue(entry.id, out);
  }
  if (instruction.is_opaque()) out << instruction.annotations().unknown->opcode;
  if (instruction.Is(Opcode::kConstant)) out << instruction.location().offset;
  // A backend's notes on a collective say how it is done, not what it gives.
  if (!IsCollective(instruction.opcode())) out << OfConfig(instruction.backend_config());
  return known->second = StableHash(out.text());
}

uint64_t Signatures::OfConfig(std::string_view config) {
  const auto [known, is_new] = configs_.try_emplace({config.data(), config.size()});
  if (is_new) known->second = StableHash(config);
  return known->second;
}

}  // namespace hlo::validate
