// Passes that are wrong on purpose, to show that validation fails and blames the right one.

#include "passes/validate/pass_validator.h"

#include <functional>
#include <string>
#include <string_view>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/rewrite/builder.h"
#include "parser/parser.h"

namespace hlo {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

using Edit = std::function<void(Module&)>;

// The error, or else "ok" and the log, of `pass` between two passes that are right.
std::string Report(std::string_view text, Pass pass, const ValidationOptions& options = {}) {
  const absl::StatusOr<std::unique_ptr<Module>> module = ParseModule(text);
  if (!module.ok()) return std::string(MessageOf(module.status()));
  Pipeline pipeline = *Pipeline::Parse("logistic-expander");
  pipeline.Add(std::move(pass));
  pipeline.Append(*Pipeline::Parse("dce"));
  Output log;
  PassValidator validator(options, {}, log);
  const PassResult result = pipeline.Run(**module, {.observers = {&validator}});
  return result.ok() ? StrCat("ok\n", log.text()) : std::string(MessageOf(result.status()));
}

std::string Report(std::string_view text, const Edit& edit, const ValidationOptions& options = {}) {
  const auto run = [&](Module& module, const PassContext& /*context*/) -> PassResult {
    edit(module);
    return true;
  };
  return Report(text, Pass{"wrong", run}, options);
}

Edit SetOperand(const char* user, int number, const char* value) {
  return [=](Module& m) { m.FindInstruction(user)->SetOperand(number, m.FindInstruction(value)); };
}

// Gives the users of `old_value` another, and removes it.
Edit Bypass(const char* old_value, const char* new_value) {
  return [=](Module& m) {
    Instruction* old_one = m.FindInstruction(old_value);
    old_one->ReplaceUsesWith(m.FindInstruction(new_value));
    if (old_one->is_root()) old_one->parent()->set_root(m.FindInstruction(new_value));
    old_one->parent()->Remove(old_one);
  };
}

constexpr std::string_view kArithmetic = R"(HloModule m
ENTRY main {
  x = f32[4] parameter(0)
  y = f32[4] parameter(1)
  gate = f32[4] logistic(x)
  gap = f32[4] subtract(gate, y)
  wave = f32[4] sine(gap)
  ROOT out = f32[4] add(wave, y)
})";

TEST(WrongValue, NamesThePassTheFirstInstructionItsLineTheInputsAndBothValues) {
  EXPECT_THAT(Report(kArithmetic, SetOperand("gap", 1, "x")),
              AllOf(StartsWith("<string>:6:3: error: the pass wrong changed the value of 'gap'\n"
                               "  gap = f32[4] subtract(gate, y)\n"),
                    HasSubstr("on ordinary inputs, from --seed=0"),
                    HasSubstr("input 'y': f32[4] {"), HasSubstr("before: f32[4] {"),
                    HasSubstr("after:  f32[4] {"), HasSubstr("element [0] was ")));
}

TEST(WrongValue, AnEditThatKeepsValuesPasses) {
  const auto commute = [](Module& m) {
    SetOperand("out", 0, "y")(m);
    SetOperand("out", 1, "wave")(m);
  };
  EXPECT_THAT(Report(kArithmetic, commute),
              AllOf(StartsWith("ok"), HasSubstr("wrong: checked the whole module on 24 sets")));
}

TEST(WrongPass, ThatBreaksTheModuleOrHidesItsChange) {
  const auto retype = [](Module& m) {
    m.FindInstruction("gap")->set_shape(Shape::Scalar(ElementType::kF32));
  };
  EXPECT_THAT(Report(kArithmetic, retype), HasSubstr("the pass wrong broke the module"));
  const auto hide = [](Module& m, const PassContext& /*context*/) -> PassResult {
    SetOperand("gap", 1, "x")(m);
    return false;
  };
  EXPECT_EQ(Report(kArithmetic, Pass{"sly", hide}),
            "the pass sly changed the module, but reported no change");
}

