// BodyParser's instructions and operands.

#include <utility>
#include <vector>

#include "lib/ir/name_registry.h"
#include "lib/support/limits.h"
#include "lib/support/spelling.h"
#include "parser/async_chains.h"
#include "parser/body_parser.h"
#include "parser/literal_parser.h"
#include "parser/retired.h"

namespace hlo {
namespace {

[[noreturn]] void FailOnOpcode(std::string_view word, Location location) {
  std::vector<std::string_view> names;
  for (size_t i = 0; i + 1 < kOpcodeCount; ++i) names.push_back(kOpcodeTable[i].name);
  FailWithNote({}, kAllowUnknownHint, location, "there is no opcode ", Mention{word},
               DidYouMean(word, names));
}

// `SHAPE OPCODE(`, if that seems to be next and the shape is an array's.
[[gnu::always_inline]] inline std::string_view PeekHeadSpelling(Scanner& in) {
  constexpr ptrdiff_t kLongest = 256;
  if (in.Peek() == '(') return {};
  const char* const start = in.position();
  const char* const limit = start + std::min(in.end() - start, kLongest);
  const char* const blank = FindByte(start, limit, [](auto c) { return c <= ' '; });
  const char* const open = FindByte(blank, limit, [](auto c) { return c == '('; });
  return open != limit ? std::string_view(start, open + 1) : std::string_view();
}

}  // namespace

// With the closing brace, if it comes before `stop`.
bool BodyParser::ReadInstructions(const char* stop) {
  const Scanner::Nested nested(in_);
  while (!in_.Eat('}')) {
    if (in_.position() >= stop && !in_.AtEnd()) return false;
    ReadInstruction(in_.EatWord("ROOT"));
  }
  return true;
}

void BodyParser::ReadInstruction(bool is_root) {
  Draft draft(in_.location());
  draft.is_root = is_root;
  ReadInstructionNameInto(draft);
  const std::string_view spelling = PeekHeadSpelling(in_);
  if (const Head* head = heads_.Take(in_, spelling, 0)) {
    draft.operation.shape = head->shape;
    draft.operation.opcode = head->opcode;
    draft.opcode_location = {in_.LocationOf(in_.position()).offset - head->opcode_size - 1};
  } else {
    ReadHead(spelling, draft);
  }
  ReadArguments(draft);
}

void BodyParser::ReadHead(std::string_view spelling, Draft& draft) {
  draft.operation.shape = shapes_.ReadIfPresent(in_);
  if (ReadOpcode(draft)) {
    const uint32_t size = in_.LocationOf(in_.position()).offset - draft.opcode_location.offset - 1;
    heads_.Remember(in_, spelling, 0, {draft.operation.shape, draft.operation.opcode, size});
  }
}

inline void BodyParser::ReadInstructionNameInto(Draft& draft) {
  const bool is_bare = in_.Peek() != '%';
  constexpr std::string_view kWhat = "an instruction or '}'";
  draft.name = is_bare ? ReadNewName(kWhat) : in_.ReadName(kWhat);
  draft.name_hash = HashName(draft.name);
  builder_.ExpectDefinition(draft.name_hash);
  if (is_bare && draft.name.data()[draft.name.size()] == '=') {
    FailAt(draft.location, Mention{{draft.name.data(), draft.name.size() + 1}},
           " reads as an attribute; put a ',' ",
           "before it if it is one, or a space before the '=' if it names an instruction");
  }
  if (IsReservedName(draft.name)) {
    FailAt(draft.location, "the name ", Mention{draft.name}, " is reserved; ",
           Mention{UnreservedName(draft.name)}, " would do");
  }
  if (!in_.EatExactly(" = ") && !in_.Eat('=')) in_.Expected("'=' after the instruction's name");
}

// From the opcode on.
void BodyParser::ReadDefinition(Draft& draft) {
  ReadOpcode(draft);
  ReadArguments(draft);
}

inline void BodyParser::ReadArguments(Draft& draft) {
  if (draft.operation.opcode == Opcode::kConstant) return ReadConstant(draft);
  const Location inside = in_.location();
  if (draft.operation.opcode == Opcode::kParameter) {
    draft.operation.parameter_number = in_.ReadInt();
  } else {
    ReadOperands(draft);
  }
  ReadAttributesAndBuild(draft, inside);
}

inline void BodyParser::ReadAttributesAndBuild(Draft& draft, Location inside) {
  if (!in_.Eat(')')) in_.Expected(draft.operand_count != 0 ? "',' or ')'" : "')'");
  if (!draft.name.empty()) attributes_.ReadInto(draft);
  builder_.AddInstruction(draft, inside);
}

// With the opening parenthesis. False unless the word is just an opcode's name.
bool BodyParser::ReadOpcode(Draft& draft) {
  draft.opcode_location = in_.location();
  const std::string_view word = in_.PeekWord();
  in_.Skip(word);
  const std::optional<Opcode> opcode = FindOpcode(word);
  if (opcode) {
    draft.operation.opcode = *opcode;
  } else {
    ReadOtherOpcode(word, draft);
  }
  in_.Expect('(');
  return opcode.has_value();
}

void BodyParser::ReadOtherOpcode(std::string_view word, Draft& draft) {
  if (word.empty()) in_.Expected(draft.operation.shape ? "an opcode" : "a shape or an opcode");
  if (MatchAsyncShorthand(word, draft)) return;
  if (FindElementType(word)) in_.Expected(StrCat("'[' after the element type ", word));
  if (const RetiredSpelling* retired = FindRetired(RetiredKind::kOpcode, word)) {
    if (retired->upgrade == Upgrade::kRename) {
      draft.operation.opcode = *FindOpcode(retired->today);
      return;
    }
    draft.is_deleted =
        retired->upgrade == Upgrade::kDelete && !draft.name.empty() && !draft.is_root;
    if (draft.is_deleted) return;
    if (!in_.allow_unknown()) FailAsRetired(*retired, draft.opcode_location);
  }
  if (!in_.allow_unknown()) FailOnOpcode(word, draft.opcode_location);
  if (!draft.operation.shape) {
    FailAt(draft.opcode_location, "the unknown opcode ", Mention{word}, " needs its result shape");
  }
  draft.EnsureExtras().unknown.opcode = word;
}

void BodyParser::ReadConstant(Draft& draft) {
  Operation& operation = draft.operation;
  if (!operation.shape) {
    FailAt(draft.opcode_location, "constant needs its result shape, written before the opcode");
  }
  const char* const start = in_.position();
  const Literal literal = ReadLiteral(in_, operation.shape);
  module_.source()->Evict({start, in_.position()});
  operation.literal = &literal;
  operation.shape = literal.shape();
  ReadAttributesAndBuild(draft, in_.LocationOf(start));
  operation.literal = nullptr;
}

inline void BodyParser::ReadOperands(Draft& draft) {
  do {
    const char first = in_.Peek();
    if (first == ',' || first == ')') continue;  // XLA skips empty places.
    ++draft.operand_count;
    if (first == '%') {
      const std::string_view name = in_.ReadName("an operand");
      builder_.AddOperand(name);
      if (in_.Peek() == '#') [[unlikely]]
        ReadElementPath(name, {}, in_.LocationOf(name.data() - 1));
    } else {
      ReadOperandInFull();
    }
  } while (in_.EatExactly(", ") || in_.Eat(','));
}

void BodyParser::ReadOperandInFull() {
  Written operand = {.location = in_.location()};
  operand.shape = shapes_.ReadIfPresent(in_);
  const bool may_be_new = in_lone_instruction_ && operand.shape;
  if (may_be_new && (in_.Peek() == ',' || in_.Peek() == ')')) {
    return builder_.AddOperandOrParameter(operand);
  }

  const bool is_bare = in_.Peek() != '%';
  const char* const start = in_.position();
  operand.name = in_.ReadName("an operand");
  if (is_bare && in_.Peek() == '(') {
    const Scanner::Nested nested(in_);
    in_.set_position(start);
    Draft draft(operand.location);
    draft.operation.shape = operand.shape;
    return ReadDefinition(draft);
  }
  if (in_.Peek() != '#') {
    return may_be_new ? builder_.AddOperandOrParameter(operand) : builder_.AddOperand(operand);
  }
  builder_.AddOperand(operand.name);
  ReadElementPath(operand.name, operand.shape, operand.location);
}

// Each `#index` after the name `tuple`. The `written` shape is that of the last one.
void BodyParser::ReadElementPath(std::string_view tuple, Shape written, Location location) {
  std::string_view path = tuple;
  for (int depth = 0; in_.Eat('#'); ++depth) {
    if (depth == kMaxNesting) {
      FailAt(location, "the nesting is deeper than the limit of ", kMaxNesting, " levels");
    }
    in_.Peek();
    const char* const digits = in_.position();
    const int64_t index = in_.ReadInt();
    const bool is_plain = digits == path.data() + path.size() + 1 && tuple.data() == path.data() &&
                          (*digits > '0' || in_.position() == digits + 1);
    path = is_plain ? std::string_view(path.data(), in_.position())
                    : module_.Save(StrCat(path, '#', index));
    builder_.TakeElement({path, in_.Peek() == '#' ? Shape() : written, location});
  }
}

}  // namespace hlo
