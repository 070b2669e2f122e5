// The text form of a ModuleDiff.

#include <cstdint>
#include <vector>

#include "lib/diff/module_diff.h"
#include "lib/print/printer.h"

namespace hlo {
namespace {

void PrintSettings(const std::vector<ModuleDiff::Setting>& settings, Output& out) {
  for (const ModuleDiff::Setting& setting : settings) {
    out << "  changed " << setting.name << "\n  - " << setting.before << "\n  + " << setting.after
        << '\n';
  }
}

void PrintChangedLine(char mark, const Instruction* instruction, Output& out) {
  if (instruction == nullptr) return;
  out << "  " << mark << ' ';
  const Source* source = instruction->module().source();
  if (source != nullptr && !source->is_binary() && instruction->location().known()) {
    out << source->name() << ':' << source->Resolve(instruction->location()).line << ": ";
  }
  if (instruction->is_root()) out << "ROOT ";
  const bool may_be_long = instruction->Is(Opcode::kConstant);
  PrintInstruction(*instruction, {.large_constants = !may_be_long, .metadata = false}, out);
  out << '\n';
}

template <typename Change>
std::string_view VerbOf(const Change& change) {
  if (change.before == nullptr) return "added";
  return change.after == nullptr ? "removed" : "changed";
}

// Such as `changed %a (now %b)`.
template <typename Change>
void PrintSubject(const Change& change, std::string_view noun, Output& out) {
  const auto* first = change.before != nullptr ? change.before : change.after;
  out << VerbOf(change) << noun << " %" << first->name();
  if (change.after != nullptr && change.after->name() != first->name()) {
    out << " (now %" << change.after->name() << ')';
  }
}

void PrintComputationChange(const ModuleDiff::ComputationChange& computation, Output& out) {
  PrintSubject(computation, " computation", out);
  out << '\n';
  PrintSettings(computation.settings, out);
  for (const ModuleDiff::InstructionChange& change : computation.instructions) {
    if (computation.before != nullptr && computation.after != nullptr) {
      out << "  ";
      PrintSubject(change, "", out);
      out << (change.aspects.empty() ? "" : ": ") << StrJoin(change.aspects, ", ") << '\n';
    }
    PrintChangedLine('-', change.before, out);
    PrintChangedLine('+', change.after, out);
    for (const auto& [before, after] : change.namesakes) {
      out << "  where %" << before->name() << " is another value\n";
      PrintChangedLine('-', before, out);
      PrintChangedLine('+', after, out);
    }
  }
}

}  // namespace

void Print(const ModuleDiff& diff, Output& out) {
  if (diff.empty()) return;
  if (!diff.header.empty()) out << "changed header\n";
  PrintSettings(diff.header, out);
  int64_t total = 0;
  int64_t added = 0;
  int64_t removed = 0;
  for (const ModuleDiff::ComputationChange& computation : diff.computations) {
    PrintComputationChange(computation, out);
    for (const ModuleDiff::InstructionChange& change : computation.instructions) {
      ++total;
      if (change.before == nullptr) ++added;
      if (change.after == nullptr) ++removed;
    }
  }
  out << "instructions: " << total - added - removed << " changed, " << added << " added, "
      << removed << " removed\n";
}

}  // namespace hlo
