#include "lib/print/instruction_printer.h"

#include <algorithm>

#include "lib/ir/async_chain.h"
#include "lib/ir/keywords.h"
#include "lib/ir/prefetch.h"
#include "lib/ir/stack_frames.h"
#include "lib/ir/walk.h"
#include "lib/print/constant_parts.h"
#include "lib/types/literal_text.h"

namespace hlo {
namespace {

constexpr int64_t kMostElementsPrinted = 10;

// Whether `%tuple#index` reads back as all that other instructions need of it.
bool FitsCompactForm(const Instruction& instruction) {
  if (!instruction.Is(Opcode::kGetTupleElement) || instruction.has_control_edges() ||
      instruction.is_opaque()) {
    return false;
  }
  const Shape tuple = instruction.operand(0)->shape();
  const int64_t index = instruction.Get(attr::kIndex);
  return tuple.is_tuple() && index >= 0 && index < tuple.tuple_size() &&
         tuple.element(index).depth() == instruction.shape().depth();
}

// Whether the short form reads back as the same wrapper.
bool FitsShorthand(const Computation& wrapper, const Instruction& start) {
  const Instruction& root = *wrapper.root();
  return HasAsyncShorthand(root.opcode()) && wrapper.call_sites().size() == 1 &&
         start.operand_count() == wrapper.parameter_count() &&
         BindsEverything(start.shape(), wrapper) &&
         wrapper.instruction_count() == wrapper.parameter_count() + 1 &&
         root.operands() == wrapper.parameters() && !root.has_control_edges() &&
         !root.is_opaque() && !start.is_opaque() && !(root.sharding() && start.sharding()) &&
         !(TakesAttribute(root.opcode(), AttributeId::kOutputToOperandAliasing) &&
           start.Has(attr::kOutputToOperandAliasing));
}

}  // namespace

bool IsImplicit(const Computation& computation, const PrintOptions& options) {
  return options.async_sugar && computation.async_start() != nullptr && !computation.is_entry() &&
         FitsShorthand(computation, *computation.async_start());
}

void MetadataTexts::Print(const Metadata& metadata, Output& out) {
  Slot& slot = slots_[reinterpret_cast<uintptr_t>(&metadata) / sizeof(Metadata) % slots_.size()];
  if (std::exchange(slot.metadata, &metadata) != &metadata) {
    slot.has_text = false;
    out << metadata;
    return;
  }
  if (!std::exchange(slot.has_text, true)) {
    slot.text.Clear();
    slot.text << metadata;
  }
  out << slot.text.text();
}

void InstructionPrinter::PrintName(std::string_view name) {
  if (options_.long_text || IsKeyword(name)) out_ << '%';
  out_ << name;
}

inline void InstructionPrinter::PrintNameBetween(std::string_view before, std::string_view name,
                                                 std::string_view after) {
  if (options_.long_text) return out_.Append(before, "%", name, after);
  out_ << before;
  PrintName(name);
  out_ << after;
}

void InstructionPrinter::PrintComputation(const Computation& computation) {
  PrintOpening(computation);
  PrintLines(ExecutionOrder(computation));
  PrintClosing(computation);
}

void InstructionPrinter::PrintOpening(const Computation& computation) {
  if (computation.is_entry()) out_ << "ENTRY ";
  PrintName(computation.name());
  if (options_.long_text) PrintSignature(computation);
  out_ << " {\n";
}

void InstructionPrinter::PrintLines(InstructionSpan instructions) {
  for (size_t i = 0; i < instructions.size(); ++i) {
    PrefetchAhead(instructions, i);
    const Instruction* instruction = instructions[i];
    if (options_.compact_gte && !instruction->is_root() && FitsCompactForm(*instruction)) continue;
    out_.Append("  ");
    if (instruction->is_root()) out_ << "ROOT ";
    PrintInstruction(*instruction);
    out_ << '\n';
  }
}

void InstructionPrinter::PrintClosing(const Computation& computation) {
  out_ << '}';
  if (computation.execution_thread() != kMainThread) {
    Key("execution_thread") << PlainQuoted{computation.execution_thread()};
  }
}

void InstructionPrinter::PrintSignature(const Computation& computation) {
  out_ << " (";
  PrintJoined(computation.parameters(), ", ", out_, [&](const Instruction* parameter) {
    if (parameter == nullptr) return;  // A gap, which only a faulty pass leaves.
    out_ << parameter->name() << ": ";
    parameter->shape().PrintWithoutLayout(out_);
  });
  out_ << ") -> ";
  computation.root()->shape().PrintWithoutLayout(out_);
}

void InstructionPrinter::PrintInstruction(const Instruction& instruction) {
  const Instruction* wrapped = nullptr;
  if (options_.async_sugar && IsAsync(instruction.opcode())) {
    const Instruction* start = instruction.AsyncStart();
    if (start != nullptr && IsImplicit(*start->callee(), options_))
      wrapped = start->callee()->root();
  }

  PrintNameBetween("", instruction.name(), " = ");
  out_ << instruction.shape();
  if (instruction.Is(Opcode::kConstant) && options_.large_constants &&
      NeedsParts(instruction.literal())) [[unlikely]] {
    PrintAsParts(instruction.literal(), out_);
  } else {
    PrintOpcode(instruction, wrapped);
    PrintOperands(instruction);
  }
  if (wrapped != nullptr && instruction.Is(Opcode::kAsyncStart)) {
    PrintShorthandStart(instruction, *wrapped);
  } else if (!Info(instruction.opcode()).fields.empty()) {
    PrintFields(instruction);
  }
  if (instruction.is_annotated() || instruction.Has(attr::kResultAccuracy)) {
    PrintAnnotations(instruction);
  } else if (options_.metadata && instruction.metadata() != nullptr) {
    PrintMetadata(instruction);
  }
}

inline void InstructionPrinter::PrintOpcode(const Instruction& instruction,
                                            const Instruction* wrapped) {
  const std::string_view name = NameOf(instruction.opcode());
  if (wrapped != nullptr) {
    out_ << ' ' << wrapped->opcode() << name.substr(name.find('-')) << '(';
  } else if (instruction.Is(Opcode::kUnknown) && instruction.is_opaque()) {
    out_ << ' ' << instruction.annotations().unknown->opcode << '(';
  } else {
    out_.Append(" ", name, "(");
  }
}

inline void InstructionPrinter::PrintOperands(const Instruction& instruction) {
  if (instruction.Is(Opcode::kParameter)) out_ << instruction.parameter_number();
  if (instruction.Is(Opcode::kConstant)) PrintConstantValue(instruction);
  size_t index = 0;
  for (const Instruction* operand : instruction.operands()) {
    if (index != 0) PrintIndexedSeparator(options_.long_text ? index : 1, out_);
    if (options_.compact_gte) [[unlikely]] {
      PrintElementPath(*operand);
    } else {
      PrintNameBetween("", operand->name(), "");
    }
    ++index;
  }
  out_ << ')';
}

// Each step back leads to a deeper tuple, which bounds the recursion.
void InstructionPrinter::PrintElementPath(const Instruction& value) {
  if (!FitsCompactForm(value)) return PrintName(value.name());
  PrintElementPath(*value.operand(0));
  out_ << '#' << value.Get(attr::kIndex);
}

void InstructionPrinter::PrintConstantValue(const Instruction& constant) {
  const Literal& literal = constant.literal();
  const Shape& shape = literal.shape();
  if (options_.large_constants) return PrintConstantExactly(literal, out_, options_.threads);
  if (shape.is_array() && shape.element_count() <= kMostElementsPrinted) {
    return PrintConstant(literal, out_);
  }
  out_ << "{...}";
  if (!literal.is_known() && shape.is_array()) return;
  if (summary_.elided_constants++ == 0) summary_.first_elided = &constant;
}

void InstructionPrinter::PrintFields(const Instruction& instruction) {
  for (const Field& field : Info(instruction.opcode()).fields) {
    if (field.printed == Field::Printed::kNever || field.printed == Field::Printed::kLate) continue;
    if (field.kind != Field::Kind::kAttribute) {
      PrintCallees(instruction, field);
    } else if (field.printed == Field::Printed::kAlways ||
               instruction.attributes().Find(field.id) != nullptr) {
      PrintAttribute(instruction, field);
    }
  }
}

void InstructionPrinter::PrintAttribute(const Instruction& instruction, const Field& field) {
  Key(field.name);
  if (field.id == AttributeId::kAsyncExecutionThread) {
    out_ << PlainQuoted{instruction.Get(attr::kAsyncExecutionThread)};
  } else if (field.id == AttributeId::kEpsilon) {
    out_ << RealText<float>{instruction.Get(attr::kEpsilon), fidelity()};
  } else if (field.id == AttributeId::kCustomCallLiteral) {
    PrintWithLayouts(instruction.Get(attr::kCustomCallLiteral).value, fidelity(), out_);
  } else {
    instruction.attributes().PrintValue(field.id, out_);
  }
}

void InstructionPrinter::PrintCallees(const Instruction& instruction, const Field& field) {
  ComputationSpan callees = instruction.callees();
  if (instruction.is_opaque()) {
    callees.remove_suffix(instruction.annotations().unknown->callee_count);
  }
  // A conditional has both spellings, and the type of its selector picks one.
  const bool is_list = field.kind == Field::Kind::kCalleeList;
  if (instruction.Is(Opcode::kConditional) &&
      is_list == (instruction.operand(0)->element_type() == ElementType::kPred)) {
    return;
  }
  if (field.slot >= callees.size()) return;

  Key(field.name);
  if (!is_list) return PrintName(callees[field.slot]->name());
  out_ << '{';
  PrintJoined(callees, ", ", out_, [&](const Computation* callee) { PrintName(callee->name()); });
  out_ << '}';
}

// The wrapped operation's attributes stand on the start, ahead of its own.
void InstructionPrinter::PrintShorthandStart(const Instruction& start, const Instruction& wrapped) {
  if (start.Has(attr::kAsyncExecutionThread)) {
    Key("async_execution_thread") << PlainQuoted{start.Get(attr::kAsyncExecutionThread)};
  }
  PrintFields(wrapped);
  const Annotations& inner = wrapped.annotations();
  PrintSharding(inner.sharding);
  if (inner.frontend_attributes && !start.annotations().frontend_attributes) {
    Key("frontend_attributes") << inner.frontend_attributes;
  }
  if (!start.annotations().statistics) PrintStatistics(inner.statistics);
  PrintAccuracy(wrapped);
  if (start.Has(attr::kOutputToOperandAliasing)) {
    Key("output_to_operand_aliasing") << start.Get(attr::kOutputToOperandAliasing);
  }
}

void InstructionPrinter::PrintAnnotations(const Instruction& instruction) {
  const Annotations& annotations = instruction.annotations();
  if (annotations.unknown) out_ << annotations.unknown->attributes;
  PrintSharding(annotations.sharding);
  if (annotations.frontend_attributes)
    Key("frontend_attributes") << annotations.frontend_attributes;
  // XLA's short form drops control edges. They stay if the text is meant to read back whole.
  if (instruction.has_control_edges() && !instruction.control_predecessors().empty() &&
      (options_.long_text || options_.large_constants)) {
    Key("control-predecessors") << '{';
    PrintJoined(instruction.control_predecessors(), ", ", out_,
                [&](const Instruction* predecessor) { PrintName(predecessor->name()); });
    out_ << '}';
  }
  PrintStatistics(annotations.statistics);
  PrintAccuracy(instruction);
  if (annotations.origin) Key("origin") << annotations.origin;
  if (options_.metadata && instruction.metadata() != nullptr) PrintMetadata(instruction);
  if (!annotations.backend_config.empty()) {
    Key("backend_config") << DictionaryOrString{annotations.backend_config};
  }
}

void InstructionPrinter::PrintAccuracy(const Instruction& instruction) {
  if (instruction.Has(attr::kResultAccuracy)) {
    Print(instruction.Get(attr::kResultAccuracy), Key("result_accuracy"), fidelity());
  }
}

void InstructionPrinter::PrintStatistics(Interned<Statistics> statistics) {
  if (statistics) Print(*statistics, Key("statistics"), fidelity());
}

void InstructionPrinter::PrintSharding(Interned<Sharding> sharding) {
  if (sharding) Key("sharding") << (options_.metadata ? sharding : WithoutMetadata(sharding));
}

void InstructionPrinter::PrintMetadata(const Instruction& instruction) {
  const Metadata& metadata = *instruction.metadata();
  if (!metadata.is_printed()) return;
  out_.Append(", metadata={");
  if (options_.inline_stack_frames && metadata.stack_frame_id != 0) {
    const StackFrames& tables = instruction.module().stack_frames();
    const auto& location = tables.locations[tables.frames[metadata.stack_frame_id].location_id];
    Metadata inlined = metadata;
    inlined.stack_frame_id = 0;
    inlined.source_file = tables.file_names[location.file_name_id];
    inlined.source_line = location.line;
    inlined.source_column = location.column;
    out_ << inlined;
  } else {
    metadata_texts_.Print(metadata, out_);
  }
  out_ << '}';
}

}  // namespace hlo
