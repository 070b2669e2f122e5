#include "lib/patterns/samples.h"

#include <algorithm>
#include <utility>

#include "lib/eval/random_bits.h"

namespace hlo::patterns {
namespace {

constexpr size_t kMaxTypeChoices = 256;
constexpr size_t kSizeSamples = 4;
constexpr size_t kMaxDraws = 600;

absl::StatusOr<std::vector<Bindings>> TypeChoices(const Pattern& pattern) {
  std::vector<Bindings> choices(1);
  for (const auto& [letter, types] : pattern.types) {
    if (choices.size() * types.size() > kMaxTypeChoices) {
      return ErrorIn(*pattern.source, pattern.name,
                     StrCat("this has over ", kMaxTypeChoices,
                            " choices of types to check; list fewer, as in 'T in f32 bf16'"));
    }
    std::vector<Bindings> extended;
    for (const Bindings& choice : choices) {
      for (const ElementType type : types) extended.emplace_back(choice).types[letter] = type;
    }
    choices = std::move(extended);
  }
  return choices;
}

class SizeDrawer {
 public:
  explicit SizeDrawer(const Pattern& pattern) : pattern_(pattern) {}

  // The first draw has no two sizes alike, which shows mixed-up dimensions. Each size of a
  // condition that fails is drawn again. Returns the one that still fails in the end, or null.
  const Condition* Draw(Bindings& bindings) {
    constexpr int kMaxRepairs = 200;
    int64_t next = 2;
    for (const char letter : pattern_.sizes) bindings.sizes[letter] = is_first_ ? next++ : Small();
    is_first_ = false;
    for (int repairs = 0;; ++repairs) {
      const auto failed = std::ranges::find_if(
          pattern_.conditions, [&](const Condition& c) { return !c.Holds(bindings); });
      if (failed == pattern_.conditions.end()) return nullptr;
      const std::string letters = failed->left.variables() + failed->right.variables();
      if (letters.empty() || repairs == kMaxRepairs) return &*failed;
      const int64_t size = random_.Below(2) == 0 ? Small() : Near(*failed, bindings);
      bindings.sizes[letters[random_.Below(letters.size())]] = size;
    }
  }

 private:
  int64_t Small() {
    return 1 + static_cast<int64_t>(random_.Below(random_.Below(4) == 0 ? 32 : 6));
  }

  // Next to a number in the condition, or to the value of one of its sides.
  int64_t Near(const Condition& condition, const Bindings& bindings) {
    std::vector<int64_t> marks;
    for (const Expression* side : {&condition.left, &condition.right}) {
      for (const int64_t number : side->numbers()) marks.push_back(number);
      marks.push_back(side->Evaluate(bindings).value_or(1));
    }
    const int64_t mark = std::clamp<int64_t>(marks[random_.Below(marks.size())], 1, INT32_MAX);
    const int64_t choices[] = {mark, mark, mark + 1, std::max<int64_t>(mark - 1, 1), 2 * mark};
    return choices[random_.Below(std::size(choices))];
  }

  const Pattern& pattern_;
  RandomBits random_{0};
  bool is_first_ = true;
};

}  // namespace

absl::StatusOr<std::vector<Bindings>> ChooseSamples(const Pattern& pattern) {
  HLO_ASSIGN_OR_RETURN(const std::vector<Bindings> choices, TypeChoices(pattern));
  SizeDrawer drawer(pattern);
  std::vector<std::map<char, int64_t>> found;
  std::set<std::string> tried;
  const Condition* unmet = nullptr;
  absl::Status invalid;
  for (size_t draw = 0; draw < kMaxDraws && found.size() < kSizeSamples; ++draw) {
    Bindings bindings = choices[draw % choices.size()];
    if (const Condition* failed = drawer.Draw(bindings)) {
      unmet = failed;
    } else if (std::ranges::count(found, bindings.sizes) == 0 &&
               tried.insert(ToString(bindings)).second) {
      const absl::Status status = pattern.Instantiate(kMatch, bindings).status();
      if (status.ok()) found.push_back(bindings.sizes);
      invalid.Update(WithBindings(status, bindings));
    }
  }
  if (found.empty() && !invalid.ok()) return invalid;
  if (found.empty()) {
    return ErrorIn(*pattern.source, unmet->text,
                   "found no sizes that meet this together with the other conditions");
  }

  std::vector<Bindings> samples;
  for (const std::map<char, int64_t>& sizes : found) {
    for (const Bindings& choice : choices) {
      Bindings sample = {choice.types, sizes};
      if (pattern.Instantiate(kMatch, sample).ok()) samples.push_back(std::move(sample));
    }
  }
  return samples;
}

}  // namespace hlo::patterns
