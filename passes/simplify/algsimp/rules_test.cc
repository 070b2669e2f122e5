// Checks every rule with the interpreter, on the cases in
// testdata/passes/simplify/algsimp/Inputs/rules.txt.

#include <algorithm>
#include <cmath>
#include <complex>
#include <deque>
#include <fstream>
#include <limits>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "gtest/gtest.h"
#include "lib/eval/evaluator.h"
#include "lib/print/printer.h"
#include "lib/types/float_format.h"
#include "lib/verify/verifier.h"
#include "parser/parser.h"
#include "passes/simplify/algsimp/rule.h"
#include "passes/simplify/algsimp/simplifier.h"
#include "re2/re2.h"

namespace hlo::algsimp {
namespace {

// One line of the file, which explains its own syntax.
struct Case {
  int line;
  std::string rule;
  bool fires;
  std::vector<std::string> types;
  std::string program;
};

std::vector<std::string> ExpandTypes(const std::string& list) {
  const std::string named = absl::StrReplaceAll(list, {{"real", "int,float"}});
  return absl::StrSplit(
      absl::StrReplaceAll(named, {{"int", "s8,u8,s32,u64"}, {"float", "f16,bf16,f32,f64"}}), ',');
}

std::vector<Case> ReadCases() {
  std::ifstream file(HLO_SOURCE_DIR "/testdata/passes/simplify/algsimp/Inputs/rules.txt");
  const RE2 syntax(R"((!?)(\S+) +(\S+) +(.+))");
  std::vector<Case> cases;
  std::string text;
  for (int line = 1; std::getline(file, text); ++line) {
    if (text.empty() || text.starts_with("//")) continue;
    std::string negation;
    std::string rule;
    std::string types;
    std::string program;
    EXPECT_TRUE(RE2::FullMatch(text, syntax, &negation, &rule, &types, &program)) << text;
    cases.push_back({line, rule, negation.empty(), ExpandTypes(types), program});
  }
  return cases;
}

constexpr std::string_view kModuleHead = R"(HloModule m
sum { x = T[] parameter(0) y = T[] parameter(1) ROOT r = T[] add(x, y) }
product { x = T[] parameter(0) y = T[] parameter(1) ROOT r = T[] multiply(x, y) }
max { x = T[] parameter(0) y = T[] parameter(1) ROOT r = T[] maximum(x, y) }
last { x = T[] parameter(0) ROOT y = T[] parameter(1) }
less { x = T[] parameter(0) y = T[] parameter(1) ROOT r = pred[] compare(x, y), direction=LT }
ENTRY main {
  a = T[4,6] parameter(0)
  b = T[4,6] parameter(1)
  c = T[4,6] parameter(2)
  p = pred[4,6] parameter(3)
  q = pred[4,6] parameter(4)
  s = T[] parameter(5)
  i = s32[] parameter(6)
  j = s32[] parameter(7)
)";

// The parameters that a case declares are numbered, and each `#VALUE` becomes a splat.
std::string ModuleText(std::string program, std::string_view type) {
  static const RE2 splat(R"(#([-+.\w]+))");
  static const RE2 input(R"(input\(\))");
  static const RE2 type_name(R"(\bT\[)");
  std::string text(kModuleHead);
  std::string value;
  for (int n = 0; RE2::PartialMatch(program, splat, &value); ++n) {
    const std::string name = StrCat("splat", n);
    RE2::Replace(&program, splat, name);
    if (type.starts_with('c')) value = StrCat("(", value, ", 0)");
    text += StrCat(name, " = T[4,6] broadcast(T[] constant(", value, ")), dimensions={}\n");
  }
  for (int n = 8; RE2::Replace(&program, input, StrCat("parameter(", n, ")"));) ++n;
  std::vector<std::string> statements = absl::StrSplit(program, "; ");
  statements.back().insert(0, "ROOT result = ");
  text += StrCat(StrJoin(statements, "\n"), "\n}\n");
  RE2::GlobalReplace(&text, type_name, StrCat(type, "["));
  return text;
}

class Inputs {
 public:
  explicit Inputs(Tag tag) : tag_(tag) {}

  Literal Next(Shape shape) {
    Literal literal = Literal::Zeros(shape);
    const ElementType type = shape.element_type();
    for (int64_t i = 0; i < shape.element_count(); ++i) {
      if (IsComplex(type)) {
        const double real = Float(ComponentType(type));
        literal.SetComplex(i, {real, Float(ComponentType(type))});
      } else if (IsFloat(type)) {
        literal.SetDouble(i, Float(type));
      } else {
        literal.SetInt(i, Integer(type));
      }
    }
    return literal;
  }

 private:
  template <typename T>
  T OneOf(std::initializer_list<T> values) {
    return values.begin()[random_() % values.size()];
  }

  int64_t Integer(ElementType type) {
    if (type == ElementType::kPred) return static_cast<int64_t>(random_() % 2);
    const uint64_t top = uint64_t{1} << (BitWidth(type) - 1);
    const uint64_t small = random_() % 8;
    return static_cast<int64_t>(
        OneOf<uint64_t>({small, small, small, -small, top, top - 1, top + 1, random_()}));
  }

