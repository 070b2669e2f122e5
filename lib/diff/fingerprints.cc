#include "lib/diff/fingerprints.h"

#include "absl/hash/hash.h"
#include "lib/ir/walk.h"

namespace hlo {
namespace {

constexpr uint64_t kControlEdgeMark = UINT64_MAX;

uint64_t OwnHash(const Instruction& instruction, const ElidedShapes& elided) {
  uint64_t payload = 0;
  if (instruction.Is(Opcode::kParameter)) payload = instruction.parameter_number();
  if (instruction.Is(Opcode::kConstant) && !elided.contains(instruction.shape())) {
    payload = instruction.literal().Hash();
  }
  const Annotations& notes = instruction.annotations();
  return absl::HashOf(instruction.opcode(), instruction.shape(), instruction.attributes(), payload,
                      WithoutMetadata(notes.sharding), notes.frontend_attributes, notes.unknown,
                      notes.backend_config);
}

}  // namespace

// Sums of these stand for sets, so the result must not be linear in either argument.
uint64_t MixHashes(uint64_t a, uint64_t b) {
  uint64_t x = (a ^ (a >> 29)) * 0x9e3779b97f4a7c15 + b + 1;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

Fingerprints::Fingerprints(const Module& module, const ElidedShapes& elided)
    : nodes_(module.id_bound()), computations_(module.id_bound()) {
  for (const Computation* computation : CalleesFirstOrder(module)) Add(*computation, elided);
}

void Fingerprints::Add(const Computation& computation, const ElidedShapes& elided) {
  std::vector<Node>& nodes = nodes_[computation.id()];
  nodes.resize(computation.id_bound());
  const std::vector<Instruction*> order = PostOrder(computation);
  for (const Instruction* instruction : order) {
    Node& node = nodes[instruction->id()];
    node.above = node.own = OwnHash(*instruction, elided);
    for (const Instruction* operand : instruction->operands()) {
      node.above = MixHashes(node.above, nodes[operand->id()].above);
    }
    for (const Computation* callee : instruction->callees()) {
      node.above = MixHashes(node.above, Of(*callee));
    }
    for (const Instruction* predecessor : instruction->control_predecessors()) {
      node.above += MixHashes(kControlEdgeMark, nodes[predecessor->id()].above);
    }
  }
  // Until an instruction is reached, `below` holds the sum over its uses.
  nodes[computation.root()->id()].below = 1;
  uint64_t whole = absl::HashOf(computation.execution_thread());
  for (auto user = order.rbegin(); user != order.rend(); ++user) {
    Node& node = nodes[(*user)->id()];
    node.below = MixHashes(node.own, node.below);
    for (int64_t i = 0; i < (*user)->operand_count(); ++i) {
      nodes[(*user)->operand(i)->id()].below += MixHashes(node.below, i);
    }
    for (const Instruction* predecessor : (*user)->control_predecessors()) {
      nodes[predecessor->id()].below += MixHashes(node.below, kControlEdgeMark);
    }
    whole += MixHashes(node.above, node.below);
  }
  computations_[computation.id()] = whole;
}

}  // namespace hlo
