#include "parser/module_parser.h"

#include "parser/body_builder.h"
#include "parser/body_parser.h"
#include "parser/frame_tables.h"

namespace hlo {
namespace {

// Below this, starting a thread takes longer than it saves.
constexpr ptrdiff_t kFewestBytesForThread = 1 << 20;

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

void ReadComputations(Scanner& in, BodyParser& bodies, StepQueue& steps) {
  Location entry;
  do {
    const Location location = in.location();
    const bool is_entry = in.EatWord("ENTRY");
    if (is_entry && entry.known()) {
      FailWithNote(entry, "the first one is here", location, "a module has only one ENTRY");
    }
    if (is_entry) entry = in.location();
    bodies.ReadComputation();
    if (is_entry) steps.Add({.kind = Step::Kind::kEntry});
  } while (!AtEndOfModule(in));
  if (!entry.known()) steps.Add({.kind = Step::Kind::kEntry});
}

void ReadOnlyInstruction(Scanner& in, BodyParser& bodies) {
  bodies.ReadLoneInstruction();
  if (!AtEndOfModule(in)) {
    FailAt(in.location(), "without a computation around it there can be only one instruction; ",
           "put them all in 'ENTRY main { ... }'");
  }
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
                                   ReprintModule reprint, int threads) {
  const InterningScope scope;
  in.set_threads(threads);
  // The reader saves what it must in a module of its own, so that it never touches the builder's.
  Module storage("", std::move(source));
  std::unique_ptr<Module> module = storage.NewSibling("_");
  module->set_location(in.location());
  ShapeReader shapes;
  WrittenFrameTables frames;
  const bool has_header = in.EatWord("HloModule");
  const bool is_lone_instruction = !has_header && !AtComputation(in);
  if (has_header) {
    if (in.PeekWord() == "ENTRY") in.Expected("the module's name");
    module->set_name(std::string(in.ReadName("the module's name")));
    module->mutable_config() = ReadHeaderAttributes(in, shapes, reprint);
    frames.Read(in);
  }
  module->mutable_config().is_scheduled |= is_lone_instruction;

  BodyBuilder builder(*module, in.LocationOf(in.end()));
  const auto build = [&](StepBatch& batch) { builder.Build(batch); };
  StepQueue steps(build, in.end() - in.position() < kFewestBytesForThread ? 1 : threads);
  BodyParser bodies(in, storage, shapes, frames, steps);
  steps.Run([&] {
    is_lone_instruction ? ReadOnlyInstruction(in, bodies) : ReadComputations(in, bodies, steps);
  });
  builder.Finish();

  if (!has_header && !is_lone_instruction) {
    module->set_name(StrCat("module_", module->entry()->name()));
  }
  CompleteHeader(*module, /*reset_layouts=*/is_lone_instruction);
  frames.Rebuild(*module);
  ScheduleAsWritten(*module);
  return module;
}

}  // namespace hlo