  // The weaker a rule's promise, the tamer the values that it covers.
  double Float(ElementType type) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    const double ordinary = 0.5 + 1.5 * std::ldexp(static_cast<double>(random_() >> 11), -53);
    if (tag_ == kUnsafe) return ordinary;
    const double sign = OneOf({1.0, -1.0});
    if (random_() % 3 != 0) return sign * ordinary;
    if (tag_ == kRounding || random_() % 2 == 0) {
      return sign * OneOf({0.0, 0.0, 0.0, 1.0, 1.0, kInfinity, std::nan("")});
    }
    const double least_normal = std::ldexp(1, 1 - FormatOf(type).bias);
    return sign * OneOf({LargestFinite(type), least_normal, least_normal * ordinary / 4});
  }

  Tag tag_;
  std::mt19937_64 random_{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must repeat.
};

bool Agree(double a, double b, ElementType type, Tag tag) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) && std::isnan(b);
  if (tag == kExact) return a == b && std::signbit(a) == std::signbit(b);
  const double tolerance = std::ldexp(8, -FormatOf(type).fraction_bits);
  return a == b || (std::isfinite(a) && std::abs(a - b) <= tolerance * std::max(1.0, std::abs(a)));
}

testing::AssertionResult SameValue(const Literal& before, const Literal& after, Tag tag) {
  for (size_t i = 0; before.shape().is_tuple() && i < before.elements().size(); ++i) {
    testing::AssertionResult same = SameValue(before.elements()[i], after.elements()[i], tag);
    if (!same) return same;
  }
  for (int64_t i = 0; i < before.shape().element_count(); ++i) {
    const ElementType type = ComponentType(before.shape().element_type());
    const std::complex<double> a = before.GetComplex(i);
    const std::complex<double> b = after.GetComplex(i);
    if (IsFloat(type)
            ? !Agree(a.real(), b.real(), type, tag) || !Agree(a.imag(), b.imag(), type, tag)
            : before.GetInt(i) != after.GetInt(i)) {
      return testing::AssertionFailure() << "element " << i << " was " << a << " and is " << b;
    }
  }
  return testing::AssertionSuccess();
}

void CheckValues(const Module& before, const Module& after, Tag tag) {
  constexpr int kTrials = 12;
  Inputs inputs(tag);
  Evaluator evaluator;
  for (int trial = 0; trial < kTrials; ++trial) {
    std::vector<Literal> arguments;
    for (const Instruction* parameter : before.entry()->parameters()) {
      const Shape shape = parameter->shape();
      arguments.push_back(parameter->is_dead() ? Literal::Zeros(shape) : inputs.Next(shape));
    }
    const absl::StatusOr<Literal> expected = evaluator.Evaluate(*before.entry(), arguments);
    const absl::StatusOr<Literal> actual = evaluator.Evaluate(*after.entry(), arguments);
    ASSERT_EQ(expected.status(), absl::OkStatus());
    ASSERT_EQ(actual.status(), absl::OkStatus());
    ASSERT_TRUE(SameValue(*expected, *actual, tag));
  }
}

void CheckCase(const Case& test, const Rule& rule, std::string_view type) {
  const absl::StatusOr<std::unique_ptr<Module>> before =
      ParseModule(ModuleText(test.program, type));
  ASSERT_EQ(before.status(), absl::OkStatus());
  ASSERT_EQ(Verify(**before), absl::OkStatus());
  const std::unique_ptr<Module> after = (*before)->Clone();
  const PassResult changed = Simplify(*after, {}, {&rule});
  ASSERT_EQ(changed.status(), absl::OkStatus());
  ASSERT_EQ(*changed, test.fires);
  if (!test.fires) return;
  after->Compact();
  ASSERT_EQ(Verify(*after), absl::OkStatus());
  CheckValues(**before, *after, rule.tag);
}

TEST(RulesTest, KeepWhatTheirTagsPromise) {
  std::map<std::string_view, const Rule*> rules;
  for (const Rule* rule : AllRules()) rules[rule->name] = rule;
  for (const Case& test : ReadCases()) {
    ASSERT_TRUE(rules.contains(test.rule)) << "no rule is called " << test.rule;
    for (const std::string& type : test.types) {
      SCOPED_TRACE(StrCat("rules.txt:", test.line, ": ", test.rule, " on ", type));
      CheckCase(test, *rules[test.rule], type);
    }
  }
}

TEST(RulesTest, LoseNoRewriteByTheOperandsThatTheyAskFor) {
  const std::vector<const Rule*> rules = AllRules();
  std::deque<Rule> copies;
  std::vector<const Rule*> unconditional;
  for (const Rule* rule : rules) {
    copies.emplace_back(*rule).operands = kAnyOperands;
    unconditional.push_back(&copies.back());
  }
  for (const Case& test : ReadCases()) {
    const auto simplified = [&](absl::Span<const Rule* const> chosen) {
      const std::unique_ptr<Module> module = *ParseModule(ModuleText(test.program, test.types[0]));
      EXPECT_EQ(Simplify(*module, {}, chosen).status(), absl::OkStatus());
      return ToString(*module);
    };
    EXPECT_EQ(simplified(rules), simplified(unconditional)) << "rules.txt:" << test.line;
  }
}

TEST(RulesTest, EachHasItsOwnNameAndACaseThatFiresIt) {
  std::set<std::string> fired;
  for (const Case& test : ReadCases()) {
    if (test.fires) fired.insert(test.rule);
  }
  for (const Rule* rule : AllRules())
    EXPECT_EQ(fired.erase(std::string(rule->name)), 1) << rule->name;
}

}  // namespace
}  // namespace hlo::algsimp
