// BodyParser's computations, bodies and names.

#include <utility>

#include "lib/ir/keywords.h"
#include "parser/body_parser.h"

namespace hlo {

void BodyParser::ReadComputation() {
  const Location location = in_.location();
  const std::string_view name = ReadNewName("a computation");
  steps_.Add({.kind = Step::Kind::kOpen, .name = name, .location = location});
  const Shape result = in_.Peek() == '(' ? ReadSignature() : Shape();
  ReadBody(name);
  steps_.Add({.kind = Step::Kind::kClose, .name = name, .shape = result});
  if (in_.Eat(',')) {
    in_.ExpectKey("execution_thread");
    steps_.Add({.kind = Step::Kind::kThread, .name = storage_.Save(in_.ReadString())});
  }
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

void BodyParser::ReadBody(std::string_view name) {
  const Scanner::Nested nested(in_);
  if (!in_.Eat('{')) in_.Expected(StrCat("'{' to open the body of ", Mention{name}));
  if (in_.Peek() == '}') FailAt(in_.location(), "a computation needs at least one instruction");
  const bool was_in_lone_instruction = std::exchange(in_lone_instruction_, false);
  while (!in_.Eat('}')) ReadInstruction(in_.EatWord("ROOT"));
  in_lone_instruction_ = was_in_lone_instruction;
}

void BodyParser::ReadLoneInstruction() {
  in_lone_instruction_ = true;
  steps_.Add({.kind = Step::Kind::kOpenLone, .location = in_.location()});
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
    draft.operation.shape = shapes_.ReadIfPresent(in_);
    ReadDefinition(draft);
  }
  steps_.Add({.kind = Step::Kind::kCloseLone});
}

void BodyParser::ReadCallee(CalleeRole role, Draft& draft) {
  ++draft.callee_count;
  if (in_.Peek() == '{') {
    steps_.Add({.kind = Step::Kind::kOpenInPlace, .location = in_.location()});
    ReadBody("_");
    steps_.Add({.kind = Step::Kind::kCloseInPlace, .role = role});
  } else {
    const std::string_view name = in_.ReadName("the name of a computation");
    steps_.Add({.kind = Step::Kind::kCallee, .role = role, .name = name});
  }
}

void BodyParser::ReadPredecessor(Draft& draft) {
  ++draft.predecessor_count;
  const std::string_view name = in_.ReadName("the name of an instruction");
  steps_.Add({.kind = Step::Kind::kPredecessor, .hash = HashName(name), .name = name});
}

void BodyParser::NoteUnknownWord(std::string_view word, Draft& draft) {
  ++draft.callee_count;
  steps_.Add({.kind = Step::Kind::kCallee, .role = CalleeRole::kInUnknownAttribute, .name = word});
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
