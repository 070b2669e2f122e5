// Reads the text of a pipeline:
//
//   pipeline = [step {"," step}]
//   step     = "fix(" pipeline ")" | name ["{" {key ["=" value]} "}"]
//   value    = word | '"' text '"'

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/support/limits.h"
#include "lib/support/spelling.h"
#include "passes/pipeline.h"

namespace hlo {
namespace {

class PipelineParser {
 public:
  PipelineParser(std::string_view text, const std::vector<PassInfo>& passes)
      : rest_(text), passes_(passes) {}

  absl::StatusOr<Pipeline> ParseAll() {
    HLO_ASSIGN_OR_RETURN(Pipeline pipeline, ParseSteps(/*depth=*/0));
    if (!rest_.empty()) return Expected("','");
    return pipeline;
  }

 private:
  static constexpr std::string_view kSpaces = " \t\r\n";

  // Empty steps are skipped: scripts build lists such as "$first,$second".
  absl::StatusOr<Pipeline> ParseSteps(int depth) {
    if (depth > kMaxNesting) return Error("fix(...) is nested over ", kMaxNesting, " deep");
    Pipeline pipeline;
    do {
      SkipSpaces();
      const std::string_view name = TakeUntil(",(){}");
      SkipSpaces();
      if (name == "fix") {
        HLO_ASSIGN_OR_RETURN(Pipeline repeated, ParseRepeatedSteps(depth + 1));
        pipeline.AddFixedPoint(std::move(repeated));
      } else if (!name.empty()) {
        HLO_ASSIGN_OR_RETURN(Pass pass, ParsePass(name));
        pipeline.Add(std::move(pass));
      } else if (rest_.starts_with('{') || rest_.starts_with('(')) {
        return Expected("the name of a pass");
      }
      SkipSpaces();
    } while (Consume(','));
    return pipeline;
  }

  absl::StatusOr<Pipeline> ParseRepeatedSteps(int depth) {
    if (!Consume('(')) return Expected("'(' after fix");
    HLO_ASSIGN_OR_RETURN(Pipeline repeated, ParseSteps(depth));
    if (!Consume(')')) return Expected("',' or ')'");
    if (repeated.empty()) return Error("fix() needs at least one pass");
    return repeated;
  }

  absl::StatusOr<Pass> ParsePass(std::string_view name) {
    const PassInfo* info = internal::FindPass(passes_, name);
    if (info == nullptr) return UnknownPass(name);
    std::vector<PassSetting> settings;
    if (Consume('{')) {
      for (SkipSpaces(); !Consume('}'); SkipSpaces()) {
        HLO_ASSIGN_OR_RETURN(settings.emplace_back(), ParseSetting());
      }
    }
    return info->configure(settings);
  }

  absl::StatusOr<PassSetting> ParseSetting() {
    const std::string key(TakeUntil("=,{}\""));
    if (rest_.starts_with(',')) return Expected("a space between options");
    if (key.empty()) return Expected("an option or '}'");
    if (!Consume('=')) return PassSetting{key, "true"};
    if (!Consume('"')) return PassSetting{key, std::string(TakeUntil("}"))};
    // Only a quote is escaped, so that a regular expression is written as it is.
    std::string value;
    while (!Consume('"')) {
      if (rest_.empty()) return Expected(StrCat("'\"' to end the value of ", key));
      const size_t size = rest_.starts_with("\\\\") || rest_.starts_with("\\\"") ? 2 : 1;
      value += rest_.starts_with("\\\"") ? "\"" : rest_.substr(0, size);
      rest_.remove_prefix(size);
    }
    return PassSetting{key, value};
  }

  absl::Status UnknownPass(std::string_view name) const {
    const std::string_view nearest = NearestName(name, internal::PassNames(passes_));
    // The first sentence is XLA's, which tests written for its tool look for.
    return Error("INVALID_ARGUMENT: Pass ", name, " not found. ",
                 nearest.empty() ? "--list-passes names them all."
                                 : StrCat("Did you mean '", nearest, "'?"));
  }

  absl::Status Expected(std::string_view what) const {
    constexpr size_t kShownBytes = 40;
    if (rest_.empty()) return Error("expected ", what, " at the end of the pass list");
    return Error("expected ", what, " in the pass list, at '", rest_.substr(0, kShownBytes), "'");
  }

  // A word ends at a space too.
  std::string_view TakeUntil(std::string_view stops) {
    const std::string_view word = rest_.substr(0, rest_.find_first_of(StrCat(stops, kSpaces)));
    rest_.remove_prefix(word.size());
    return word;
  }

  void SkipSpaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(kSpaces), rest_.size()));
  }

  bool Consume(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view rest_;
  const std::vector<PassInfo>& passes_;
};

}  // namespace

absl::StatusOr<Pipeline> Pipeline::Parse(std::string_view text,
                                         const std::vector<PassInfo>& passes) {
  return PipelineParser(text, passes).ParseAll();
}

}  // namespace hlo
