// BodyParser's computations, bodies and names.

#include <algorithm>

#include "lib/ir/keywords.h"
#include "lib/support/spelling.h"
#include "parser/body_parser.h"

namespace hlo {

Computation* BodyParser::Open(std::string_view name, Location location) {
  Computation* computation = module_.NewComputation(name);
  computation->set_location(location);
  if (depth_ == scopes_.size()) scopes_.emplace_back();
  scope_ = &scopes_[depth_++];
  scope_->Reset(computation);
  return computation;
}

Computation* BodyParser::Close() {
  Computation* computation = scope_->computation();
  const InstructionSpan parameters = computation->parameters();
  if (const auto* gap = std::find(parameters.begin(), parameters.end(), nullptr);
      gap != parameters.end()) {
    FailAt(parameters.back()->location(), "there is a parameter ", parameters.size() - 1,
           ", but no parameter ", gap - parameters.begin());
  }
  if (computation->root() == nullptr) {
    computation->set_root(computation->instruction(computation->id_bound() - 1));
  }
  scope_ = --depth_ == 0 ? nullptr : &scopes_[depth_ - 1];
  return computation;
}

void BodyParser::Join(Computation* computation) {
  if (held_back_) {
    held_back_->push_back(computation);
  } else {
    module_.AddComputation(computation);
  }
}

Computation* BodyParser::ReadComputation() {
  const Location location = in_.location();
  const std::string_view name = ReadNewName("a computation");
  if (const Computation* earlier = FindComputation(name)) {
    FailWithNote(earlier->location(), "the first definition is here", location, "the computation ",
                 Mention{name}, " is defined twice");
  }
  const Shape result = in_.Peek() == '(' ? ReadSignature() : Shape();
  Computation* computation = ReadBody(name, location);
  const Instruction& root = *computation->root();
  if (result && !Compatible(result, root.shape())) {
    FailWithNote(root.location(), "the root is here", location, "the signature gives the result ",
                 WithoutLayout{result}, ", but the root is ", WithoutLayout{root.shape()});
  }
  if (in_.Eat(',')) {
    in_.ExpectKey("execution_thread");
    computation->set_execution_thread(module_.Save(in_.ReadString()));
  }
  computations_.emplace(name, computation);
  return computation;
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

Computation* BodyParser::ReadBody(std::string_view name, Location location) {
  const Scanner::Nested nested(in_);
  if (!in_.Eat('{')) in_.Expected(StrCat("'{' to open the body of ", Mention{name}));
  if (in_.Peek() == '}') FailAt(in_.location(), "a computation needs at least one instruction");
  Computation* computation = Open(name, location);
  while (!in_.Eat('}')) {
    const bool is_root = in_.EatWord("ROOT");
    Instruction* instruction = ReadInstruction();
    if (!is_root) continue;
    if (computation->root() != nullptr) {
      FailWithNote(computation->root()->location(), "the first one is here",
                   instruction->location(), "a computation has only one ROOT");
    }
    computation->set_root(instruction);
  }
  Join(Close());
  return computation;
}

Computation* BodyParser::ReadLoneInstruction() {
  held_back_.emplace();
  Open("_", in_.location());
  const char* const start = in_.position();
  in_.EatWord("ROOT");
  in_.Eat('%');
  in_.Skip(in_.PeekWord());
  const bool is_named = in_.Peek() == '=';
  in_.set_position(start);
  if (is_named) {
    in_.EatWord("ROOT");
    ReadInstruction();
  } else {
    Draft draft = {.name = "_", .location = in_.location()};
    draft.operation.shape = shapes_.ReadIfPresent(in_);
    ReadDefinition(draft);
  }
  Computation* entry = module_.AddComputation(Close());
  for (Computation* computation : *held_back_) module_.AddComputation(computation);
  return entry;
}

Computation* BodyParser::ReadCallee() {
  if (in_.Peek() == '{') return ReadBody("_", in_.location());
  const std::string_view name = in_.ReadName("the name of a computation");
  if (Computation* callee = FindComputation(name)) return callee;
  std::vector<std::string_view> defined;
  for (const auto& entry : computations_) defined.push_back(entry.first);
  FailOnUndefined(name, "computation", defined);
}

Instruction* BodyParser::ReadInstructionName() {
  const std::string_view name = in_.ReadName("the name of an instruction");
  if (Instruction* instruction = scope_->Find(name)) return instruction;
  std::vector<std::string_view> defined;
  for (const Instruction* other : scope_->computation()->instructions())
    defined.push_back(other->name());
  FailOnUndefined(name, "instruction", defined);
}

Computation* BodyParser::FindComputation(std::string_view name) const {
  const auto found = computations_.find(name);
  return found != computations_.end() ? found->second : nullptr;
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

void BodyParser::FailOnUndefined(std::string_view name, std::string_view kind,
                                 absl::Span<const std::string_view> defined) {
  const char* const start = name.data() - (name.data()[-1] == '%' ? 1 : 0);
  FailAt(in_.LocationOf(start), "no ", kind, " named ", Mention{name}, " is defined before this",
         kind == "instruction" ? " in the same computation" : "", DidYouMean(name, defined));
}

}  // namespace hlo
