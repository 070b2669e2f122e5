#include "parser/module_parser.h"

#include "parser/body_builder.h"
#include "parser/body_parser.h"
#include "parser/frame_tables.h"
#include "parser/pieces.h"

namespace hlo {
namespace {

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

class ModuleParser {
 public:
  ModuleParser(Scanner& in, std::shared_ptr<const Source> source, ReprintModule reprint)
      : in_(in),
        reprint_(reprint),
        module_(std::make_unique<Module>("_", std::move(source))),
        builder_(*module_, in.LocationOf(in.end())),
        bodies_(in, shapes_, frames_, builder_) {}

  std::unique_ptr<Module> Read() {
    ReadHeader();
    if (is_lone_instruction_) {
      ReadOnlyInstruction(in_, bodies_);
    } else {
      bodies_.ReadComputations(in_.end());
    }
    return Finish();
  }

  // Null if that does not work out, for a fault in the text or for what only Read can do.
  std::unique_ptr<Module> TryToRead(Pieces& pieces) {
    try {
      const auto read_header = [this] {
        ReadHeader();
        if (is_lone_instruction_) throw SyntaxError();
      };
      pieces.ReadInto(builder_, frames_, read_header, bodies_);
      return Finish();
    } catch (const SyntaxError&) {
      return nullptr;
    }
  }

 private:
  void ReadHeader() {
    module_->set_location(in_.location());
    has_header_ = in_.EatWord("HloModule");
    is_lone_instruction_ = !has_header_ && !AtComputation(in_);
    if (has_header_) {
      if (in_.PeekWord() == "ENTRY") in_.Expected("the module's name");
      module_->set_name(std::string(in_.ReadName("the module's name")));
      module_->mutable_config() = ReadHeaderAttributes(in_, shapes_, reprint_);
      frames_.Read(in_);
    }
    module_->mutable_config().is_scheduled |= is_lone_instruction_;
  }

  std::unique_ptr<Module> Finish() {
    builder_.Finish();
    if (!has_header_ && !is_lone_instruction_) {
      module_->set_name(StrCat("module_", module_->entry()->name()));
    }
    CompleteHeader(*module_, /*reset_layouts=*/is_lone_instruction_);
    frames_.Rebuild(*module_);
    ScheduleAsWritten(*module_);
    return std::move(module_);
  }

  Scanner& in_;
  ReprintModule reprint_;
  std::unique_ptr<Module> module_;
  ShapeReader shapes_;
  WrittenFrameTables frames_;
  BodyBuilder builder_;
  BodyParser bodies_;
  bool has_header_ = false;
  bool is_lone_instruction_ = false;
};

}  // namespace

std::unique_ptr<Module> ReadModule(Scanner& in, const std::shared_ptr<const Source>& source,
                                   ReprintModule reprint, int threads) {
  const InterningScope scope;
  in.set_threads(threads);
  const char* const start = in.position();
  if (Pieces pieces(in, source); pieces.are_worthwhile()) {
    if (auto module = ModuleParser(in, source, reprint).TryToRead(pieces)) return module;
    in.set_position(start);
  }
  return ModuleParser(in, source, reprint).Read();
}

}  // namespace hlo
