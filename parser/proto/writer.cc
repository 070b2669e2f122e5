#include "parser/proto/writer.h"

#include "lib/ir/proto_remains.h"
#include "lib/ir/stack_frames.h"
#include "lib/ir/walk.h"
#include "parser/parser.h"
#include "parser/proto/annotations.h"
#include "parser/proto/files.pb.h"
#include "parser/proto/instruction_writer.h"
#include "parser/proto/losses.h"
#include "parser/proto/shapes.h"
#include "parser/proto/text_format.h"

namespace hlo::proto {
namespace {

// One instruction at a time, since a message for each would take ten times the memory.
std::string WriteComputation(const Computation& computation, const Ids& ids) {
  using Proto = pb::HloComputationProto;
  std::string bytes;
  AppendField(Proto::kNameFieldNumber, computation.name(), bytes);
  pb::HloInstructionProto written;
  for (const Instruction* instruction : PostOrder(computation)) {
    written.Clear();
    WriteInstruction(*instruction, ids, written);
    if (written.ByteSizeLong() > kMaxMessageBytes) {
      FailAt(instruction->location(), "this is larger than protobuf's limit of 2 GiB");
    }
    AppendField(Proto::kInstructionsFieldNumber, written.SerializeAsString(), bytes);
  }

  Proto rest;
  pb::ProgramShapeProto& signature = *rest.mutable_program_shape();
  for (const Instruction* parameter : computation.parameters()) {
    ToProto(parameter->shape(), *signature.add_parameters());
    *signature.add_parameter_names() = parameter->name();
  }
  ToProto(computation.root()->shape(), *signature.mutable_result());
  rest.set_id(ids.Of(computation));
  rest.set_root_id(ids.Of(*computation.root()));
  rest.set_is_fusion_computation(computation.is_fused());
  if (computation.execution_thread() != kMainThread) {
    *rest.mutable_execution_thread() = computation.execution_thread();
  }
  rest.AppendToString(&bytes);
  return bytes;
}

void WriteEntryLayout(const Module& module, pb::ProgramShapeProto& proto) {
  const ProgramShape& given = module.config().entry_computation_layout;
  const ProgramShape layout = given.result ? given : ProgramShapeOf(*module.entry());
  for (const Shape& parameter : layout.parameters) {
    proto.add_parameter_names(StrCat('p', proto.parameters_size()));
    ToProto(parameter, *proto.add_parameters());
  }
  ToProto(layout.result, *proto.mutable_result());
}

void WriteSchedule(const std::vector<Computation*>& order, const Ids& ids,
                   pb::HloScheduleProto& proto) {
  for (const Computation* computation : order) {
    if (!computation->is_scheduled()) continue;
    pb::HloScheduleProto::Entry& entry = *proto.add_sequences();
    entry.set_key(ids.Of(*computation));
    for (const Instruction* instruction : ExecutionOrder(*computation)) {
      entry.mutable_value()->add_instruction_ids(ids.Of(*instruction));
    }
  }
}

void WriteAliases(const ModuleConfig& config, pb::HloModuleProto& proto) {
  using Aliases = pb::HloInputOutputAliasProto;
  for (const InputOutputAlias& alias : config.input_output_alias) {
    auto& entry = *proto.mutable_input_output_alias()->add_entries();
    Fill(alias.output_index, entry.mutable_output_shape_index());
    entry.set_parameter_number(alias.parameter);
    Fill(alias.parameter_index, entry.mutable_parameter_shape_index());
    entry.set_kind(alias.must_alias ? Aliases::MUST_ALIAS : Aliases::MAY_ALIAS);
  }
  for (const BufferDonor& donor : config.buffer_donors) {
    auto& entry = *proto.mutable_buffer_donor()->add_entries();
    entry.set_parameter_number(donor.parameter);
    Fill(donor.index, entry.mutable_parameter_shape_index());
  }
}

void WriteFrames(const StackFrames& tables, pb::StackFrameIndexProto& proto) {
  for (const std::string& name : tables.file_names.rows()) proto.add_file_names(name);
  for (const std::string& name : tables.function_names.rows()) proto.add_function_names(name);
  for (const StackFrames::FileLocation& location : tables.locations.rows()) {
    auto& row = *proto.add_file_locations();
    row.set_file_name_id(location.file_name_id);
    row.set_function_name_id(location.function_name_id);
    row.set_line(location.line);
    row.set_end_line(location.end_line);
    row.set_column(location.column);
    row.set_end_column(location.end_column);
  }
  for (const StackFrames::Frame frame : tables.frames.rows()) {
    auto& row = *proto.add_stack_frames();
    row.set_file_location_id(frame.location_id);
    row.set_parent_frame_id(frame.parent_id);
  }
}

void WriteRecovery(const OriginRecovery& recovery, pb::OriginalValueRecoveryTableProto& table) {
  auto& entry = *table.add_entries();
  ToProto(recovery.old_value, *entry.mutable_old_original_array());
  ToProto(recovery.new_value, *entry.mutable_new_original_array());
  if (recovery.module_text.empty()) return;
  const auto module = ParseModule(recovery.module_text, {.format = InputFormat::kHlo});
  const absl::StatusOr<std::string> bytes =
      module.ok() ? SerializeModule(**module) : module.status();
  if (!bytes.ok())
    Refuse("cannot write a module of origin_recovery_table:\n", MessageOf(bytes.status()));
  ParseInto(*bytes, *entry.mutable_recovery_module());
}

std::string WriteModule(const Module& module) {
  using Proto = pb::HloModuleProto;
  const ModuleConfig& config = module.config();
  const std::vector<Computation*> order = CalleesFirstOrder(module);
  const Ids ids(module, order);
  std::string bytes;
  AppendField(Proto::kNameFieldNumber, module.name(), bytes);
  AppendField(Proto::kEntryComputationNameFieldNumber, module.entry()->name(), bytes);
  for (const Computation* computation : order) {
    AppendField(Proto::kComputationsFieldNumber, WriteComputation(*computation, ids), bytes);
  }

  Proto rest;
  if (config.proto_remains != nullptr) ParseInto(config.proto_remains->module_fields, rest);
  WriteEntryLayout(module, *rest.mutable_host_program_shape());
  rest.set_entry_computation_id(ids.Of(*module.entry()));
  if (config.is_scheduled) WriteSchedule(order, ids, *rest.mutable_schedule());
  WriteAliases(config, rest);
  if (config.frontend_attributes) {
    ToProto(*config.frontend_attributes, *rest.mutable_frontend_attributes());
  }
  if (!module.stack_frames().frames.rows().empty()) {
    WriteFrames(module.stack_frames(), *rest.mutable_stack_frame_index());
  }
  for (const OriginRecovery& recovery : config.origin_recovery_table) {
    WriteRecovery(recovery, *rest.mutable_original_value_recovery_table());
  }
  if (bytes.size() + rest.ByteSizeLong() > kMaxMessageBytes) {
    Refuse("the module is larger than protobuf's limit of 2 GiB");
  }
  rest.AppendToString(&bytes);
  return bytes;
}

}  // namespace
}  // namespace hlo::proto

namespace hlo {

absl::StatusOr<std::string> SerializeModule(const Module& module, const SerializeOptions& options) {
  if (module.entry() == nullptr) return Error("the module has no entry computation");
  const InterningScope scope;
  try {
    std::string bytes = proto::WriteModule(module);
    if (options.losses != nullptr) {
      *options.losses = proto::FindLosses(module, bytes, options.text_format);
    }
    if (options.text_format) return proto::ToTextFormat(bytes);
    return bytes;
  } catch (const SyntaxError& error) {
    return ToStatus(module.source(), {error.diagnostic});
  }
}

}  // namespace hlo