// A module in which `a` and `b` agree but for some inputs.
std::string Choosing(std::string_view shape, std::string_view body) {
  return StrCat("HloModule m\nENTRY main {\n x = ", shape, " parameter(0)\n", body,
                "\n ROOT out = (", shape, ") tuple(a)\n}");
}

TEST(Inputs, EachExtremeKindFindsAFaultThatOrdinaryOnesMiss) {
  const struct {
    const char* shape;
    const char* body;
    const char* inputs;
  } cases[] = {
      {"f32[8]", "e = f32[8] exponential(x)\n a = f32[8] log(e)\n b = f32[8] copy(x)",
       "large means"},
      {"f32[8]", "a = f32[8] divide(x, x)\n s = f32[8] sign(x)\n b = f32[8] abs(s)", "zeros"},
      {"f32[8]", "a = f32[8] subtract(x, x)\n s = f32[8] sign(x)\n b = f32[8] subtract(s, s)",
       "infinities"},
      {"s32[8]", "a = s32[8] abs(x)\n b = s32[8] copy(x)", "negative integers"},
      {"u8[8]", "s = u8[8] add(x, x)\n a = u8[8] maximum(s, x)\n b = u8[8] copy(s)",
       "extreme integers"},
  };
  for (const auto& [shape, body, inputs] : cases) {
    const std::string text = Choosing(shape, body);
    EXPECT_THAT(Report(text, Bypass("a", "b")), AllOf(HasSubstr("pass wrong"), HasSubstr(inputs)));
    EXPECT_THAT(Report(text, Bypass("a", "b"), {.ordinary_inputs_only = true}), StartsWith("ok"));
  }
}

std::string ScaledBy(std::string_view type, std::string_view factor) {
  return Choosing(StrCat(type, "[]"),
                  StrCat("a = ", type, "[] copy(x)\n k = ", type, "[] constant(", factor,
                         ")\n b = ", type, "[] multiply(x, k)"));
}

TEST(Tolerances, SuitTheTypeUnlessTheyAreGiven) {
  const Edit scale = Bypass("a", "b");
  EXPECT_THAT(Report(ScaledBy("bf16", "1.01"), scale), StartsWith("ok"));
  EXPECT_THAT(Report(ScaledBy("f32", "1.01"), scale), HasSubstr("pass wrong"));
  EXPECT_THAT(Report(ScaledBy("f32", "1.000001"), scale), StartsWith("ok"));
  EXPECT_THAT(Report(ScaledBy("f64", "1.000001"), scale), HasSubstr("pass wrong"));
  EXPECT_THAT(Report(ScaledBy("f32", "1.01"), scale, {.rtol = 0.02}), StartsWith("ok"));
  EXPECT_THAT(Report(ScaledBy("f32", "1.01"), scale, {.atol = 100}), StartsWith("ok"));
  EXPECT_THAT(Report(ScaledBy("f32", "1.0000002"), scale, {.rtol = 0, .atol = 0}),
              HasSubstr("pass wrong"));
}

TEST(Tolerances, RoundingThatTheProgramMagnifiesIsNoFault) {
  constexpr std::string_view kText = R"(HloModule m
ENTRY main {
  x = f32[64] parameter(0)
  square = f32[64] multiply(x, x)
  a = f32[64] divide(square, x)
  inverse = f32[64] divide(x, square)
  b = f32[64] multiply(square, inverse)
  ROOT same = pred[64] compare(a, x), direction=EQ
})";
  const ValidationOptions ordinary = {.ordinary_inputs_only = true};
  EXPECT_THAT(Report(kText, Bypass("a", "b"), ordinary),
              AllOf(StartsWith("ok"), HasSubstr("only as far as rounding allows")));
  // The noise hides this from the whole runs, but not from the check of the changed region.
  EXPECT_THAT(Report(kText, Bypass("a", "inverse"), ordinary), HasSubstr("value of 'a'"));
}

