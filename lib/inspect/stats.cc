#include "lib/inspect/stats.h"

#include <algorithm>
#include <array>

#include "lib/support/limits.h"

namespace hlo {
namespace {

constexpr size_t kListedTensors = 10;

// Whether its value is one that another instruction has made.
bool PassesValueOn(const Instruction& instruction) {
  const Instruction* source = &instruction;
  for (int depth = 0; source->Is(Opcode::kGetTupleElement) && depth < kMaxNesting; ++depth) {
    source = source->operand(0);
  }
  switch (source->opcode()) {
    case Opcode::kParameter:
      return !source->parent()->is_entry();
    case Opcode::kBitcast:
    case Opcode::kCall:
    case Opcode::kConditional:
    case Opcode::kOptimizationBarrier:
    case Opcode::kTuple:
    case Opcode::kWhile:
      return true;
    default:
      return false;
  }
}

// Of tensors of one size, the first stays ahead.
void RankTensor(const Instruction& instruction, double bytes,
                std::vector<ModuleStats::Tensor>& largest) {
  if (largest.size() == kListedTensors && bytes <= largest.back().bytes) return;
  if (PassesValueOn(instruction)) return;
  const auto place = std::find_if(largest.begin(), largest.end(),
                                  [&](const ModuleStats::Tensor& t) { return t.bytes < bytes; });
  largest.insert(place, {std::string(instruction.name()), instruction.shape(), bytes,
                         std::string(instruction.op_name())});
  if (largest.size() > kListedTensors) largest.pop_back();
}

bool StartsCollective(Opcode opcode) {
  return IsCollective(opcode) && !NameOf(opcode).ends_with("-done");
}

}  // namespace

ModuleStats MeasureModule(const Module& module) {
  CostModel model(module);
  ModuleStats stats;
  stats.cost = model.total();
  stats.uncounted = model.uncounted();
  std::array<int64_t, kOpcodeCount> counts = {};
  for (const Computation* computation : module.computations()) {
    ++stats.computations;
    stats.instructions += computation->instruction_count();
    const double runs = model.runs(*computation);
    for (const Instruction* instruction : computation->instructions()) {
      ++counts[static_cast<size_t>(instruction->opcode())];
      if (runs > 0 && !computation->is_fused() && instruction->shape().is_array()) {
        RankTensor(*instruction, model.BytesOf(instruction->shape()), stats.largest_tensors);
      }
      if (StartsCollective(instruction->opcode())) {
        ModuleStats::Collectives& row = stats.collectives[NameOf(instruction->opcode())];
        ++row.instructions;
        row.runs = std::min(row.runs + runs, kMaxAmount);
        row.bytes = std::min(row.bytes + runs * model.OperandBytes(*instruction), kMaxAmount);
      }
    }
  }
  for (size_t i = 0; i < kOpcodeCount; ++i) {
    const auto opcode = static_cast<Opcode>(i);
    if (counts[i] == 0) continue;
    stats.opcodes[opcode == Opcode::kUnknown ? "unknown" : NameOf(opcode)] = counts[i];
  }
  return stats;
}

}  // namespace hlo
