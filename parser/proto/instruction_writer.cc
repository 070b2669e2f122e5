#include "parser/proto/instruction_writer.h"

#include "parser/proto/annotations.h"
#include "parser/proto/attributes.h"
#include "parser/proto/literals.h"
#include "parser/proto/shapes.h"
#include "parser/proto/shardings.h"

namespace hlo::proto {
namespace {

void WriteAnnotations(const Annotations& annotations, pb::HloInstructionProto& proto) {
  if (annotations.unknown) Refuse("an unknown opcode or attribute has no field in a proto");
  if (annotations.sharding) ToProto(*annotations.sharding, *proto.mutable_sharding());
  if (annotations.frontend_attributes) {
    ToProto(*annotations.frontend_attributes, *proto.mutable_frontend_attributes());
  }
  if (annotations.statistics) ToProto(*annotations.statistics, *proto.mutable_statistics_viz());
  if (annotations.origin) ToProto(*annotations.origin, *proto.mutable_original_value());
  *proto.mutable_backend_config() = annotations.backend_config;
}

void WriteInstructionFields(const Instruction& instruction, const Ids& ids,
                            pb::HloInstructionProto& proto) {
  if (const auto& newer = instruction.annotations().proto_fields) ParseInto(*newer, proto);
  *proto.mutable_name() = instruction.name();
  *proto.mutable_opcode() = NameOf(instruction.opcode());
  proto.set_id(ids.Of(instruction));
  ToProto(instruction.shape(), *proto.mutable_shape());
  for (const Instruction* operand : instruction.operands()) proto.add_operand_ids(ids.Of(*operand));
  for (const Instruction* predecessor : instruction.control_predecessors()) {
    proto.add_control_predecessor_ids(ids.Of(*predecessor));
  }
  for (const Computation* callee : instruction.callees()) {
    proto.add_called_computation_ids(ids.Of(*callee));
  }
  if (instruction.Is(Opcode::kParameter)) {
    proto.set_parameter_number(instruction.parameter_number());
  } else if (instruction.Is(Opcode::kConstant)) {
    if (!Compatible(instruction.literal().shape(), instruction.shape())) {
      Refuse("its value has the shape ", WithoutLayout{instruction.literal().shape()});
    }
    ToProto(instruction.literal(), instruction.shape(), *proto.mutable_literal());
  }
  if (instruction.metadata() != nullptr)
    ToProto(*instruction.metadata(), *proto.mutable_metadata());
  WriteAnnotations(instruction.annotations(), proto);
  WriteAttributes(instruction, proto);
}

}  // namespace

Ids::Ids(const Module& module, const std::vector<Computation*>& order)
    : computations_(module.id_bound()) {
  for (size_t i = 0; i < order.size(); ++i) computations_[order[i]->id()] = i;
}

void WriteInstruction(const Instruction& instruction, const Ids& ids,
                      pb::HloInstructionProto& proto) {
  try {
    WriteInstructionFields(instruction, ids, proto);
  } catch (const SyntaxError& error) {
    FailAt(instruction.location(), "cannot write ", Mention{instruction.name()},
           " in a proto: ", error.diagnostic.message);
  }
}

}  // namespace hlo::proto