constexpr std::string_view kOpaque = R"(HloModule m
sum {
  p = f32[] parameter(0)
  q = f32[] parameter(1)
  ROOT s = f32[] add(p, q)
}
ENTRY main {
  x = f32[32] parameter(0)
  w = f32[32] constant({...})
  v = f32[32] constant({...})
  total = f32[32] all-reduce(x), replica_groups={}, to_apply=sum
  kernel = f32[2] custom-call(total, w), custom_call_target="kernel"
  other = f32[2] custom-call(total, w), custom_call_target="other"
  again = f32[2] custom-call(total, w), custom_call_target="kernel"
  ROOT out = (f32[2], f32[32]) tuple(kernel, v)
})";

TEST(StandIns, AreRepeatableAndDependOnTheOperationAndItsOperands) {
  EXPECT_THAT(Report(kOpaque, Bypass("kernel", "again")),
              AllOf(StartsWith("ok"), HasSubstr("6 stand-ins")));
  for (const Edit& edit : {Bypass("kernel", "other"), SetOperand("kernel", 1, "x"),
                           Bypass("v", "w"), Bypass("total", "x")}) {
    EXPECT_THAT(Report(kOpaque, edit), HasSubstr("the pass wrong changed the value"));
  }
}

TEST(ByParts, ChecksAComputationThatNoRunReaches) {
  EXPECT_THAT(Report(kOpaque, SetOperand("s", 1, "p")), HasSubstr("changed the value of 's'"));
}

constexpr std::string_view kHuge = R"(HloModule m
layer {
  x = f32[65536,65536] parameter(0)
  e = f32[65536,65536] exponential(x)
  positive = f32[65536,65536] abs(e)
  gate = f32[65536,65536] logistic(positive)
  sorted = f32[65536,65536] cholesky(gate)
  ROOT product = f32[65536,65536] dot(sorted, x), lhs_contracting_dims={1}, rhs_contracting_dims={0}
}
ENTRY main {
  p = f32[65536,65536] parameter(0)
  first = f32[65536,65536] call(p), to_apply=layer
  ROOT second = f32[65536,65536] call(first), to_apply=layer
})";

TEST(ByParts, ChecksTheChangedRegionsOfAHugeModule) {
  // That `abs` is idle shows only with the instruction before it.
  EXPECT_THAT(Report(kHuge, Bypass("positive", "e")),
              AllOf(StartsWith("ok"), HasSubstr("wrong: checked 2 changed regions, 2 on smaller"),
                    Not(HasSubstr("not checked"))));
  EXPECT_THAT(Report(kHuge, Bypass("e", "x")),
              AllOf(HasSubstr(":4:3: error: the pass wrong changed the value of 'e'"),
                    HasSubstr("in the changed region alone")));
}

TEST(ByParts, ShrinksReshapesAndReductions) {
  constexpr std::string_view kText = R"(HloModule m
sum {
  p = f32[] parameter(0)
  q = f32[] parameter(1)
  ROOT s = f32[] add(p, q)
}
ENTRY main {
  x = f32[1000,3000,5000] parameter(0)
  zero = f32[] constant(0)
  rows = f32[3000000,5000] reshape(x)
  a = f32[5000] reduce(rows, zero), dimensions={0}, to_apply=sum
  ROOT out = f32[5000] sine(a)
})";
  const auto skip_reshape = [](Module& m) {
    SetOperand("a", 0, "x")(m);
    m.FindInstruction("a")->Set(attr::kDimensions, {0, 1});
  };
  EXPECT_THAT(Report(kText, skip_reshape),
              HasSubstr("wrong: checked 1 changed region, 1 on smaller"));
}

TEST(ByParts, SaysWhatItCouldNotRun) {
  const auto skip = [](Module& m) { Bypass("sorted", "divide")(m); };
  EXPECT_THAT(Report(kHuge, skip), AllOf(HasSubstr("wrong: not checked: 2 changed regions"),
                                         HasSubstr("'sorted'"), Not(HasSubstr("wrong: checked"))));
}

