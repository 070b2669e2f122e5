// Loading patterns, and the meanings that they give to custom calls: a pattern read backwards.

#include "lib/patterns/pattern_set.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "lib/patterns/check.h"
#include "lib/patterns/reader.h"
#include "lib/patterns/replace.h"

namespace hlo {
namespace patterns {
namespace {

std::optional<Match> FindMeaning(absl::Span<const std::shared_ptr<const Pattern>> patterns,
                                 Instruction& call, Matcher& matcher) {
  for (const std::shared_ptr<const Pattern>& pattern : patterns) {
    if (!pattern->defines_call) continue;
    if (std::optional<Match> match = matcher.Find(*pattern, kReplace, call)) return match;
  }
  return std::nullopt;
}

}  // namespace
}  // namespace patterns

absl::StatusOr<PatternSet> PatternSet::Read(const std::shared_ptr<const Source>& source,
                                            Parser parse, const ValidationOptions& options) {
  HLO_ASSIGN_OR_RETURN(std::vector<patterns::Pattern> read, patterns::ReadPatterns(source, parse));
  PatternSet set;
  for (patterns::Pattern& pattern : read) {
    HLO_RETURN_IF_ERROR(patterns::CheckPattern(pattern, set, options));
    set.patterns_.push_back(std::make_shared<const patterns::Pattern>(std::move(pattern)));
  }
  return set;
}

absl::StatusOr<std::unique_ptr<Module>> PatternSet::Unfolded(const Module& module) const {
  std::unique_ptr<Module> copy = module.Clone();
  patterns::Matcher matcher;
  // A meaning may hold the calls of other patterns.
  for (size_t round = 0; round < patterns_.size(); ++round) {
    Editor editor(*copy);
    editor.ForEach({.opcodes = {Opcode::kCustomCall}, .fusions = true}, [&](Instruction& call) {
      if (const auto match = patterns::FindMeaning(patterns_, call, matcher)) {
        patterns::ReplaceMatch(*match, patterns::kMatch, editor);
      }
    });
    HLO_ASSIGN_OR_RETURN(const bool changed, editor.Finish());
    if (!changed) break;
  }
  return copy;
}

CallFlops PatternSet::FlopsOfCalls() const {
  const auto matcher = std::make_shared<patterns::Matcher>();
  return [this, matcher](const Instruction& call) -> std::optional<double> {
    const std::optional<patterns::Match> match =
        patterns::FindMeaning(patterns_, *call.parent()->instruction(call.id()), *matcher);
    if (!match) return std::nullopt;
    const patterns::Instance& instance = *match->instance;
    const absl::StatusOr<std::unique_ptr<Module>> meaning = Unfolded(*instance[patterns::kMatch]);
    if (!meaning.ok()) return std::nullopt;
    // What prepares the call's operands counts by itself.
    return std::max(0.0, CostModel(**meaning).total().flops -
                             CostModel(*instance[patterns::kReplace]).total().flops);
  };
}

}  // namespace hlo
