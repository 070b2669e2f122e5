// The grammar of computations and their instructions. It tells a BodyBuilder what it reads.

#pragma once

#include <string_view>

#include "lib/ir/module.h"
#include "parser/attribute_list.h"
#include "parser/body_builder.h"
#include "parser/shape_parser.h"

namespace hlo {

class BodyParser final : public References {
 public:
  BodyParser(Scanner& in, ShapeReader& shapes, WrittenFrameTables& frames, BodyBuilder& builder)
      : in_(in),
        module_(builder.module()),
        shapes_(shapes),
        builder_(builder),
        attributes_(in, module_, frames, *this) {}

  // Reads computations to the end of the module, and gives true. Or it stops before the first
  // instruction that starts at `stop` or later, where another call may go on.
  bool ReadComputations(const char* stop);
  // The form of input that is one instruction, whose operands become parameters.
  void ReadLoneInstruction();

  void ReadCallee(CalleeRole role, Draft& draft) override;
  void ReadPredecessor(Draft& draft) override;
  void NoteUnknownWord(std::string_view word, Draft& draft) override;

 private:
  // What `SHAPE OPCODE(` was read as.
  struct Head {
    Shape shape;
    Opcode opcode;
    uint32_t opcode_size;
  };

  // computation_parser.cc.
  void ReadHeading();
  Shape ReadSignature();
  void ReadOpeningBrace(std::string_view name);
  std::string_view ReadThread();
  std::string_view ReadNewName(std::string_view what);

  // instruction_parser.cc.
  bool ReadInstructions(const char* stop);
  void ReadInstruction(bool is_root);
  [[gnu::noinline]] void ReadHead(std::string_view spelling, Draft& draft);
  [[gnu::always_inline]] void ReadInstructionNameInto(Draft& draft);
  void ReadDefinition(Draft& draft);
  bool ReadOpcode(Draft& draft);
  [[gnu::always_inline]] void ReadArguments(Draft& draft);
  [[gnu::noinline]] void ReadOtherOpcode(std::string_view word, Draft& draft);
  [[gnu::noinline]] void ReadConstant(Draft& draft);
  [[gnu::always_inline]] void ReadAttributesAndBuild(Draft& draft, Location inside);
  [[gnu::always_inline]] void ReadOperands(Draft& draft);
  [[gnu::noinline]] void ReadOperandInFull();
  [[gnu::noinline]] void ReadElementPath(std::string_view tuple, Shape written, Location location);

  Scanner& in_;
  Module& module_;
  ShapeReader& shapes_;
  BodyBuilder& builder_;
  AttributeListReader attributes_;
  SpellingCache<Head> heads_;
  bool in_lone_instruction_ = false;  // And not in a body within it.
};

inline bool AtEndOfModule(Scanner& in) { return in.AtEnd() || in.PeekWord() == "HloModule"; }

}  // namespace hlo
