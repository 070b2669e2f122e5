// A module that is built from pieces is the one that is built whole, wherever the cuts are.

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "lib/print/printer.h"
#include "parser/pieces.h"

namespace hlo {
namespace {

constexpr std::string_view kEveryKindOfReference = R"(
sum {
  a = f32[] parameter(0)
  b = f32[] parameter(1)
  ROOT s = f32[] add(a, b)
}, execution_thread="other"
ENTRY main (x: f32[4], t: ((f32[4], s32[]), f32[])) -> f32[4] {
  x = f32[4] parameter(0), origin={{"x"}}
  zero = f32[] constant(0)
  t = ((f32[4], s32[]), f32[]) parameter(1)
  first = f32[4] add(t#0#0, f32[4] x), metadata={op_name="first"}
  pair = (f32[4], f32[4]) tuple(x, first)
  again = f32[4] get-tuple-element(pair), index=0
  less = pred[4] compare(x, x), direction=LT, type=FLOAT
  mixed = (f32[], f32[4], f32[4], f32[4]) tuple(t#1, pair#1, t#0#0, x)
  total = f32[] reduce(first, zero), dimensions={0}, to_apply=sum, control-predecessors={less, x}
  start = ((f32[4]), f32[2]) reduce-scatter-start(again), dimensions={0}, to_apply=sum
  done = f32[2] reduce-scatter-done(start), control-predecessors={total, less}
  ROOT result = f32[4] select(less, mixed#3, again), sharding={replicated}
  unused = f32[] add(total, t#1)
}
after {
  p = f32[] parameter(0)
  q = f32[] negate(p)
  r = f32[] call(p, q), to_apply=sum, control-predecessors={q}
}
)";

// With all that passes can see and text does not show.
std::string Describe(const Module& module) {
  Output out;
  const auto list = [&](InstructionSpan instructions) {
    for (const Instruction* instruction : instructions) out << ' ' << instruction->name();
    out << ';';
  };
  for (const Computation* computation : module.computations()) {
    out << ToString(*computation) << (&computation->module() == &module);
    list(computation->CallingInstructions());
    for (const CallSite site : computation->call_sites()) out << site.instruction->name();
    for (const Instruction* instruction : computation->instructions()) {
      out << '\n' << instruction->id() << instruction->name() << instruction->parent()->name();
      list(instruction->users());
      list(instruction->control_successors());
    }
  }
  return out.Take();
}

// Nothing if the pieces cannot be read or joined.
std::optional<std::string> ReadWithCuts(std::string_view text, std::vector<size_t> cuts) {
  const std::shared_ptr<const Source> source = *Source::FromText(std::string(text));
  cuts.insert(cuts.begin(), 0);
  cuts.push_back(text.size());
  std::deque<PieceReader> pieces;
  try {
    for (size_t i = 0; i + 1 < cuts.size(); ++i) {
      PieceReader& piece = pieces.emplace_back(Scanner(*source, cuts[i], text.size()), source);
      if (i > 0) piece.builder.StartPiece();
      piece.bodies.ReadComputations(source->text().data() + cuts[i + 1]);
      if (i > 0) pieces[0].builder.Append(piece.builder, std::move(piece.module));
    }
    pieces[0].builder.Finish();
  } catch (const SyntaxError&) {
    return std::nullopt;
  }
  return Describe(*pieces[0].module) + std::string(pieces[0].module->UniqueName("a"));
}

std::vector<size_t> InstructionStarts(std::string_view text) {
  std::vector<size_t> starts;
  for (size_t at = 0; (at = text.find("\n  ", at)) != text.npos;) starts.push_back(at += 3);
  return starts;
}

void ExpectTheSameWithAnyCuts(std::string_view text) {
  const std::optional<std::string> whole = ReadWithCuts(text, {});
  const std::vector<size_t> starts = InstructionStarts(text);
  for (size_t i = 0; i < starts.size(); ++i) {
    EXPECT_EQ(ReadWithCuts(text, {starts[i]}), whole) << text.substr(starts[i]);
    for (size_t j = i + 1; j < starts.size(); j += 2) {
      EXPECT_EQ(ReadWithCuts(text, {starts[i], starts[j]}), whole) << text.substr(starts[j]);
    }
  }
  EXPECT_EQ(ReadWithCuts(text, starts), whole);
}

std::string With(std::string_view old_text, std::string_view new_text) {
  return absl::StrReplaceAll(std::string(kEveryKindOfReference),
                             {{std::string(old_text), std::string(new_text)}});
}

TEST(Pieces, GiveTheSameModule) {
  for (const std::string& text : {
           std::string(kEveryKindOfReference),
           // No name is made while parsing.
           absl::StrReplaceAll(std::string(kEveryKindOfReference),
                               {{"reduce-scatter-start", "custom-call"},
                                {"reduce-scatter-done(start)", "negate(start)"},
                                {"(again), dimensions={0}", "(again), custom_call_target=\"f\""}}),
           With("  r = ", "  a = "),  // Another computation has that name.
       }) {
    ASSERT_TRUE(ReadWithCuts(text, {}).has_value()) << text;
    ExpectTheSameWithAnyCuts(text);
  }
}

TEST(Pieces, MissNoFault) {
  for (const std::string& text : {
           With("unused =", "zero ="),
           With("unused =", "ROOT unused ="),
           With("add(total, t#1)", "parameter(1)"),
           With("add(total, t#1)", "parameter(3)"),
           With("add(total, t#1)", "add(total, t#2)"),
           With("add(total, t#1)", "add(total, unused)"),
           With("add(total, t#1)", "reshape(x)"),
           With("f32[4] x)", "f32[5] x)"),
           With("tuple(x, first)", "tuple(x, again)"),
           With("{less, x}", "{less, done}"),
           With("negate(p)", "negate(x)"),
           With("-> f32[4]", "-> f32[5]"),
           With("call(p, q), to_apply=sum", "call(p, q), to_apply=after"),
           With("after {", "ENTRY after {"),
           With("after {", "sum {"),
       }) {
    ASSERT_EQ(ReadWithCuts(text, {}), std::nullopt) << text;
    ExpectTheSameWithAnyCuts(text);
  }
}

TEST(Pieces, StopAtAMissingParameterBeforeTheyAreJoined) {
  const auto source = *Source::FromText("a = f32[] parameter(1) } f { b = f32[] parameter(1) }" +
                                        std::string(100, ' '));
  PieceReader piece(Scanner(*source, 0, source->text().size()), source);
  piece.builder.StartPiece();
  EXPECT_FALSE(piece.bodies.ReadComputations(&source->text()[source->text().find("b =")]));
  EXPECT_THROW(piece.bodies.ReadComputations(piece.in.end()), SyntaxError);
}

TEST(Pieces, GiveUpOnWhatXlaNeverPrints) {
  for (const std::string_view line :
       {"f32[] add(negate(zero), total)", "negate(zero)",
        "f32[] call(zero), to_apply={ k = f32[] parameter(0) }", "f32[7] after-all(zero)"}) {
    const std::string text = With("f32[] add(total, t#1)", line);
    EXPECT_TRUE(ReadWithCuts(text, {}).has_value()) << line;
    EXPECT_EQ(ReadWithCuts(text, {text.find("unused")}), std::nullopt) << line;
  }
}

}  // namespace
}  // namespace hlo
