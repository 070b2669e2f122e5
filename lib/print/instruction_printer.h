// Prints computations and their instructions.

#pragma once

#include <array>

#include "lib/print/printer.h"

namespace hlo {

// Whether `computation` is an async wrapper that its `OP-start` stands for.
bool IsImplicit(const Computation& computation, const PrintOptions& options);

// The text of the metadata that was printed lately. An expansion or a line of the user's program
// gives many instructions the same.
class MetadataTexts {
 public:
  void Print(const Metadata& metadata, Output& out);

 private:
  struct Slot {
    const Metadata* metadata = nullptr;
    bool has_text = false;  // From its second use on.
    Output text;
  };

  std::array<Slot, 64> slots_;
};

class InstructionPrinter {
 public:
  InstructionPrinter(const PrintOptions& options, Output& out) : options_(options), out_(out) {}

  void PrintComputation(const Computation& computation);
  void PrintInstruction(const Instruction& instruction);

  // The three parts of PrintComputation.
  void PrintOpening(const Computation& computation);
  void PrintLines(InstructionSpan instructions);
  void PrintClosing(const Computation& computation);

  const PrintSummary& summary() const { return summary_; }

 private:
  void PrintName(std::string_view name);
  [[gnu::always_inline]] void PrintNameBetween(std::string_view before, std::string_view name,
                                               std::string_view after);
  void PrintSignature(const Computation& computation);
  void PrintOpcode(const Instruction& instruction, const Instruction* wrapped);
  void PrintOperands(const Instruction& instruction);
  void PrintElementPath(const Instruction& value);
  void PrintConstantValue(const Instruction& constant);
  void PrintFields(const Instruction& instruction);
  void PrintAttribute(const Instruction& instruction, const Field& field);
  void PrintCallees(const Instruction& instruction, const Field& field);
  void PrintShorthandStart(const Instruction& start, const Instruction& wrapped);
  void PrintAnnotations(const Instruction& instruction);
  void PrintAccuracy(const Instruction& instruction);
  void PrintStatistics(Interned<Statistics> statistics);
  void PrintSharding(Interned<Sharding> sharding);
  void PrintMetadata(const Instruction& instruction);
  Fidelity fidelity() const {
    return options_.large_constants ? Fidelity::kExact : Fidelity::kAsXla;
  }
  Output& Key(std::string_view key) {
    out_.Append(", ", key, "=");
    return out_;
  }

  const PrintOptions& options_;
  Output& out_;
  PrintSummary summary_;
  MetadataTexts metadata_texts_;
};

}  // namespace hlo
