// any        := all ('||' all)*
// all        := term ('&&' term)*
// term       := '!' term | '(' any ')' | FIELD OPERATOR VALUE

#include "lib/inspect/condition.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "lib/inspect/amounts.h"
#include "lib/inspect/condition_fields.h"
#include "lib/support/limits.h"
#include "lib/support/printable.h"
#include "lib/support/spelling.h"
#include "re2/re2.h"

namespace hlo {
namespace {

// `1.5G` or `16GiB`.
std::optional<double> ReadAmount(const std::string& text) {
  static const RE2 kAmount(R"((\d+\.?\d*(?:[eE][-+]?\d+)?)(?:([kKMGTP])(i?))?B?)");
  double amount = 0;
  std::string prefix;
  std::string binary;
  if (!RE2::FullMatch(text, kAmount, &amount, &prefix, &binary)) return std::nullopt;
  if (prefix.empty()) return amount;
  const size_t power = prefix == "k" ? 1 : std::string_view("KMGTP").find(prefix) + 1;
  return amount * std::pow(binary.empty() ? 1000 : 1024, power);
}

class ConditionParser {
 public:
  explicit ConditionParser(std::string_view text) : text_(text) {}

  absl::StatusOr<Condition> Run() {
    HLO_ASSIGN_OR_RETURN(Term term, ReadList(/*needs_all=*/false, 0));
    if (SkipSpaces() < text_.size()) return Fault(at_, "expected &&, || or the end");
    const auto uses = [&](auto test) { return std::any_of(used_.begin(), used_.end(), test); };
    return Condition{
        .text = std::string(text_),
        .holds = std::move(term.holds),
        .explain = [used = used_](const Facts& facts) { return Explain(used, facts); },
        .reads_site = uses([](const ConditionField* field) { return field->needs_site; }),
        .reads_peak = uses([](const ConditionField* field) { return field->name == "peak_bytes"; }),
        .reads_metadata = uses([](const ConditionField* field) { return field->needs_metadata; }),
        .names_a_kind = term.names_a_kind};
  }

 private:
  struct Term {
    std::function<bool(const Facts&)> holds;
    bool names_a_kind = false;
  };

  static std::string Explain(const std::vector<const ConditionField*>& used, const Facts& facts) {
    std::vector<std::string> parts;
    for (const ConditionField* field : used) {
      if (field->number == nullptr) continue;
      const double amount = field->number(facts);
      parts.push_back(StrCat(field->name, " is ", InFull(amount)));
      if (amount >= 1e4) parts.back() += StrCat(" (", InThousands(amount), ')');
    }
    return StrJoin(parts, ", ");
  }

  size_t SkipSpaces() {
    return at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
  }

  bool Take(std::string_view token) {
    if (!text_.substr(SkipSpaces()).starts_with(token)) return false;
    at_ += token.size();
    return true;
  }

  std::string_view TakeUpTo(std::string_view delimiters) {
    const size_t start = at_;
    at_ = std::min(text_.find_first_of(delimiters, at_), text_.size());
    return text_.substr(start, at_ - start);
  }

  absl::Status Fault(size_t position, std::string_view message) const {
    std::vector<std::string_view> names[2];
    for (const ConditionField& field : ConditionFields()) {
      names[field.needs_site ? 1 : 0].push_back(field.name);
    }
    return Error(message, "\n  ", Printable{text_}, "\n  ", std::string(position, ' '),
                 "^\nnote: the fields of the module are ", StrJoin(names[0], ", "),
                 "\nnote: an instruction also has ", StrJoin(names[1], ", "));
  }

  absl::StatusOr<Term> ReadList(bool needs_all, int depth) {
    std::vector<Term> terms;
    do {
      HLO_ASSIGN_OR_RETURN(terms.emplace_back(),
                           needs_all ? ReadTerm(depth) : ReadList(/*needs_all=*/true, depth));
    } while (Take(needs_all ? "&&" : "||"));
    if (terms.size() == 1) return std::move(terms.front());
    const auto count = std::ranges::count(terms, true, &Term::names_a_kind);
    return Term{[terms, needs_all](const Facts& facts) {
                  const auto holds = [&](const Term& term) { return term.holds(facts); };
                  return needs_all ? std::ranges::all_of(terms, holds)
                                   : std::ranges::any_of(terms, holds);
                },
                needs_all ? count > 0 : count == std::ssize(terms)};
  }

  absl::StatusOr<Term> ReadTerm(int depth) {
    if (depth > kMaxNesting) return Fault(at_, "the expression is nested too deeply");
    if (Take("!")) {
      HLO_ASSIGN_OR_RETURN(Term term, ReadTerm(depth + 1));
      return Negated(std::move(term));
    }
    if (!Take("(")) return ReadComparison();
    HLO_ASSIGN_OR_RETURN(Term term, ReadList(/*needs_all=*/false, depth + 1));
    if (!Take(")")) return Fault(at_, "expected ')'");
    return term;
  }

