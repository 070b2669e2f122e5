// Prints a module's header and stack frame tables, and then its computations.

#include "lib/print/printer.h"

#include "lib/ir/stack_frames.h"
#include "lib/print/body_printer.h"
#include "lib/print/instruction_printer.h"

namespace hlo {
namespace {

void PrintAliasing(const ModuleConfig& config, Output& out) {
  if (!config.input_output_alias.empty()) {
    out << ", input_output_alias={ ";
    PrintJoined(config.input_output_alias, ", ", out, [&](const InputOutputAlias& alias) {
      out << alias.output_index << ": (" << alias.parameter << ", " << alias.parameter_index
          << (alias.must_alias ? ", must-alias)" : ", may-alias)");
    });
    out << " }";
  }
  if (!config.buffer_donors.empty()) {
    out << ", buffer_donor={ ";
    PrintJoined(config.buffer_donors, ", ", out, [&](const BufferDonor& donor) {
      out << '(' << donor.parameter << ", " << donor.index << ')';
    });
    out << " }";
  }
  if (config.alias_passthrough_params) out << ", alias_passthrough_params=true";
}

void PrintEntryLayout(const ProgramShape& layout, Output& out) {
  out << ", entry_computation_layout={(";
  for (size_t i = 0; i < layout.parameters.size(); ++i) {
    PrintIndexedSeparator(i, out);
    out << layout.parameters[i];
  }
  out << ")->" << layout.result << '}';
}

void PrintPropagation(std::string_view target, const std::vector<bool>& allowed, Output& out) {
  if (allowed.empty() || (allowed.size() == 1 && !allowed[0])) return;
  out << ", allow_spmd_sharding_propagation_to_" << target << '=' << BoolList{allowed};
}

void PrintRecoveryTable(const std::vector<OriginRecovery>& table, bool exact, Output& out) {
  if (table.empty()) return;
  out << ", origin_recovery_table={\n";
  for (const OriginRecovery& entry : table) {
    out << "  ";
    PrintOriginLeaf(entry.old_value, out);
    out << " : ";
    PrintOriginLeaf(entry.new_value, out);
    if (!entry.module_text.empty()) {
      out << ",\n  \"\n";
      char previous = '\n';
      const bool differs = !exact && !entry.lossy_module_text.empty();
      for (const char c : differs ? entry.lossy_module_text : entry.module_text) {
        if (previous == '\n' && c != '\n') out << "    ";
        if (c == '"' || c == '\\') out << '\\';
        out << c;
        previous = c;
      }
      out << "\n  \"";
    }
    out << '\n';
  }
  out << "}\n";
}

void PrintDebugAttributes(const std::vector<DebugAttributes>& table, Output& out) {
  if (table.empty()) return;
  out << ",\ndebug_attributes={\n  ";
  PrintJoined(table, ",\n  ", out);
  out << "\n}";
}

void PrintHeader(const Module& module, const PrintOptions& options, Output& out) {
  const ModuleConfig& config = module.config();
  out << "HloModule " << module.name();
  if (config.is_scheduled) out << ", is_scheduled=true";
  PrintAliasing(config, out);
  if (config.entry_computation_layout.result) {
    PrintEntryLayout(config.entry_computation_layout, out);
  } else if (module.entry() != nullptr) {
    PrintEntryLayout(ProgramShapeOf(*module.entry()), out);
  }
  PrintPropagation("parameters", config.allow_spmd_sharding_propagation_to_parameters, out);
  PrintPropagation("output", config.allow_spmd_sharding_propagation_to_output, out);
  if (config.replica_count != 1) out << ", replica_count=" << config.replica_count;
  if (config.num_partitions != 1) out << ", num_partitions=" << config.num_partitions;
  if (config.frontend_attributes) out << ", frontend_attributes=" << config.frontend_attributes;
  out << config.unknown_attributes;
  PrintRecoveryTable(config.origin_recovery_table, options.large_constants, out);
  PrintDebugAttributes(config.debug_attributes, out);
  out << "\n\n";
}

template <typename Table, typename PrintRow>
void PrintFrameTable(std::string_view title, const Table& table, Output& out, PrintRow print) {
  out << title << '\n';
  int64_t id = 0;
  for (const auto& row : table.rows()) {
    out << ++id << ' ';
    print(row);
    out << '\n';
  }
  out << '\n';
}

void PrintStackFrames(const StackFrames& tables, Output& out) {
  if (tables.frames.rows().empty()) return;
  const auto print_name = [&](const std::string& name) { out << Quoted{name}; };
  PrintFrameTable("FileNames", tables.file_names, out, print_name);
  PrintFrameTable("FunctionNames", tables.function_names, out, print_name);
  PrintFrameTable("FileLocations", tables.locations, out, [&](const auto& row) {
    out << "{file_name_id=" << row.file_name_id << " function_name_id=" << row.function_name_id
        << " line=" << row.line << " end_line=" << row.end_line << " column=" << row.column
        << " end_column=" << row.end_column << '}';
  });
  PrintFrameTable("StackFrames", tables.frames, out, [&](StackFrames::Frame row) {
    out << "{file_location_id=" << row.location_id << " parent_frame_id=" << row.parent_id + 1
        << '}';
  });
  out << '\n';
}

}  // namespace

PrintSummary PrintModule(const Module& module, const PrintOptions& options, Output& out) {
  const InterningScope scope;
  return PrintBodies(module, options, out, [&](Output& header) {
    PrintHeader(module, options, header);
    if (options.metadata) PrintStackFrames(module.stack_frames(), header);
  });
}

void PrintComputation(const Computation& computation, const PrintOptions& options, Output& out) {
  InstructionPrinter(options, out).PrintComputation(computation);
}

void PrintInstruction(const Instruction& instruction, const PrintOptions& options, Output& out) {
  InstructionPrinter(options, out).PrintInstruction(instruction);
}

std::string ToString(const Module& module, const PrintOptions& options) {
  Output out;
  PrintModule(module, options, out);
  return out.Take();
}

std::string ToString(const Computation& computation, const PrintOptions& options) {
  Output out;
  PrintComputation(computation, options, out);
  return out.Take();
}

std::string ToString(const Instruction& instruction, const PrintOptions& options) {
  Output out;
  PrintInstruction(instruction, options, out);
  return out.Take();
}

}  // namespace hlo
