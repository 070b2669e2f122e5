#include "parser/module_parser.h"

#include "parser/body_parser.h"
#include "parser/frame_tables.h"

namespace hlo {
namespace {

bool AtEndOfModule(Scanner& in) { return in.AtEnd() || in.PeekWord() == "HloModule"; }

// Without a header, the first tokens decide between computations and a lone instruction.
bool AtComputation(Scanner& in) {
  if (in.PeekWord() == "ENTRY") return true;
  const Location start = in.location();
  const char* const position = in.position();
  const bool has_sigil = in.Eat('%');
  const std::string_view name = in.PeekWord();
  in.Skip(name);
  const char next = name.empty() ? '\0' : in.Peek();
  // A parenthesis that opens with `name:` is a signature, and not a list of operands.
  if (next == '(' && in.Eat('(')) in.Skip(in.PeekWord());
  if (name == "FileNames" || (next == '(' && (has_sigil || *in.position() == ':'))) {
    FailAt(start, "a text that starts like this needs a header; put 'HloModule NAME' before it");
  }
  in.set_position(position);
  return next == '{';
}

void ReadComputations(Scanner& in, BodyParser& bodies, Module& module) {
  Computation* last = nullptr;
  do {
    const Location location = in.location();
    const bool is_entry = in.EatWord("ENTRY");
    if (is_entry && module.entry() != nullptr) {
      FailWithNote(module.entry()->location(), "the first one is here", location,
                   "a module has only one ENTRY");
    }
    last = bodies.ReadComputation();
    if (is_entry) module.set_entry(last);
  } while (!AtEndOfModule(in));
  if (module.entry() == nullptr) module.set_entry(last);
}

void ScheduleAsWritten(Module& module) {
  for (Computation* computation : module.computations()) {
    if (!computation->is_scheduled()) continue;
    std::vector<Instruction*> sequence;
    sequence.reserve(computation->instruction_count());
    for (Instruction* instruction : computation->instructions()) sequence.push_back(instruction);
    computation->set_schedule(std::move(sequence));
  }
}

}  // namespace

std::unique_ptr<Module> ReadModule(Scanner& in, std::shared_ptr<const Source> source,
                                   ReprintModule reprint) {
  auto module = std::make_unique<Module>("_", std::move(source));
  module->set_location(in.location());
  ShapeReader shapes;
  WrittenFrameTables frames;
  BodyParser bodies(in, *module, shapes, frames);
  bool is_lone_instruction = false;
  if (in.EatWord("HloModule")) {
    if (in.PeekWord() == "ENTRY") in.Expected("the module's name");
    module->set_name(std::string(in.ReadName("the module's name")));
    module->mutable_config() = ReadHeaderAttributes(in, shapes, reprint);
    frames.Read(in);
    ReadComputations(in, bodies, *module);
  } else if (AtComputation(in)) {
    ReadComputations(in, bodies, *module);
    module->set_name(StrCat("module_", module->entry()->name()));
  } else {
    is_lone_instruction = true;
    module->mutable_config().is_scheduled = true;
    module->set_entry(bodies.ReadLoneInstruction());
    if (!AtEndOfModule(in)) {
      FailAt(in.location(), "without a computation around it there can be only one instruction; ",
             "put them all in 'ENTRY main { ... }'");
    }
  }
  CompleteHeader(*module, /*reset_layouts=*/is_lone_instruction);
  frames.Rebuild(*module);
  ScheduleAsWritten(*module);
  return module;
}

}  // namespace hlo
