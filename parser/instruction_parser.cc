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

}  // namespace

void BodyParser::ReadInstruction(bool is_root) {
  Draft draft(in_.location());
  draft.is_root = is_root;
  ReadInstructionNameInto(draft);
  draft.operation.shape = shapes_.ReadIfPresent(in_);
  ReadDefinition(draft);
}

inline void BodyParser::ReadInstructionNameInto(Draft& draft) {
  const bool is_bare = in_.Peek() != '%';
  constexpr std::string_view kWhat = "an instruction or '}'";
  draft.name = is_bare ? ReadNewName(kWhat) : in_.ReadName(kWhat);
  if (is_bare && draft.name.data()[draft.name.size()] == '=') {
    FailAt(draft.location, Mention{{draft.name.data(), draft.name.size() + 1}},
           " reads as an attribute; put a ',' ",
           "before it if it is one, or a space before the '=' if it names an instruction");
  }
  if (IsReservedName(draft.name)) {
    FailAt(draft.location, "the name ", Mention{draft.name}, " is reserved; ",
           Mention{UnreservedName(draft.name)}, " would do");
  }
  if (!in_.Eat('=')) in_.Expected("'=' after the instruction's name");
}

// From the opcode on.
void BodyParser::ReadDefinition(Draft& draft) {
  ReadOpcode(draft);
  in_.Expect('(');
  const Location inside = in_.location();
  if (draft.operation.opcode == Opcode::kParameter) {
    draft.operation.parameter_number = in_.ReadInt();
  } else if (draft.operation.opcode == Opcode::kConstant) {
    ReadConstant(draft);
  } else {
    ReadOperands(draft);
  }
  if (!in_.Eat(')')) in_.Expected(draft.operand_count != 0 ? "',' or ')'" : "')'");
  if (!draft.name.empty()) attributes_.ReadInto(draft);
  steps_.AddInstruction(std::move(draft), inside);
}

inline void BodyParser::ReadOpcode(Draft& draft) {
  draft.opcode_location = in_.location();
  const std::string_view word = in_.PeekWord();
  in_.Skip(word);
  const std::optional<Opcode> opcode = FindOpcode(word);
  if (!opcode) return ReadOtherOpcode(word, draft);
  draft.operation.opcode = *opcode;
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
  operation.literal = storage_.Save(ReadLiteral(in_, operation.shape));
  storage_.source()->Evict({start, in_.position()});
  operation.shape = operation.literal->shape();
}

inline void BodyParser::ReadOperands(Draft& draft) {
  do {
    const char first = in_.Peek();
    if (first == ',' || first == ')') continue;  // XLA skips empty places.
    ++draft.operand_count;
    if (first == '%') {
      const std::string_view name = in_.ReadName("an operand");
      steps_.AddOperand(name);
      if (in_.Peek() == '#') [[unlikely]]
        ReadElementPath(name, {}, in_.LocationOf(name.data() - 1));
    } else {
      ReadOperandInFull();
    }
  } while (in_.Eat(','));
}

void BodyParser::ReadOperandInFull() {
  Step step = {.location = in_.location()};
  step.shape = shapes_.ReadIfPresent(in_);
  const bool may_be_new = in_lone_instruction_ && step.shape;
  step.kind = may_be_new ? Step::Kind::kNewOperand : Step::Kind::kOperand;
  if (may_be_new && (in_.Peek() == ',' || in_.Peek() == ')')) return steps_.Add(step);

  const bool is_bare = in_.Peek() != '%';
  const char* const start = in_.position();
  step.name = in_.ReadName("an operand");
  if (is_bare && in_.Peek() == '(') {
    const Scanner::Nested nested(in_);
    in_.set_position(start);
    Draft draft(step.location);
    draft.operation.shape = step.shape;
    return ReadDefinition(draft);
  }
  step.hash = HashName(step.name);
  if (in_.Peek() != '#') return steps_.Add(step);
  steps_.AddOperand(step.name);
  ReadElementPath(step.name, step.shape, step.location);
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
                    : storage_.Save(StrCat(path, '#', index));
    steps_.Add({.kind = Step::Kind::kElement,
                .hash = HashName(path),
                .name = path,
                .shape = in_.Peek() == '#' ? Shape() : written,
                .location = location});
  }
}

}  // namespace hlo