constexpr std::string_view kEffects = R"(HloModule m
step {
  state = (s32[], token[]) parameter(0)
  i = s32[] get-tuple-element(state), index=0
  in = token[] get-tuple-element(state), index=1
  tick = token[] outfeed(i, in), outfeed_shape=s32[]
  one = s32[] constant(1)
  next = s32[] add(i, one)
  ROOT t = (s32[], token[]) tuple(next, tick)
}
more {
  counted = (s32[], token[]) parameter(0)
  n = s32[] get-tuple-element(counted), index=0
  three = s32[] constant(3)
  ROOT less = pred[] compare(n, three), direction=LT
}
ENTRY main {
  x = f32[2] parameter(0)
  y = f32[2] parameter(1)
  start = token[] after-all()
  first = token[] outfeed(x, start), outfeed_shape=f32[2]
  second = token[] outfeed(y, first), outfeed_shape=f32[2]
  minus = f32[2] negate(x), control-predecessors={second}
  log = () custom-call(minus), custom_call_target="log", custom_call_has_side_effect=true
  zero = s32[] constant(0)
  initial = (s32[], token[]) tuple(zero, start)
  loop = (s32[], token[]) while(initial), condition=more, body=step
  ROOT out = f32[2] abs(x)
})";

TEST(SideEffects, MustBeKeptWithTheirOperandsAndOrder) {
  const auto duplicate = [](Module& m) {
    const Instruction* log = m.FindInstruction("log");
    Builder builder(*m.entry());
    builder.BuildFor(log);
    builder.Add(log->operation());
  };
  const auto drop_edge = [](Module& m) { m.FindInstruction("minus")->DropControlEdges(); };
  const std::pair<Edit, const char*> cases[] = {
      {Bypass("first", "start"), "dropped the side effect 'first'"},
      {duplicate, "duplicated the side effect 'log'"},
      {SetOperand("second", 1, "start"), "the side effect 'second' no longer waits for 'first'"},
      {drop_edge, "the side effect 'log' no longer waits for 'first'"},
      {SetOperand("second", 0, "x"), "changed what the side effect 'first' is given"},
      {Bypass("tick", "in"), "changed how often the side effect 'tick' happens"},
      {Bypass("next", "i"), "made a loop run on and on"},
  };
  for (const auto& [edit, deed] : cases) {
    EXPECT_THAT(Report(kEffects, edit, {.max_work = 1 << 24}),
                AllOf(HasSubstr("the pass wrong"), HasSubstr(deed)));
  }
  EXPECT_THAT(Report(kEffects, SetOperand("out", 0, "minus")),
              AllOf(StartsWith("ok"), HasSubstr("checked 4 side effects and their order")));
}

TEST(Rules, TheOneAtFaultIsNamed) {
  constexpr std::string_view kText = R"(HloModule m
ENTRY main {
  x = f32[4] parameter(0)
  a = f32[4] copy(x)
  b = f32[4] copy(a)
  c = f32[4] negate(b)
  d = f32[4] copy(c)
  e = f32[4] copy(d)
  ROOT out = f32[4] sine(e)
})";
  const auto drop_unary = [](Module& m, const PassContext& context) -> PassResult {
    for (Instruction* i : m.entry()->instructions()) {
      if (i->operand_count() != 1 || i->is_root()) continue;
      if (context.rules != nullptr && context.rules->exhausted()) break;
      if (context.rules != nullptr) context.rules->Record(NameOf(i->opcode()), i->location());
      i->ReplaceUsesWith(i->operand(0));
      m.entry()->Remove(i);
    }
    return true;
  };
  EXPECT_THAT(Report(kText, Pass{"rules", drop_unary}),
              HasSubstr("<string>:6:3: note: its rule negate did that"));
}

}  // namespace
}  // namespace hlo