  static Term Negated(Term term) {
    return {[holds = std::move(term.holds)](const Facts& facts) { return !holds(facts); }};
  }

  absl::StatusOr<const ConditionField*> ReadField() {
    const size_t start = SkipSpaces();
    const std::string_view name = TakeUpTo(" \t\r\n=!<>~&|()");
    std::vector<std::string_view> names;
    for (const ConditionField& field : ConditionFields()) {
      if (field.name == name && std::count(used_.begin(), used_.end(), &field) == 0) {
        used_.push_back(&field);
      }
      if (field.name == name) return &field;
      names.push_back(field.name);
    }
    if (name.empty()) return Fault(start, "expected a field");
    return Fault(start,
                 StrCat("there is no field '", Printable{name}, "'", DidYouMean(name, names)));
  }

  absl::StatusOr<std::string> ReadValue() {
    const size_t start = at_;
    for (const std::string_view quote : {"\"", "'"}) {
      if (!Take(quote)) continue;
      const std::string_view value = TakeUpTo(quote);
      if (!Take(quote)) return Fault(start, "this quote is not closed");
      return std::string(value);
    }
    const std::string_view value = TakeUpTo(" \t\r\n&|()");
    if (value.empty()) return Fault(start, "expected a value");
    return std::string(value);
  }

  absl::StatusOr<Term> ReadComparison() {
    HLO_ASSIGN_OR_RETURN(const ConditionField* field, ReadField());
    const bool is_number = field->number != nullptr;
    const std::vector<std::string_view> signs =
        is_number ? std::vector<std::string_view>{"==", "!=", "<=", ">=", "<", ">"}
                  : std::vector<std::string_view>{"==", "!=", "~"};
    const auto sign =
        std::find_if(signs.begin(), signs.end(), [&](std::string_view s) { return Take(s); });
    if (sign == signs.end()) {
      return Fault(at_, StrCat("expected one of ", StrJoin(signs, " "), " after ", field->name));
    }
    const size_t start = SkipSpaces();
    HLO_ASSIGN_OR_RETURN(const std::string value, ReadValue());
    absl::StatusOr<Term> term =
        is_number ? CompareNumber(*field, *sign, value) : CompareText(*field, *sign, value);
    if (!term.ok()) return Fault(start, MessageOf(term.status()));
    return *sign == "!=" ? Negated(*std::move(term)) : *std::move(term);
  }

  // These two read `!=` as `==`.

  static absl::StatusOr<Term> CompareNumber(const ConditionField& field, std::string_view sign,
                                            const std::string& value) {
    const std::optional<double> bound = ReadAmount(value);
    if (!bound) return Error("expected a number, such as 4096, 1.5G or 16Gi");
    return Term{[number = field.number, sign, limit = *bound](const Facts& facts) {
      const double amount = number(facts);
      if (amount == limit) return sign.ends_with('=');
      return sign.starts_with(amount < limit ? '<' : '>');
    }};
  }

  static absl::StatusOr<Term> CompareText(const ConditionField& field, std::string_view sign,
                                          const std::string& value) {
    std::function<bool(const std::string&)> matches;
    if (sign == "~") {
      const auto pattern = std::make_shared<const RE2>(value, RE2::Quiet);
      if (!pattern->ok()) return Error("bad regular expression: ", Printable{pattern->error()});
      matches = [pattern](const std::string& text) { return RE2::PartialMatch(text, *pattern); };
    } else if (field.name == "scope" && !value.empty()) {
      matches = [value](const std::string& scope) { return ScopeContains(scope, value); };
    } else {
      matches = [value](const std::string& text) { return text == value; };
    }
    if (sign != "~" && field.choices != nullptr) {
      const std::vector<std::string_view> choices = field.choices();
      if (std::count(choices.begin(), choices.end(), value) == 0) {
        return Error("there is no ", field.name, " '", Printable{value}, "'",
                     DidYouMean(value, choices));
      }
    }
    return Term{[texts = field.texts, matches](const Facts& facts) {
                  const ConditionField::Texts all = texts(*facts.site);
                  return std::any_of(all.begin(), all.end(), matches);
                },
                /*names_a_kind=*/true};
  }

  std::string_view text_;
  size_t at_ = 0;
  std::vector<const ConditionField*> used_;
};

}  // namespace

absl::StatusOr<Condition> ParseCondition(std::string_view text) {
  return ConditionParser(text).Run();
}

}  // namespace hlo
