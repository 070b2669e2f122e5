// Pairs of modules, of which the second is what a right or a wrong pass would make of the first.

#include "lib/validate/validation.h"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/verify/verifier.h"
#include "parser/parser.h"

namespace hlo {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

using Edits = std::vector<std::pair<std::string, std::string>>;

std::unique_ptr<Module> Read(const std::string& text) {
  std::unique_ptr<Module> module = ParseModule(text).value();
  EXPECT_EQ(Verify(*module), absl::OkStatus());
  return module;
}

std::string Summary(const Verdict& verdict) {
  if (verdict.fault)
    return StrCat(verdict.fault->deed, '\n', StrJoin(verdict.fault->details, "\n"));
  if (!verdict.not_checked.empty())
    return StrCat("not checked: ", StrJoin(verdict.not_checked, "; "));
  return StrCat("checked ", StrJoin(verdict.checked, "; "));
}

// As if a pass had made the edits: an instruction that keeps its name keeps its place.
std::string After(const std::string& text, const Edits& edits,
                  Keeps keeps = Keeps::kValueUpToRounding, const ValidationOptions& options = {}) {
  const std::unique_ptr<Module> before = Read(text);
  const std::string new_text = absl::StrReplaceAll(text, edits);
  EXPECT_NE(new_text, text);
  const std::unique_ptr<Module> after = Read(new_text);
  for (Computation* computation : after->computations()) {
    for (Instruction* instruction : computation->instructions()) {
      const Instruction* namesake = before->FindInstruction(instruction->name());
      instruction->set_location(namesake != nullptr ? namesake->location() : Location());
    }
  }
  Snapshot snapshot(*after);
  return Summary(Snapshot(*before).Compare(snapshot, options, keeps));
}

const auto kIsChecked = StartsWith("checked");
const auto kChangesValue = StartsWith("changed the value");

// A parameter that keeps a module from being run as a whole.
constexpr const char* kBallast = "ballast = f32[65536,65536] parameter";

std::string Entry(std::string_view body, std::string_view header = "") {
  return StrCat("HloModule m", header, R"(
sum {
  p = f32[] parameter(0)
  q = f32[] parameter(1)
  ROOT s = f32[] add(p, q)
}
ENTRY main {
)",
                body, "\n}");
}

TEST(Promises, DecideWhatMayChange) {
  const std::string text = Entry(R"(x = f32[64] parameter(0)
    k = f32[] constant(3)
    ks = f32[64] broadcast(k), dimensions={}
    ROOT y = f32[64] divide(x, ks))");
  const Edits rounded = {{"ROOT y = f32[64] divide(x, ks)", R"(third = f32[] constant(0.333333343)
    thirds = f32[64] broadcast(third), dimensions={}
    ROOT y = f32[64] multiply(x, thirds))"}};
  EXPECT_THAT(After(text, rounded, Keeps::kValueUpToRounding), kIsChecked);
  EXPECT_THAT(After(text, rounded, Keeps::kValue), AllOf(kChangesValue, HasSubstr("exactly")));
  EXPECT_THAT(After(text, {{"divide", "add"}}, Keeps::kDistribution), kChangesValue);
  EXPECT_THAT(After(text, {{"divide", "add"}}, Keeps::kValidity), kIsChecked);
}

TEST(Promises, ADistributionIsComparedOverManyDraws) {
  const std::string text = Entry(R"(a = f32[] constant(0)
    b = f32[] constant(1)
    r = f32[1000] rng(a, b), distribution=rng_uniform
    t = f32[1000] rng(a, b), distribution=rng_uniform
    ROOT d = f32[1000] subtract(r, t))");
  const auto after = [&](const Edits& edits) { return After(text, edits, Keeps::kDistribution); };
  EXPECT_THAT(after({{"subtract(r, t)", "subtract(t, r)"}}), kIsChecked);
  EXPECT_THAT(after({{"subtract(r, t)", "subtract(r, r)"}}),
              StartsWith("changed the distribution"));
  EXPECT_THAT(after({{"constant(1)", "constant(2)"}}), StartsWith("changed the distribution"));
}

TEST(Inputs, HaveNansAndRunTimeSizesAndThoseThatAreGiven) {
  EXPECT_THAT(After(Entry("x = f32[4] parameter(0)\n y = f32[4] abs(x)\n"
                          "ROOT z = pred[4] compare(y, y), direction=GE"),
                    {{"direction=GE", "direction=GE, type=TOTALORDER"}}),
              AllOf(kChangesValue, HasSubstr("inputs with NaNs")));
  EXPECT_THAT(
      After(
          Entry("x = f32[<=4] parameter(0)\n ROOT n = s32[] get-dimension-size(x), dimensions={0}"),
          {{"get-dimension-size(x), dimensions={0}", "constant(4)"}}),
      kChangesValue);

  const std::string text = Entry(
      "x = f32[] parameter(0)\n k = f32[] constant(1234)\n"
      "ROOT y = pred[] compare(x, k), direction=EQ");
  const Edits other = {{"1234", "1235"}};
  EXPECT_THAT(After(text, other), kIsChecked);
  EXPECT_THAT(
      After(text, other, Keeps::kValue, {.arguments = {Literal::Scalar(ElementType::kF32, 1234)}}),
      AllOf(kChangesValue, HasSubstr("the given inputs")));
}

TEST(ByParts, KeepsARunTimeSizeThatAShapeDoesNotShow) {
  const std::string text = Entry(StrCat("padded = f32[4] parameter(0)\n", kBallast, R"((1)
    two = s32[] constant(2)
    live = f32[<=4] set-dimension-size(padded, two), dimensions={0}
    items = f32[4] negate(live)
    backwards = f32[4] reverse(items), dimensions={0}
    head = f32[1] slice(backwards), slice={[0:1]}
    ROOT t = tuple(head, items))"));
  EXPECT_THAT(After(text, {{"slice(backwards), slice={[0:1]}", "slice(items), slice={[3:4]}"}}),
              kChangesValue);
}

TEST(ByParts, SeesTheLayoutThatABitcastReads) {
  for (const char* size : {"3", "3000000000"}) {
    const std::string text =
        absl::StrReplaceAll(Entry(R"(x = s32[2,N]{1,0} parameter(0)
      a = s32[2,N]{1,0} negate(x)
      b = s32[2,N]{0,1} negate(x)
      flat = s32[N,2] bitcast(b)
      ROOT t = tuple(a, flat))"),
                            {{"2,N", StrCat("2,", size)}, {"N,2", StrCat(size, ",2")}});
    EXPECT_THAT(After(text, {{"bitcast(b)", "bitcast(a)"}}), kChangesValue);
  }
}

TEST(ByParts, AcceptsThatTwoCallsOfAKernelHaveBecomeAlike) {
  const std::string text = Entry(R"(x = f32[65536,65536] parameter(0)
    a = f32[65536,65536] custom-call(x), custom_call_target="k"
    n = f32[65536,65536] negate(x)
    m = f32[65536,65536] negate(n)
    b = f32[65536,65536] custom-call(m), custom_call_target="k"
    ROOT r = tuple(a, b))");
  EXPECT_THAT(After(text, {{"custom-call(m)", "custom-call(x)"}}), kIsChecked);
  EXPECT_THAT(After(text, {{"custom-call(m)", "custom-call(n)"}}), kChangesValue);
}

TEST(ByParts, AcceptsThatARecomputedProductHasBecomeTheFirstOne) {
  const std::string text = Entry(R"(x = f32[65536,65536] parameter(0)
    n = f32[65536,65536] negate(x)
    m = f32[65536,65536] negate(n)
    a = f32[65536,65536] cholesky(x)
    b = f32[65536,65536] cholesky(m)
    c = f32[65536,65536] dot(a, a), lhs_contracting_dims={1}, rhs_contracting_dims={0}
    d = f32[65536,65536] dot(b, b), lhs_contracting_dims={1}, rhs_contracting_dims={0}
    e = f32[65536,65536] sine(c)
    f = f32[65536,65536] cosine(d)
    ROOT r = tuple(e, f))");
  EXPECT_THAT(After(text, {{"cholesky(m)", "cholesky(x)"}}), kIsChecked);
}

TEST(ByParts, AcceptsThatAProductAndAnotherValueFoldToOneConstant) {
  const std::string text = Entry(StrCat(kBallast, R"((0)
    x = f32[4] parameter(1)
    v = f32[2] constant({1, 1})
    d = f32[] dot(v, v), lhs_contracting_dims={0}, rhs_contracting_dims={0}
    a = f32[4] broadcast(d), dimensions={}
    two = s32[] constant(2)
    c = f32[] convert(two)
    b = f32[4] broadcast(c), dimensions={}
    m = f32[4] multiply(x, b)
    ROOT r = tuple(a, m, ballast))"));
  const auto folded_to = [](std::string_view value) -> Edits {
    return {{"d = f32[] dot(v, v), lhs_contracting_dims={0}, rhs_contracting_dims={0}",
             StrCat("k = f32[] constant(2) l = f32[] constant(", value, ")")},
            {"broadcast(d)", "broadcast(k)"},
            {"broadcast(c)", "broadcast(l)"}};
  };
  EXPECT_THAT(After(text, folded_to("2")), kIsChecked);
  EXPECT_THAT(After(text, folded_to("3")), kChangesValue);
}

TEST(ByParts, AcceptsThatACallOnConstantsHasLeftALoop) {
  const std::string text = StrCat(R"(HloModule m
    again {
      s = (s32[], f32[4]) parameter(0)
      i = s32[] get-tuple-element(s), index=0
      n = s32[] constant(2)
      ROOT c = pred[] compare(i, n), direction=LT
    }
    step {
      s.1 = (s32[], f32[4]) parameter(0)
      i.1 = s32[] get-tuple-element(s.1), index=0
      one = s32[] constant(1)
      j = s32[] add(i.1, one)
      h = f32[4] custom-call(one), custom_call_target="k"
      k = f32[4] custom-call(h), custom_call_target="l"
      ROOT t = (s32[], f32[4]) tuple(j, k)
    }
    ENTRY main {
      x = f32[4] parameter(0) )",
                                  kBallast, R"((1)
      zero = s32[] constant(0)
      first = (s32[], f32[4]) tuple(zero, x)
      loop = (s32[], f32[4]) while(first), condition=again, body=step
      y = f32[4] get-tuple-element(loop), index=1
      z = f32[4] negate(y)
      ROOT r = tuple(z, ballast)
    })");
  const auto called_on = [](std::string_view value) -> Edits {
    return {{"loop = (s32[], f32[4]) while(first), condition=again, body=step",
             StrCat("v = s32[] constant(", value, ")")},
            {"y = f32[4] get-tuple-element(loop), index=1",
             R"(u = f32[4] custom-call(v), custom_call_target="k"
                w = f32[4] custom-call(u), custom_call_target="l")"},
            {"negate(y)", "negate(w)"}};
  };
  EXPECT_THAT(After(text, called_on("1")), kIsChecked);
  EXPECT_THAT(After(text, called_on("5")), kChangesValue);
}

TEST(ByParts, KnowsThatAProductOfNothingIsZero) {
  const std::string text = Entry(StrCat(kBallast, R"((0)
    x = s32[2,0] parameter(1)
    y = s32[2,2] parameter(2)
    d = s32[2,2] dot(x, x), lhs_contracting_dims={1}, rhs_contracting_dims={1}
    a = s32[2,2] add(y, d)
    ROOT r = tuple(a, d, ballast))"));
  EXPECT_THAT(After(text, {{"add(y, d)", "copy(y)"}}), kIsChecked);
  EXPECT_THAT(After(text, {{"add(y, d)", "copy(d)"}}), kChangesValue);
}

TEST(ByParts, RunsANewLoopOnChosenElementsOfALargeProduct) {
  const std::string text = R"(HloModule m
// LOOP
ENTRY main {
  a = f32[60000,256] parameter(0)
  b = f32[256,70000] parameter(1)
  product = f32[60000,70000] dot(a, b), lhs_contracting_dims={1}, rhs_contracting_dims={0}
  ROOT out = f32[60000,70000] tanh(product)
})";
  const auto tiled = [](std::string_view limit) -> Edits {
    return {
        {"// LOOP", StrCat(R"(
      more {
        s = (s32[], f32[60000,70000], f32[60000,256], f32[256,70000]) parameter(0)
        at = get-tuple-element(s), index=0
        end = s32[] constant()",
                           limit, R"()
        ROOT less = compare(at, end), direction=LT
      }
      tile {
        t = (s32[], f32[60000,70000], f32[60000,256], f32[256,70000]) parameter(0)
        k = get-tuple-element(t), index=0
        total = get-tuple-element(t), index=1
        lhs = get-tuple-element(t), index=2
        rhs = get-tuple-element(t), index=3
        o = s32[] constant(0)
        step = s32[] constant(64)
        rows = f32[60000,64] dynamic-slice(lhs, o, k), dynamic_slice_sizes={60000,64}
        columns = f32[64,70000] dynamic-slice(rhs, k, o), dynamic_slice_sizes={64,70000}
        part = f32[60000,70000] dot(rows, columns), lhs_contracting_dims={1}, rhs_contracting_dims={0}
        next = add(k, step)
        grown = add(total, part)
        ROOT state = tuple(next, grown, lhs, rhs)
      })")},
        {"product = f32[60000,70000] dot(a, b), lhs_contracting_dims={1}, rhs_contracting_dims={0}",
         R"(
        first = s32[] constant(0)
        zero = f32[] constant(0)
        zeros = f32[60000,70000] broadcast(zero), dimensions={}
        start = tuple(first, zeros, a, b)
        loop = while(start), condition=more, body=tile
        product = get-tuple-element(loop), index=1)"}};
  };
  const auto after = [&](const Edits& edits) {
    return After(text, edits, Keeps::kValueUpToRounding, {.max_work = 1 << 27});
  };
  EXPECT_THAT(after(tiled("256")), AllOf(kIsChecked, HasSubstr("at chosen elements")));
  EXPECT_THAT(after(tiled("128")), StartsWith("changed the value of 'product'"));
}

std::string LoopModule() {
  return StrCat(R"(HloModule m
more {
  s = (s32[], f32[4], f32[4]) parameter(0)
  at = get-tuple-element(s), index=0
  end = s32[] constant(50)
  ROOT less = compare(at, end), direction=LT
}
round {
  t = (s32[], f32[4], f32[4]) parameter(0)
  i = get-tuple-element(t), index=0
  total = get-tuple-element(t), index=1
  x = get-tuple-element(t), index=2
  one = s32[] constant(1)
  next = add(i, one)
  minus = negate(x)
  grown = subtract(total, minus)
  ROOT state = tuple(next, grown, x)
}
ENTRY main {
  input = f32[4] parameter(0)
  )",
                kBallast, R"((1)
  first = s32[] constant(0)
  zeros = f32[4] constant({0, 0, 0, 0})
  start = tuple(first, zeros, input)
  loop = while(start), condition=more, body=round
  ROOT out = get-tuple-element(loop), index=1
})");
}

TEST(ByParts, ChecksALoopForAllOfItsRounds) {
  EXPECT_THAT(After(LoopModule(), {{"subtract(total, minus)", "add(total, x)"}}), kIsChecked);
  EXPECT_THAT(After(LoopModule(), {{"subtract(total, minus)", "negate(minus)"}}), kChangesValue);
  EXPECT_THAT(After(LoopModule(), {{"constant(50)", "constant(49)"}}), kChangesValue);
  EXPECT_THAT(After(LoopModule(), {{"direction=LT", "direction=NE"}}), kIsChecked);
  // The total has the sign of x, but that is beyond the check.
  EXPECT_THAT(After(LoopModule(), {{"grown = subtract(total, minus)", R"(size = abs(total)
    sign = sign(x)
    again = multiply(size, sign)
    grown = subtract(again, minus))"}}),
              AllOf(StartsWith("not checked"), HasSubstr("the later rounds of a loop")));
}

TEST(SideEffects, InALoopOrAfterACallWaitForWhatCameBefore) {
  const std::string text = R"(HloModule m
more {
  s = f32[4] parameter(0)
  ROOT no = pred[] constant(false)
}
round {
  t = f32[4] parameter(0)
  ROOT second = f32[4] custom-call(), custom_call_target="second", custom_call_has_side_effect=true
}
callee {
  ROOT first = f32[4] custom-call(), custom_call_target="first", custom_call_has_side_effect=true
}
ENTRY main {
  x = f32[4] parameter(0)
  c = f32[4] call(), to_apply=callee
  third = () custom-call(), custom_call_target="third", custom_call_has_side_effect=true, control-predecessors={c}
  w = f32[4] while(c), condition=more, body=round
  ROOT r = tuple(w, c)
})";
  EXPECT_THAT(After(text, {{"while(c)", "while(x)"}}),
              HasSubstr("'second' no longer waits for 'first'"));
  EXPECT_THAT(After(text, {{", control-predecessors={c}", ""}}),
              HasSubstr("'third' no longer waits for 'first'"));
}

TEST(Collectives, HaveOneValueInAllTheirForms) {
  const std::string reduce = ", replica_groups={{0,1}}, channel_id=1, to_apply=sum\n";
  const std::string gather = "(a), replica_groups={{0,1}}, dimensions={1}\n";
  const std::string x = "x = f32[4,2] all-reduce(a)" + reduce;
  const std::string y =
      "y = f32[6] all-reduce(b), replica_groups={{0,1}}, channel_id=2, to_apply=sum\n";
  const std::string g = "g = f32[4,4] all-gather" + gather;
  const std::string t = "t = f32[4,2] all-to-all(a), replica_groups={{0,1}}, dimensions={0}\n";
  const std::string halves = R"(top = f32[2,2] slice(a), slice={[0:2], [0:2]}
    rest = f32[2,2] slice(a), slice={[2:4], [0:2]}
    pair = (f32[2,2], f32[2,2]) all-to-all(top, rest), replica_groups={{0,1}}
    u = get-tuple-element(pair), index=0
    v = get-tuple-element(pair), index=1
  )";
  const std::string combined =
      "both = (f32[4,2], f32[6]) all-reduce(a, b)" + reduce +
      "x = get-tuple-element(both), index=0\n y = get-tuple-element(both), index=1\n";
  for (const std::string& ballast : {std::string(), StrCat(kBallast, "(2)\n")}) {
    const std::string text = Entry(StrCat("a = f32[4,2] parameter(0)\n b = f32[6] parameter(1)\n",
                                          ballast, x, y, g, t, "ROOT r = tuple(x, y, g, t)"),
                                   ", replica_count=2");
    for (const Edits& right : std::vector<Edits>{
             {{x + y, combined}},
             {{x, "xs = f32[4,2] all-reduce-start(a)" + reduce +
                      "x = f32[4,2] all-reduce-done(xs)\n"}},
             {{g, "gs = (f32[4,2], f32[4,4]) all-gather-start" + gather +
                      "g = f32[4,4] all-gather-done(gs)\n"}},
             {{t,
               "ts = ((f32[4,2]), f32[4,2]) all-to-all-start(a), replica_groups={{0,1}}, "
               "dimensions={0}\n"
               "t = f32[4,2] all-to-all-done(ts)\n"}},
             {{t, halves + "t = f32[4,2] concatenate(u, v), dimensions={0}\n"}},
         }) {
      EXPECT_THAT(After(text, right, Keeps::kValue), kIsChecked) << right[0].second;
    }
    for (const Edits& wrong : std::vector<Edits>{
             {{x, "x = f32[4,2] copy(a)\n"}},
             {{gather, "(a), replica_groups={{1,0}}, dimensions={1}\n"}},
             {{t, halves + "t = f32[4,2] concatenate(v, u), dimensions={0}\n"}},
         }) {
      EXPECT_THAT(After(text, wrong), kChangesValue) << wrong[0].second;
    }
  }
}

TEST(UnknownCalls, ThatAPassBringsInOrExpandsAreNotChecked) {
  const std::string text = Entry(R"(x = f32[4] parameter(0)
    y = f32[4] tanh(x)
    k = f32[4] custom-call(x), custom_call_target="gelu"
    z = f32[4] sine(x)
    ROOT r = tuple(y, k, z))");
  const auto is_not_checked = AllOf(StartsWith("not checked"), HasSubstr("unknown custom call"));
  const Edits::value_type library = {"tanh(x)", "custom-call(x), custom_call_target=\"fast_tanh\""};
  const std::string call = "custom-call(x), custom_call_target=\"gelu\"";
  EXPECT_THAT(After(text, {library}), is_not_checked);
  EXPECT_THAT(After(text, {{call, "erf(x)"}}), is_not_checked);
  EXPECT_THAT(After(text, {{call, "copy(x)"}}), kChangesValue);
  EXPECT_THAT(After(text, {library, {"sine", "cosine"}}), StartsWith("changed the value of 'z'"));
}

TEST(Eigenvectors, MayHaveEitherSignButNoOtherLength) {
  const std::string text = Entry(R"(a = f32[3,3] parameter(0)
    e = (f32[3,3], f32[3]) custom-call(a), custom_call_target="Eigh", backend_config="1,1,15,1e-06"
    v = get-tuple-element(e), index=0
    ROOT r = f32[3,3] copy(v))");
  EXPECT_THAT(After(text, {{"copy(v)", "negate(v)"}}), kIsChecked);
  EXPECT_THAT(After(text, {{"copy(v)", "add(v, v)"}}), kChangesValue);
}

TEST(CompareModules, TrustsNoName) {
  const auto module = [](std::string_view body) {
    return Read(Entry(StrCat("x = f32[4] parameter(0)\n", body)));
  };
  const std::unique_ptr<Module> first = module("a = f32[4] negate(x)\n ROOT b = f32[4] add(a, a)");
  const auto compare = [&](std::string_view body) {
    return Summary(CompareModules(*first, *module(body)));
  };
  EXPECT_THAT(compare("m = f32[4] negate(x)\n ROOT n = f32[4] add(m, m)"),
              HasSubstr("expressions"));
  EXPECT_THAT(compare("a = f32[4] add(x, x)\n ROOT b = f32[4] negate(a)"), kIsChecked);
  EXPECT_THAT(compare("a = f32[4] add(x, x)\n ROOT b = f32[4] abs(a)"), kChangesValue);
}

}  // namespace
}  // namespace hlo
