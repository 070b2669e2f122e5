#include "parser/proto/module_reader.h"

#include "absl/container/flat_hash_set.h"
#include "lib/ir/walk.h"
#include "parser/header_parser.h"
#include "parser/proto/body_reader.h"
#include "parser/proto/files.pb.h"
#include "parser/proto/names.h"

namespace hlo::proto {
namespace {

using ModuleProto = pb::HloModuleProto;

// The fields of a module, by how they are read.
struct ModuleFields {
  std::vector<std::string_view> computations;
  std::optional<std::string_view> program_shape;
  std::string_view recovery_table;
  Payloads payloads;
  ModuleProto header;
  std::string others;
};

ModuleFields SplitModuleFields(std::string_view bytes) {
  ModuleFields fields;
  std::string header;
  for (FieldReader field(bytes); field.Next();) {
    switch (field.tag()) {
      case BytesTag(ModuleProto::kComputationsFieldNumber):
        fields.computations.push_back(field.bytes());
        break;
      case BytesTag(ModuleProto::kHostProgramShapeFieldNumber):
        fields.program_shape = field.bytes();
        break;
      case BytesTag(ModuleProto::kOriginalValueRecoveryTableFieldNumber):
        fields.recovery_table = field.bytes();
        break;
      case BytesTag(ModuleProto::kPayloadsFieldNumber):
        fields.payloads.push_back(field.bytes());
        break;
      case BytesTag(ModuleProto::kNameFieldNumber):
      case BytesTag(ModuleProto::kEntryComputationNameFieldNumber):
      case IntTag(ModuleProto::kEntryComputationIdFieldNumber):
      case BytesTag(ModuleProto::kScheduleFieldNumber):
      case BytesTag(ModuleProto::kInputOutputAliasFieldNumber):
      case BytesTag(ModuleProto::kBufferDonorFieldNumber):
      case BytesTag(ModuleProto::kStackFrameIndexFieldNumber):
      case BytesTag(ModuleProto::kFrontendAttributesFieldNumber):
        header += field.whole();
        break;
      default:
        fields.others += field.whole();
    }
  }
  Parse<ModuleProto>(fields.others);  // What is kept for a later proto must be well-formed.
  ParseInto(header, fields.header);
  return fields;
}

WrittenFrameTables FrameTablesOf(const pb::StackFrameIndexProto& proto) {
  using Names = std::vector<std::string>;
  std::vector<StackFrames::FileLocation> locations;
  for (const auto& at : proto.file_locations()) {
    locations.push_back({at.file_name_id(), at.function_name_id(), at.line(), at.end_line(),
                         at.column(), at.end_column()});
  }
  std::vector<StackFrames::Frame> frames;
  for (const auto& frame : proto.stack_frames()) {
    frames.push_back({frame.file_location_id(), frame.parent_frame_id()});
  }
  return {ListOf<Names>(proto.file_names()), ListOf<Names>(proto.function_names()),
          std::move(locations), std::move(frames)};
}

ModuleConfig ConfigOf(const ModuleProto& header) {
  ModuleConfig config = {.is_scheduled = header.has_schedule(),
                         .frontend_attributes = FromProto(header.frontend_attributes())};
  for (const auto& entry : header.input_output_alias().entries()) {
    config.input_output_alias.push_back({ListOf(entry.output_shape_index()),
                                         entry.parameter_number(),
                                         ListOf(entry.parameter_shape_index()),
                                         entry.kind() != pb::HloInputOutputAliasProto::MAY_ALIAS});
  }
  for (const auto& entry : header.buffer_donor().entries()) {
    config.buffer_donors.push_back(
        {entry.parameter_number(), ListOf(entry.parameter_shape_index())});
  }
  return config;
}

// Gives the order of printing to each computation that needs a sequence and may lack one: one that
// is dead, or on a thread that is not scheduled.
void CompleteSchedule(Module& module) {
  absl::flat_hash_set<std::string_view, ByText, ByText> scheduled_threads;
  std::vector<Computation*> lacking;
  for (Computation* computation : module.computations()) {
    if (!computation->is_scheduled()) {
      computation->set_schedule({});
    } else if (computation->schedule().empty()) {
      lacking.push_back(computation);
    } else {
      scheduled_threads.insert(computation->execution_thread());
    }
  }
  if (lacking.empty()) return;
  for (const Computation* live : ReachableComputations(module.entry())) {
    if (live->is_scheduled() && live->schedule().empty() &&
        scheduled_threads.contains(live->execution_thread())) {
      Refuse("in computation ", Mention{live->name()}, ": the schedule has no sequence for it");
    }
  }
  for (Computation* computation : lacking) computation->set_schedule(PostOrder(*computation));
}

ModuleAndRest ReadModuleAt(std::string_view bytes, const std::shared_ptr<const Source>& source,
                           bool is_inner);

OriginRecovery ReadRecovery(std::string_view bytes, const std::shared_ptr<const Source>& source,
                            bool is_inner) {
  using Entry = pb::OriginalValueRecoveryTableProto::Entry;
  OriginRecovery recovery;
  for (FieldReader field(bytes); field.Next();) {
    if (field.tag() == BytesTag(Entry::kOldOriginalArrayFieldNumber)) {
      recovery.old_value = FromProto(Parse<pb::OriginalArrayProto>(field.bytes()));
    } else if (field.tag() == BytesTag(Entry::kNewOriginalArrayFieldNumber)) {
      recovery.new_value = FromProto(Parse<pb::OriginalArrayProto>(field.bytes()));
    } else if (field.tag() == BytesTag(Entry::kRecoveryModuleFieldNumber)) {
      if (is_inner) Refuse("a recovery module cannot have recovery modules of its own");
      SetRecoveryModule(*ReadModuleAt(field.bytes(), source, /*is_inner=*/true).module, recovery);
    }
  }
  return recovery;
}

ModuleAndRest ReadModuleAt(std::string_view bytes, const std::shared_ptr<const Source>& source,
                           bool is_inner) {
  ModuleFields fields = SplitModuleFields(bytes);
  const ModuleProto& header = fields.header;
  if (!fields.program_shape) Refuse("the module has no host_program_shape, as if it was cut off");
  auto module = std::make_unique<Module>("", source);
  module->set_name(std::string(Sanitized(header.name(), *module)));

  ShapeCache shapes;
  ModuleConfig& config = module->mutable_config() = ConfigOf(header);
  config.entry_computation_layout = shapes.ReadProgramShape(*fields.program_shape);
  for (FieldReader field(fields.recovery_table); field.Next();) {
    if (field.tag() == BytesTag(pb::OriginalValueRecoveryTableProto::kEntriesFieldNumber)) {
      config.origin_recovery_table.push_back(ReadRecovery(field.bytes(), source, is_inner));
    }
  }
  SortHeaderLists(config);

  Sequences sequences;
  for (const auto& entry : header.schedule().sequences()) {
    sequences[entry.key()] = entry.value().instruction_ids();
  }
  WrittenFrameTables frames = FrameTablesOf(header.stack_frame_index());
  BodyReader bodies(*module, shapes, frames, fields.payloads, sequences);
  for (const std::string_view computation : fields.computations)
    bodies.ReadComputation(computation);
  if (bodies.names_may_clash()) RequireDistinctNames(*module);

  Computation* entry = bodies.FindComputation(header.entry_computation_id());
  if (entry == nullptr) {
    Refuse("no computation has the entry_computation_id ", header.entry_computation_id());
  }
  module->set_entry(entry);
  CompleteHeader(*module, /*reset_layouts=*/false);
  frames.Rebuild(*module);
  CompleteSchedule(*module);
  return {std::move(module), std::move(fields.others)};
}

}  // namespace

ModuleAndRest ReadModuleProto(std::string_view bytes, const std::shared_ptr<const Source>& source) {
  return ReadModuleAt(bytes, source, /*is_inner=*/false);
}

}  // namespace hlo::proto
