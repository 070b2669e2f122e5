// An instruction's own attributes, from and to the fields that attributes.def names.

#pragma once

#include <cstdint>

#include "lib/ir/instruction.h"
#include "parser/proto/annotations.h"
#include "parser/proto/instruction.pb.h"

namespace hlo::proto {

// Whether a field comes from a later XLA than instruction.proto. Such a field is carried along.
inline bool IsNewerInstructionField(int number) {
  return number > pb::HloInstructionProto::kBackendConfigPayloadFieldNumber;
}

// As a Draft takes them.
struct WrittenAttributes {
  Attributes attributes;
  uint32_t written_fields = 0;
};

// Brings what old writers set up to date in `proto`. Fields of other opcodes are ignored.
WrittenAttributes ReadAttributes(Opcode opcode, pb::HloInstructionProto& proto,
                                 const Payloads& payloads);

// Completes those attributes that a proto gives only together with the operands.
void FitAttributesToOperands(Operation& operation);

void WriteAttributes(const Instruction& instruction, pb::HloInstructionProto& proto);

}  // namespace hlo::proto
