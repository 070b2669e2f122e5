#include "tools/hlo-update-checks/check_writer.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "lib/support/lines.h"
#include "lib/support/output.h"

namespace hlo {
namespace {

// The `%name` that `text` starts with, or "".
std::string_view LeadingName(std::string_view text) {
  if (!text.starts_with('%')) return {};
  const auto end = std::find_if(text.begin() + 1, text.end(), [](char c) {
    return !absl::ascii_isalnum(c) && c != '_' && c != '.' && c != '-';
  });
  return end == text.begin() + 1 ? std::string_view() : text.substr(0, end - text.begin());
}

// `%get-tuple-element.12` gives GET_TUPLE_ELEMENT.
std::string VariableStem(std::string_view name) {
  const size_t dot = name.find_last_not_of("0123456789");
  if (name[dot] == '.') name = name.substr(0, dot);
  std::string stem;
  for (const char c : name.substr(1)) stem += absl::ascii_isalnum(c) ? absl::ascii_toupper(c) : '_';
  return stem.empty() || absl::ascii_isdigit(stem[0]) ? '_' + stem : stem;
}

// lit acts on these, and a colon, anywhere in a test. DEFINE also covers REDEFINE.
constexpr std::string_view kLitKeywords[] = {
    "ALLOW_RETRIES", "DEFINE", "REQUIRES", "REQUIRES-ANY", "RUN", "UNSUPPORTED", "XFAIL"};

// A FileCheck pattern, in which `{{` and `[[` have a meaning.
class Pattern {
 public:
  void AddText(std::string_view text) { pending_ += text; }

  // `syntax` is a regular expression in `{{ }}`, or a variable in `[[ ]]`.
  void AddSyntax(std::string_view syntax) {
    Flush(syntax[0]);
    done_ += syntax;
  }

  std::string Take() {
    Flush('\0');
    return std::move(done_);
  }

 private:
  // Whether FileCheck, lit or hlo-opt would act on the character of the text at `i`.
  bool IsSpecial(size_t i, char following) const {
    const std::string_view before = std::string_view(pending_).substr(0, i);
    const char c = pending_[i];
    const char next = i + 1 < pending_.size() ? pending_[i + 1] : following;
    if (c == '{' || c == '[') return next == c;
    if (c == '.') return before.ends_with("END");
    if (c == ':') {
      return std::ranges::any_of(kLitKeywords,
                                 [&](std::string_view word) { return before.ends_with(word); });
    }
    return c == '/' && std::string_view(pending_).substr(i).starts_with("// ---");
  }

  void Flush(char following) {
    for (size_t i = 0; i < pending_.size(); ++i) {
      if (IsSpecial(i, following)) {
        // The rest of a run goes along, or it would join the braces of the escape.
        done_ += "{{";
        const char c = pending_[i];
        for (; i < pending_.size() && pending_[i] == c; ++i) done_ += StrCat('[', c, ']');
        --i;
        done_ += "}}";
      } else if (pending_[i] == '{' && i + 1 < pending_.size() && IsSpecial(i + 1, following)) {
        done_ += "{{[{]}}";
      } else {
        done_ += pending_[i];
      }
    }
    pending_.clear();
  }

  std::string done_;
  std::string pending_;
};

class CheckWriter {
 public:
  explicit CheckWriter(const CheckOptions& options) : options_(options) {}

  std::string Write(absl::Span<const std::string_view> lines) && {
    while (!lines.empty() && Trimmed(lines.back()).empty()) lines.remove_suffix(1);
    while (!lines.empty() && Trimmed(lines.front()).empty()) lines.remove_prefix(1);
    for (size_t i = 0; i < lines.size(); ++i) {
      const std::string_view line = Trimmed(lines[i]);
      if (line.empty()) {
        Emit("-EMPTY", "");
        continue;
      }
      const bool is_header = line.starts_with("HloModule ");
      const std::string indent(std::min<size_t>(line.data() - lines[i].data(), 2), ' ');
      Emit(i > 0 ? "-NEXT" : is_header ? "-LABEL" : "", indent + PatternFor(line));
    }
    return out_.Take();
  }

 private:
  // Instructions and computations have names of their own.
  using Variables = std::map<std::string_view, std::string>;

  void Emit(std::string_view directive, std::string_view pattern) {
    constexpr size_t kWidestDirective = std::string_view("-LABEL").size();
    out_ << "// " << options_.prefix << directive << ':';
    if (!pattern.empty()) {
      out_ << std::string(kWidestDirective + 1 - directive.size(), ' ') << pattern;
    }
    out_ << '\n';
  }

  std::string PatternFor(std::string_view line) {
    Pattern pattern;
    for (const std::string_view keyword : {"ROOT ", "ENTRY "}) {
      if (!line.starts_with(keyword)) continue;
      pattern.AddText(keyword);
      line.remove_prefix(keyword.size());
    }
    const std::string_view name = LeadingName(line);
    const std::string_view rest = line.substr(name.size());
    if (!name.empty() && rest.starts_with(" = ")) {
      Define(name, instructions_, pattern);
      line = rest;
    } else if (const size_t arrow = rest.find(") -> ");
               !name.empty() && rest.starts_with(" (") && arrow != std::string_view::npos) {
      // The parameters have lines of their own, where their names can be captured.
      Define(name, computations_, pattern);
      pattern.AddText(" (");
      if (arrow > 2) pattern.AddSyntax("{{.*}}");
      line = rest.substr(arrow);
    }
    AddWithUses(line, pattern);
    return pattern.Take();
  }

  // Variables are numbered as they appear, so renumbering a name does not change its variable.
  void Define(std::string_view name, Variables& variables, Pattern& pattern) {
    const std::string stem = VariableStem(name);
    std::string variable = stem;
    while (!next_numbers_.try_emplace(variable, 1).second) {
      variable = StrCat(stem, '_', next_numbers_[stem]++);
    }
    pattern.AddSyntax(StrCat("[[", variable, ":%[^ ]+]]"));
    variables[name] = std::move(variable);
  }

  void AddWithUses(std::string_view line, Pattern& pattern) const {
    const Variables* scope = &instructions_;
    bool in_string = false;
    for (size_t i = 0; i < line.size();) {
      const std::string_view rest = line.substr(i);
      if (const size_t length = UnstablePathLength(rest)) {
        pattern.AddSyntax("{{.*}}");
        i += length;
        continue;
      }
      const auto variable = in_string ? scope->end() : scope->find(LeadingName(rest));
      if (variable != scope->end()) {
        pattern.AddSyntax(StrCat("[[", variable->second, "]]"));
        i += variable->first.size();
        continue;
      }
      if (rest[0] == '"') in_string = !in_string;
      if (rest.starts_with("=%") || rest.starts_with("={%")) {
        scope =
            line.substr(0, i).ends_with("control-predecessors") ? &instructions_ : &computations_;
      }
      const std::string_view text = rest.substr(0, in_string && rest[0] == '\\' ? 2 : 1);
      pattern.AddText(text);
      i += text.size();
    }
  }

  size_t UnstablePathLength(std::string_view text) const {
    for (const std::string& path : options_.unstable_paths) {
      if (text.starts_with(path)) return path.size();
    }
    return 0;
  }

  const CheckOptions& options_;
  Output out_;
  Variables instructions_;
  Variables computations_;
  std::map<std::string, int64_t> next_numbers_;  // By variable.
};

}  // namespace

std::string WriteChecks(absl::Span<const std::string_view> output, const CheckOptions& options) {
  return CheckWriter(options).Write(output);
}

}  // namespace hlo
