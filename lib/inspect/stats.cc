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
      return IsMarkerCall(*source);
  }
}

struct RankedInstruction {
  const Instruction* instruction = nullptr;
  double bytes = -1;
};

// Of tensors of one size, the first stays ahead.
void RankTensor(RankedInstruction tensor, std::vector<RankedInstruction>& largest) {
  if (largest.size() == kListedTensors && tensor.bytes <= largest.back().bytes) return;
  if (PassesValueOn(*tensor.instruction)) return;
  largest.insert(std::find_if(largest.begin(), largest.end(),
                              [&](RankedInstruction other) { return other.bytes < tensor.bytes; }),
                 tensor);
  if (largest.size() > kListedTensors) largest.pop_back();
}

}  // namespace

ModuleStats MeasureModule(const Module& module, const CallFlops& call_flops) {
  const CostModel model(module, call_flops);
  ModuleStats stats;
  stats.cost = model.total();
  stats.view = model.view();
  stats.uncounted = model.uncounted();
  std::array<int64_t, kOpcodeCount> counts = {};
  std::vector<RankedInstruction> tensors;
  std::map<std::string_view, RankedInstruction> largest_collectives;
  for (const Computation* computation : module.computations()) {
    ++stats.computations;
    stats.instructions += computation->instruction_count();
    const Weight& weight = model.WeightOf(*computation);
    for (const Instruction* instruction : computation->instructions()) {
      ++counts[static_cast<size_t>(instruction->opcode())];
      if (weight.runs > 0 && !computation->is_fused() && instruction->shape().is_array()) {
        RankTensor({instruction, DataBytes(instruction->shape())}, tensors);
      }
      if (!StartsCollective(instruction->opcode())) continue;
      const double bytes = (model.Own(*instruction) * weight.factor).collective_bytes;
      ModuleStats::Collectives& row = stats.collectives[NameOf(instruction->opcode())];
      ++row.instructions;
      row.runs = Capped(row.runs + weight.runs);
      row.bytes = Capped(row.bytes + bytes);
      RankedInstruction& largest = largest_collectives[NameOf(instruction->opcode())];
      if (bytes > largest.bytes) largest = {instruction, bytes};
    }
  }
  SourceMap sources(module);
  for (const auto& [tensor, bytes] : tensors) {
    stats.largest_tensors.push_back({std::string(tensor->name()), tensor->shape(), bytes,
                                     std::string(tensor->op_name()), Place(sources.Of(*tensor))});
  }
  for (const auto& [name, largest] : largest_collectives) {
    stats.collectives[name].place = Place(sources.Of(*largest.instruction));
  }
  for (size_t i = 0; i < kOpcodeCount; ++i) {
    const auto opcode = static_cast<Opcode>(i);
    if (counts[i] == 0) continue;
    stats.opcodes[opcode == Opcode::kUnknown ? "unknown" : NameOf(opcode)] = counts[i];
  }
  return stats;
}

}  // namespace hlo
