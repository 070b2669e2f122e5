#include "lib/inspect/instruction_rows.h"

#include <utility>

#include "lib/inspect/json.h"
#include "lib/inspect/sites.h"
#include "lib/ir/walk.h"

namespace hlo {

void ForEachInstructionRow(const Module& module, absl::FunctionRef<void(InstructionRow)> visit,
                           const CallFlops& call_flops) {
  const CostModel costs(module, call_flops);
  SourceMap sources(module);
  for (const Computation* computation : PrintOrder(module)) {
    const Weight& weight = costs.WeightOf(*computation);
    // What counts elsewhere, such as the bytes inside a fusion, is not shown twice.
    const bool is_reducer = weight.runs > 0 && weight.factor.is_zero();
    const Cost mask = is_reducer ? Cost() : Cost{1, computation->is_fused() ? 0.0 : 1.0, 1};
    for (const Instruction* instruction : ExecutionOrder(*computation)) {
      InstructionRow row = {.name = std::string(instruction->name()),
                            .computation = std::string(computation->name()),
                            .opcode = std::string(OpcodeNameOf(*instruction)),
                            .shape = instruction->shape().ToStringWithoutLayout(),
                            .operands = {},
                            .op_name = std::string(instruction->op_name()),
                            .result_bytes = DataBytes(instruction->shape()),
                            .own = costs.Own(*instruction) * mask,
                            .total = costs.Own(*instruction) * weight.factor,
                            .runs = weight.runs,
                            .place = Place(sources.Of(*instruction)),
                            .view = costs.view()};
      for (const Instruction* operand : instruction->operands()) {
        row.operands.emplace_back(operand->name());
      }
      visit(std::move(row));
    }
  }
}

void PrintJsonLines(const Module& module, Output& out, const CallFlops& call_flops) {
  ForEachInstructionRow(
      module,
      [&](InstructionRow row) {
        Json object;
        object["name"] = std::move(row.name);
        object["computation"] = std::move(row.computation);
        object["opcode"] = std::move(row.opcode);
        object["shape"] = std::move(row.shape);
        object["operands"] = std::move(row.operands);
        object["op_name"] = std::move(row.op_name);
        object["result_bytes"] = AmountJson(row.result_bytes);
        object["flops"] = AmountJson(row.own.flops);
        object["bytes"] = AmountJson(row.own.bytes);
        object["collective_bytes"] = AmountJson(row.own.collective_bytes);
        object["total_flops"] = AmountJson(row.total.flops);
        object["total_bytes"] = AmountJson(row.total.bytes);
        object["runs"] = AmountJson(row.runs);
        object["view"] = NameOf(row.view);
        AddPlaceJson(row.place, object);
        out << JsonText(object) << '\n';
      },
      call_flops);
}

}  // namespace hlo
