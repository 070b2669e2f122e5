// The grammar of computations and their instructions.

#pragma once

#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/ir/module.h"
#include "lib/ir/name_registry.h"
#include "parser/async_chains.h"
#include "parser/attribute_list.h"
#include "parser/scope.h"
#include "parser/shape_parser.h"

namespace hlo {

class BodyParser final : public References {
 public:
  BodyParser(Scanner& in, Module& module, ShapeReader& shapes, WrittenFrameTables& frames)
      : in_(in), module_(module), shapes_(shapes), attributes_(in, module, frames, *this) {}

  // From its name to its thread. The computation joins the module.
  Computation* ReadComputation();
  // The form of input that is one instruction, whose operands become parameters.
  Computation* ReadLoneInstruction();

  Computation* ReadCallee() override;
  Instruction* ReadInstructionName() override;
  Computation* FindComputation(std::string_view name) const override;

 private:
  // computation_parser.cc.
  Computation* Open(std::string_view name, Location location);
  Computation* Close();
  void Join(Computation* computation);
  Shape ReadSignature();
  Computation* ReadBody(std::string_view name, Location location);
  std::string_view ReadNewName(std::string_view what);
  [[noreturn]] void FailOnUndefined(std::string_view name, std::string_view kind,
                                    absl::Span<const std::string_view> defined);

  // instruction_parser.cc.
  Instruction* ReadInstruction();
  void ReadInstructionNameInto(Draft& draft);
  Instruction* ReadDefinition(Draft& draft);
  void ReadOpcode(Draft& draft);
  void ReadParameterNumber(Draft& draft);
  void ReadConstant(Draft& draft);
  void ReadOperands();
  Instruction* ReadOperand();
  [[gnu::noinline]] Instruction* ReadOperandInFull();
  Instruction* AddNewOperand(std::string_view name, Shape shape, Location location);
  Instruction* Create(Draft& draft);
  void Define(const Instruction& instruction);
  [[gnu::noinline]] std::string_view NameNested(Opcode opcode);

  Scanner& in_;
  Module& module_;
  ShapeReader& shapes_;
  AttributeListReader attributes_;
  AsyncChains async_chains_;
  absl::flat_hash_map<std::string_view, Computation*, ByText, ByText> computations_;
  // One for each level of inline bodies. They are kept for their memory.
  std::deque<Scope> scopes_;
  size_t depth_ = 0;
  Scope* scope_ = nullptr;
  // Of all the instructions that are being read, outermost first.
  std::vector<Instruction*> open_operands_;
  // Set while a lone instruction is read: the other computations, which follow its own.
  std::optional<std::vector<Computation*>> held_back_;
  // Made for the first instruction that stands as an operand, which few inputs have.
  std::optional<NameRegistry> nested_names_;
  Arena nested_name_arena_;
};

}  // namespace hlo
