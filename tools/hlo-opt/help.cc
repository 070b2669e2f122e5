#include "tools/hlo-opt/help.h"

#include <map>
#include <set>
#include <string_view>

#include "lib/support/output.h"
#include "lib/support/spelling.h"
#include "passes/simplify/algsimp/algsimp.h"
#include "passes/standard_pipeline.h"

namespace hlo {
namespace {

constexpr size_t kHelpWidth = 100;
constexpr size_t kHelpTextColumn = 32;
// A pipeline has no spaces at which man could break it to fit 80 columns.
constexpr size_t kPipelineWidth = 62;

constexpr std::string_view kHelpHead = R"(Usage: hlo-opt [FILE] [OPTION]...
  or:  hlo-opt FILE... --output-dir=DIR [OPTION]...

Reads XLA HLO text, runs passes on it, and prints it as XLA does. With no FILE, or with -, it reads
standard input. The exit status is 0, 1 after any error, or 2 if --validate left a gap.

Examples:
  $ hlo-opt model.hlo --passes=call-inliner,batchnorm_expander,logistic-expander
  $ hlo-opt model.hlo --passes='logistic{expansion=tanh},fix(algsimp,cse,dce)' -o out.hlo
  $ hlo-opt model.hlo -O --validate --stats
  $ hlo-opt model.hlo --extract=dot.7 --height=2 --emit=dot | dot -Tsvg > dot.svg
  $ hlo-opt dumps/*.hlo -O --output-dir=optimized -j 8
)";

// Breaks lines after a space or a comma.
void PrintWrapped(std::string_view text, size_t indent, size_t width, Output& out) {
  while (text.size() > width) {
    size_t end = text.rfind(' ', width);
    if (end == std::string_view::npos) end = text.rfind(',', width - 1) + 1;
    if (end == 0) break;
    out << text.substr(0, end) << '\n' << std::string(indent, ' ');
    text.remove_prefix(text[end] == ' ' ? end + 1 : end);
  }
  out << text << '\n';
}

void PrintHelpRow(std::string_view term, std::string_view description, Output& out) {
  const bool fits = term.size() + 2 <= kHelpTextColumn;
  out << term << (fits ? "" : "\n") << std::string(kHelpTextColumn - (fits ? term.size() : 0), ' ');
  PrintWrapped(description, kHelpTextColumn, kHelpWidth - kHelpTextColumn, out);
}

// Such as `-j, --jobs=N`.
std::string UsageOf(const CLI::Option& option) {
  std::vector<std::string> names;
  for (const std::string& name : option.get_snames()) names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) names.push_back("--" + name);
  std::string usage = StrCat("  ", StrJoin(names, ", "));
  const std::string type = option.get_type_name();
  const std::string value = type.substr(0, type.find(':'));  // What follows describes checks.
  if (value.empty()) return usage;
  if (option.get_items_expected_min() == 0) return StrCat(usage, "[=", value, "]");
  return StrCat(usage, option.get_lnames().empty() ? " " : "=", value);
}

void PrintFlagGroups(const CLI::App& app, Output& out) {
  for (const std::string& group : app.get_groups()) {
    if (group.empty()) continue;  // Hidden flags.
    out << '\n' << group << ":\n";
    for (const CLI::Option* option : app.get_options()) {
      if (option->get_group() == group) {
        PrintHelpRow(UsageOf(*option), option->get_description(), out);
      }
    }
  }
}

void PrintPassSummary(const PassInfo& pass, Output& out) {
  PrintHelpRow(StrCat("  ", pass.name, pass.options.empty() ? "" : "{}"), pass.summary, out);
}

void PrintPassInFull(const PassInfo& pass, Output& out) {
  PrintHelpRow(StrCat("  ", pass.name, pass.short_name.empty() ? "" : ", ", pass.short_name),
               pass.summary, out);
  for (const PassOptionInfo& option : pass.options) {
    const std::string fallback =
        option.default_value.empty() ? "" : StrCat(" Default: ", option.default_value, ".");
    PrintHelpRow(StrCat("    {", option.name, "=", option.values, "}"),
                 StrCat(option.help, fallback), out);
  }
}

std::map<std::string_view, const PassInfo*> PassesByName(const std::vector<PassInfo>& passes) {
  std::map<std::string_view, const PassInfo*> by_name;
  for (const PassInfo& pass : passes) by_name[pass.name] = &pass;
  return by_name;
}

// Families stand in the order of the table, and their passes in the order of the alphabet.
void PrintFamilies(const std::vector<PassInfo>& passes,
                   void (*print_pass)(const PassInfo&, Output&), Output& out) {
  const auto by_name = PassesByName(passes);
  std::set<std::string_view> printed;
  for (const PassInfo& first : passes) {
    if (!printed.insert(first.family.name).second) continue;
    out << "\nPasses for " << first.family.purpose << ":\n";
    for (const auto& [name, pass] : by_name) {
      if (pass->family.name == first.family.name) print_pass(*pass, out);
    }
  }
}

}  // namespace

absl::StatusOr<std::string> HelpText(std::string_view topic, const CLI::App& app,
                                     const std::vector<PassInfo>& passes) {
  Output out;
  if (topic.empty() || topic == "all") {
    out << kHelpHead;
    PrintFlagGroups(app, out);
    PrintFamilies(passes, topic.empty() ? PrintPassSummary : PrintPassInFull, out);
    if (topic.empty()) out << "\nA pass that is marked {} has options, which --help=PASS shows.\n";
    out << "\nWhat -O stands for:\n  ";
    PrintWrapped(kStandardPipeline, 2, kPipelineWidth, out);
  } else if (const PassInfo* pass = internal::FindPass(passes, topic)) {
    PrintPassInFull(*pass, out);
  } else {
    return Error("--help takes 'all' or the name of a pass, and there is no pass '", topic, "'",
                 DidYouMean(topic, internal::PassNames(passes)));
  }
  return out.Take();
}

std::string PassListText(const std::vector<PassInfo>& passes) {
  Output out;
  PrintJoined(PassesByName(passes), ",", out, [&out](const auto& entry) { out << entry.first; });
  out << '\n';
  return out.Take();
}

std::string RuleListText() {
  Output out;
  ListAlgsimpRules(out);
  return out.Take();
}

}  // namespace hlo
