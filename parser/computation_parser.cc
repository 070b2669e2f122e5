// BodyParser's computations, bodies and names.

#include <utility>

#include "lib/ir/keywords.h"
#include "parser/body_parser.h"

namespace hlo {

bool BodyParser::ReadComputations(const char* stop) {
  do {
    if (!builder_.is_open()) ReadHeading();
    if (!ReadInstructions(stop)) return false;
    builder_.CloseNamed(ReadThread());
  } while (!AtEndOfModule(in_));
  return true;
}

void BodyParser::ReadHeading() {
  Heading heading;
  if (const Location start = in_.location(); in_.EatWord("ENTRY")) heading.entry_word = start;
  heading.location = in_.location();
  heading.name = ReadNewName("a computation");
  if (in_.Peek() == '(') heading.result = ReadSignature();
  builder_.OpenNamed(heading);
  ReadOpeningBrace(heading.name);
}

// The parameters say nothing that the body does not, and XLA does not check them either.
Shape BodyParser::ReadSignature() {
  in_.ReadList('(', ')', [&] {
    in_.ReadName("a parameter's name");
    shapes_.Read(in_);
  });
  in_.Expect("->");
  return shapes_.Read(in_);
}

void BodyParser::ReadOpeningBrace(std::string_view name) {
  if (!in_.Eat('{')) in_.Expected(StrCat("'{' to open the body of ", Mention{name}));
  if (in_.Peek() == '}') FailAt(in_.location(), "a computation needs at least one instruction");
}

std::string_view BodyParser::ReadThread() {
  if (!in_.Eat(',')) return kMainThread;
  in_.ExpectKey("execution_thread");
  return module_.Save(in_.ReadString());
}

void BodyParser::ReadLoneInstruction() {
  in_lone_instruction_ = true;
  builder_.OpenLone(in_.location());
  const char* const start = in_.position();
  in_.EatWord("ROOT");
  in_.Eat('%');
  in_.Skip(in_.PeekWord());
  const bool is_named = in_.Peek() == '=';
  in_.set_position(start);
  if (is_named) {
    ReadInstruction(in_.EatWord("ROOT"));
  } else {
    Draft draft(in_.location());
    draft.name = "_";
    draft.name_hash = HashName(draft.name);
    draft.operation.shape = shapes_.ReadIfPresent(in_);
    ReadDefinition(draft);
  }
  builder_.CloseLone();
}

void BodyParser::ReadCallee(CalleeRole role, Draft& draft) {
  ++draft.callee_count;
  if (in_.Peek() != '{') return builder_.AddCallee(role, in_.ReadName("the name of a computation"));
  builder_.OpenInPlace(in_.location());
  ReadOpeningBrace("_");
  const bool was_in_lone_instruction = std::exchange(in_lone_instruction_, false);
  ReadInstructions(in_.end());
  in_lone_instruction_ = was_in_lone_instruction;
  builder_.CloseInPlace(role);
}

void BodyParser::ReadPredecessor(Draft& draft) {
  ++draft.predecessor_count;
  builder_.AddPredecessor(in_.ReadName("the name of an instruction"));
}

void BodyParser::NoteUnknownWord(std::string_view word, Draft& draft) {
  ++draft.callee_count;
  builder_.AddCallee(CalleeRole::kInUnknownAttribute, word);
}

std::string_view BodyParser::ReadNewName(std::string_view what) {
  const bool is_bare = in_.Peek() != '%';
  const std::string_view name = in_.ReadName(what);
  if (is_bare && IsKeyword(name)) {
    FailAt(in_.LocationOf(name.data()), "expected ", what, ", but found the ",
           FindElementType(name) ? "element type " : "keyword ", Mention{name});
  }
  return name;
}

}  // namespace hlo
