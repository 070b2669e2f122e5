#include "lib/support/spelling.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "absl/strings/ascii.h"
#include "lib/support/output.h"

namespace hlo {
namespace {

// Case, and the choice between - and _, are not counted as edits.
char Folded(char c) { return c == '_' ? '-' : absl::ascii_tolower(c); }

// Insertions, deletions, substitutions and swaps of neighbours.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> above(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    std::swap(older, above);
    std::swap(above, row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t change = Folded(a[i - 1]) == Folded(b[j - 1]) ? 0 : 1;
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string_view NearestName(std::string_view word, absl::Span<const std::string_view> candidates) {
  constexpr size_t kLongestWord = 100;  // The distance takes quadratic time.
  if (word.size() > kLongestWord) return {};
  const size_t allowed = (word.size() + 2) / 3;
  std::pair<size_t, std::string_view> best(allowed + 2, {});
  for (const std::string_view candidate : candidates) {
    // A name that was only cut short, such as `exp`, ranks behind all near misses.
    if (word.size() >= 3 && candidate.starts_with(word)) {
      best = std::min(best, {allowed + 1, candidate});
    }
    if (candidate.size() > word.size() + allowed || word.size() > candidate.size() + allowed) {
      continue;
    }
    const size_t distance = EditDistance(word, candidate);
    if (distance <= allowed) best = std::min(best, {distance, candidate});
  }
  return best.second;
}

std::string DidYouMean(std::string_view word, absl::Span<const std::string_view> candidates) {
  const std::string_view nearest = NearestName(word, candidates);
  return nearest.empty() ? "" : StrCat("; did you mean '", nearest, "'?");
}

}  // namespace hlo
