#include "lib/validate/judge.h"

#include <cmath>
#include <limits>

#include "lib/types/literal_text.h"
#include "lib/validate/tolerance.h"
#include "lib/validate/values.h"

namespace hlo::validate {
namespace {

// Noise tips a near tie in about every other round, so it takes many to be sure that it cannot.
constexpr int kMostNoiseRounds = 48;
constexpr int kLeastNoiseRounds = 12;
// How much further than the noise a rewrite may move an element.
constexpr double kNoiseSlack = 4;

// The elements of one observation that nothing has explained yet.
struct Suspects {
  struct Element {
    int64_t position;
    double excess;
  };

  Observation::Key key;
  std::vector<Element> elements;  // Empty if it is missing on one side, or differs in size.
};

const Observation* FindObservation(const Outcome& outcome, Observation::Key key) {
  const auto found = outcome.observations.find(key);
  return found != outcome.observations.end() ? &found->second : nullptr;
}

bool HaveSameForm(const Observation* a, const Observation* b) {
  return a == nullptr || b == nullptr ? a == b : Compatible(a->array.shape(), b->array.shape());
}

std::vector<Suspects> FindSuspects(const Outcome& before, const Outcome& after,
                                   const ValidationOptions& options) {
  std::vector<Suspects> all;
  for (const auto& [key, old_one] : before.observations) {
    const Observation* new_one = FindObservation(after, key);
    if (!HaveSameForm(&old_one, new_one)) {
      all.push_back({key, {}});
    } else if (!old_one.array.IsIdentical(new_one->array)) {
      Suspects suspects = {key, {}};
      const Tolerance tolerance(old_one.precision, options);
      for (int64_t i = 0; i < old_one.array.shape().element_count(); ++i) {
        const double excess = tolerance.Excess(old_one.array, new_one->array, i);
        if (excess > 0) suspects.elements.push_back({i, excess});
      }
      if (!suspects.elements.empty()) all.push_back(std::move(suspects));
    }
  }
  for (const auto& [key, new_one] : after.observations) {
    if (!before.observations.contains(key)) all.push_back({key, {}});
  }
  return all;
}

// Drops the suspects that `noisy` explains. Returns whether that is all of them.
bool Explain(Suspects& suspects, const Outcome& before, const Outcome& noisy) {
  const Observation* original = FindObservation(before, suspects.key);
  const Observation* moved = FindObservation(noisy, suspects.key);
  if (!HaveSameForm(original, moved)) return true;
  if (suspects.elements.empty()) return false;
  const Tolerance exact(original->precision, {.rtol = 0, .atol = 0});
  std::erase_if(suspects.elements, [&](Suspects::Element element) {
    const double reach =
        kNoiseSlack * exact.Excess(original->array, moved->array, element.position);
    if (reach >= element.excess) return true;
    // With no digit to trust, it may as well be zero, and its reciprocal or logarithm anything.
    const double size = std::abs(original->array.GetComplex(element.position));
    return size > 1 && reach > 2 * size;
  });
  return suspects.elements.empty();
}

}  // namespace

Judgement Judge(const Outcome& before, const Outcome& after, const ValidationOptions& options,
                absl::FunctionRef<Outcome(int noise_round)> rerun) {
  std::vector<Suspects> suspects = FindSuspects(before, after, options);
  if (suspects.empty()) return {};
  if (before.is_unspecified) return {Judgement::Kind::kUnspecified};
  int64_t work = 0;
  int rounds = 0;
  while (rounds < kMostNoiseRounds && work < options.max_work / 2) {
    const Outcome noisy = rerun(++rounds);
    work += noisy.work;
    if (!noisy.status.ok()) continue;
    std::vector<Suspects> remaining;
    for (Suspects& group : suspects) {
      if (!Explain(group, before, noisy)) remaining.push_back(std::move(group));
    }
    suspects = std::move(remaining);
    if (suspects.empty()) return {Judgement::Kind::kRounding};
  }
  if (rounds < kLeastNoiseRounds) return {Judgement::Kind::kUndecided};
  return {Judgement::Kind::kDifferent, suspects.front().key};
}

void DescribeValues(const Literal& before, const Literal& after, const ValidationOptions& options,
                    std::vector<std::string>& details) {
  details.push_back(StrCat("before: ", Excerpt(before)));
  details.push_back(StrCat("after:  ", Excerpt(after)));
  const std::optional<Place> place = FindDifference(before, after, options);
  if (!place || place->position < 0) return;
  const Literal x = LiveArrays(before)[place->array];
  const Literal y = LiveArrays(after)[place->array];
  Output out;
  out << (x.shape().is_scalar() ? "the value" : "element " + IndexText(x.shape(), place->position));
  if (before.shape().is_tuple()) out << " of array " << place->array;
  out << " was ";
  PrintElement(x, place->position, out);
  out << " and is now ";
  PrintElement(y, place->position, out);
  if (IsInexact(x.shape().element_type())) {
    const Tolerance tolerance(x.shape().element_type(), options);
    out << " (--rtol=" << tolerance.relative << " --atol=" << tolerance.absolute << ')';
  }
  details.push_back(out.Take());
}

}  // namespace hlo::validate
