// The algsimp pass: its options, and the choice of rules that they make.

#include "passes/simplify/algsimp/algsimp.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "passes/pass_info.h"
#include "passes/simplify/algsimp/rule.h"
#include "passes/simplify/algsimp/simplifier.h"

namespace hlo {
namespace algsimp {

std::vector<const Rule*> AllRules() {
  std::vector<const Rule*> rules;
  for (const RuleList topic :
       {ConstantRules(), ArithmeticRules(), DivisionRules(), PowerRules(), LogicRules(),
        CompareRules(), SelectRules(), ConvertRules(), TupleRules(), ReshapeRules(),
        BroadcastRules(), SliceRules(), ConcatenateRules(), DynamicSliceRules(), ReduceRules(),
        DotRules()}) {
    for (const Rule& rule : topic) rules.push_back(&rule);
  }
  return rules;
}

namespace {

std::string_view TagName(Tag tag) {
  constexpr std::string_view kNames[] = {"exact", "rounding", "unsafe"};
  return kNames[static_cast<size_t>(tag)];
}

bool IsAllowed(Tag tag, MathMode math) {
  return tag == kExact || math == MathMode::kFast ||
         (tag == kRounding && math == MathMode::kRounding);
}

absl::Status CheckRuleNames(const AlgsimpOptions& options) {
  const std::vector<const Rule*> rules = AllRules();
  for (const std::string& name : options.disable) {
    if (std::none_of(rules.begin(), rules.end(),
                     [&](const Rule* rule) { return rule->name == name; })) {
      return Error("algsimp has no rule '", name, "'; --list-rules names them all");
    }
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace algsimp

PassResult RunAlgsimp(Module& module, const PassContext& context, const AlgsimpOptions& options) {
  std::vector<const algsimp::Rule*> rules = algsimp::AllRules();
  std::erase_if(rules, [&](const algsimp::Rule* rule) {
    return !algsimp::IsAllowed(rule->tag, options.math.value_or(context.math)) ||
           std::ranges::count(options.disable, rule->name) != 0;
  });
  return algsimp::Simplify(module, context, rules);
}

void ListAlgsimpRules(Output& out) {
  const std::vector<const algsimp::Rule*> rules = algsimp::AllRules();
  size_t name_width = 0;
  for (const algsimp::Rule* rule : rules) name_width = std::max(name_width, rule->name.size());
  const size_t tag_width = algsimp::TagName(algsimp::kRounding).size();
  const auto print_column = [&out](std::string_view text, size_t width) {
    out << text << std::string(width + 2 - text.size(), ' ');
  };
  for (const algsimp::Rule* rule : rules) {
    print_column(rule->name, name_width);
    print_column(algsimp::TagName(rule->tag), tag_width);
    out << rule->equation << '\n';
  }
}

PassInfo DescribeAlgsimp() {
  return DescribePass<AlgsimpOptions>(
             "algsimp", "Simplifies by algebraic rules, which --list-rules prints.", RunAlgsimp,
             {{"math", &AlgsimpOptions::math,
               "Run the exact rules, also the rounding ones, or also the unsafe ones. "
               "Default: as --math says."},
              {"disable", &AlgsimpOptions::disable, "Rules to leave out.",
               "add-zero,merge-reshapes"}},
             algsimp::CheckRuleNames)
      .Keeping([](const PassContext& context, const AlgsimpOptions& options) {
        const MathMode math = options.math.value_or(context.math);
        if (math == MathMode::kExact) return Keeps::kValue;
        return math == MathMode::kFast ? Keeps::kOrdinaryValue : Keeps::kValueUpToRounding;
      });
}

}  // namespace hlo
