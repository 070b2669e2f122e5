// The grammar of computations and their instructions. It turns text into steps for a BodyBuilder.

#pragma once

#include <string_view>

#include "lib/ir/module.h"
#include "parser/attribute_list.h"
#include "parser/shape_parser.h"
#include "parser/steps.h"

namespace hlo {

class BodyParser final : public References {
 public:
  // Literals, metadata and strings are saved in `storage`, which no other thread may use.
  BodyParser(Scanner& in, Module& storage, ShapeReader& shapes, WrittenFrameTables& frames,
             StepQueue& steps)
      : in_(in),
        storage_(storage),
        shapes_(shapes),
        steps_(steps),
        attributes_(in, storage, frames, *this) {}

  // From its name to its thread.
  void ReadComputation();
  // The form of input that is one instruction, whose operands become parameters.
  void ReadLoneInstruction();

  void ReadCallee(CalleeRole role, Draft& draft) override;
  void ReadPredecessor(Draft& draft) override;
  void NoteUnknownWord(std::string_view word, Draft& draft) override;

 private:
  // computation_parser.cc.
  Shape ReadSignature();
  void ReadBody(std::string_view name);
  std::string_view ReadNewName(std::string_view what);

  // instruction_parser.cc.
  void ReadInstruction(bool is_root);
  [[gnu::always_inline]] void ReadInstructionNameInto(Draft& draft);
  void ReadDefinition(Draft& draft);
  [[gnu::always_inline]] void ReadOpcode(Draft& draft);
  [[gnu::noinline]] void ReadOtherOpcode(std::string_view word, Draft& draft);
  void ReadConstant(Draft& draft);
  [[gnu::always_inline]] void ReadOperands(Draft& draft);
  [[gnu::noinline]] void ReadOperandInFull();
  [[gnu::noinline]] void ReadElementPath(std::string_view tuple, Shape written, Location location);

  Scanner& in_;
  Module& storage_;
  ShapeReader& shapes_;
  StepQueue& steps_;
  AttributeListReader attributes_;
  bool in_lone_instruction_ = false;  // And not in a body within it.
};

}  // namespace hlo
