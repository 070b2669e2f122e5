#include "lib/patterns/expression.h"

#include <algorithm>
#include <charconv>

#include "absl/strings/ascii.h"
#include "lib/support/limits.h"

namespace hlo::patterns {
namespace {

std::optional<int64_t> Operate(char symbol, __int128_t a, __int128_t b) {
  if ((symbol == '/' || symbol == '%') && b == 0) return std::nullopt;
  const __int128_t result = symbol == '+'   ? a + b
                            : symbol == '-' ? a - b
                            : symbol == '*' ? a * b
                            : symbol == '/' ? a / b
                                            : a % b;
  if (result < INT64_MIN || result > INT64_MAX) return std::nullopt;
  return static_cast<int64_t>(result);
}

// The first of the characters `symbols` that is next, or 0.
char TakeOperator(std::string_view& text, std::string_view symbols) {
  for (const char& symbol : symbols) {
    if (TakeToken(text, {&symbol, 1})) return symbol;
  }
  return 0;
}

}  // namespace

void Print(const Bindings& bindings, Output& out) {
  std::vector<std::string> parts;
  for (const auto& [letter, type] : bindings.types) parts.push_back(StrCat(letter, '=', type));
  for (const auto& [letter, size] : bindings.sizes) parts.push_back(StrCat(letter, '=', size));
  out << StrJoin(parts, ", ");
}

bool IsWordCharacter(char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.'; }

bool IsVariable(std::string_view word) { return word.size() == 1 && absl::ascii_isupper(word[0]); }

bool TakeToken(std::string_view& text, std::string_view token) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  if (!text.starts_with(token)) return false;
  text.remove_prefix(token.size());
  return true;
}

std::optional<Expression> Expression::Read(std::string_view& text) {
  Expression expression;
  std::string_view rest = text;
  if (!expression.ReadSum(rest, 0)) return std::nullopt;
  text = rest;
  return expression;
}

bool Expression::ReadSum(std::string_view& text, int depth) {
  if (!ReadProduct(text, depth)) return false;
  while (const char symbol = TakeOperator(text, "+-")) {
    if (!ReadProduct(text, depth)) return false;
    steps_.push_back({symbol});
  }
  return true;
}

bool Expression::ReadProduct(std::string_view& text, int depth) {
  if (!ReadFactor(text, depth)) return false;
  while (const char symbol = TakeOperator(text, "*/%")) {
    if (!ReadFactor(text, depth)) return false;
    steps_.push_back({symbol});
  }
  return true;
}

bool Expression::ReadFactor(std::string_view& text, int depth) {
  if (TakeToken(text, "(")) {
    return depth < kMaxNesting && ReadSum(text, depth + 1) && TakeToken(text, ")");
  }
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, IsWordCharacter));
  text.remove_prefix(word.size());
  if (IsVariable(word)) {
    steps_.push_back({word[0]});
    return true;
  }
  Step& step = steps_.emplace_back(Step{kNumber});
  const auto [end, error] = std::from_chars(word.data(), text.data(), step.number);
  return error == std::errc() && end == text.data();
}

std::optional<int64_t> Expression::Evaluate(const Bindings& bindings) const {
  std::vector<int64_t> stack;
  for (const Step& step : steps_) {
    if (step.symbol == kNumber) {
      stack.push_back(step.number);
    } else if (absl::ascii_isupper(step.symbol)) {
      const auto bound = bindings.sizes.find(step.symbol);
      if (bound == bindings.sizes.end()) return std::nullopt;
      stack.push_back(bound->second);
    } else {
      const int64_t right = stack.back();
      stack.pop_back();
      const std::optional<int64_t> result = Operate(step.symbol, stack.back(), right);
      if (!result) return std::nullopt;
      stack.back() = *result;
    }
  }
  return stack.back();
}

std::optional<char> Expression::AsVariable() const {
  if (steps_.size() != 1 || steps_[0].symbol == kNumber) return std::nullopt;
  return steps_[0].symbol;
}

std::string Expression::variables() const {
  std::string letters;
  for (const Step& step : steps_) {
    if (absl::ascii_isupper(step.symbol)) letters += step.symbol;
  }
  return letters;
}

std::vector<int64_t> Expression::numbers() const {
  std::vector<int64_t> numbers;
  for (const Step& step : steps_) {
    if (step.symbol == kNumber) numbers.push_back(step.number);
  }
  return numbers;
}

}  // namespace hlo::patterns
