#include "lib/validate/first_difference.h"

#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "lib/validate/judge.h"
#include "lib/validate/tolerance.h"
#include "lib/validate/values.h"

namespace hlo::validate {
namespace {

// A place in the source, or else a name, and the shape of a value that comes from there.
using Site = std::tuple<uint32_t, std::string_view, Shape>;

Site SiteOf(const Instruction& instruction) {
  const Location location = instruction.location();
  return {location.offset, location.known() ? "" : instruction.name(), instruction.shape().Plain()};
}

// Passes rearrange what parameters and tuples carry, so those differ without harm.
bool HasValueOfItsOwn(const Instruction& instruction) {
  return !instruction.Is(Opcode::kParameter) && !instruction.Is(Opcode::kTuple);
}

class DifferenceFinder {
 public:
  explicit DifferenceFinder(const ValidationOptions& options)
      : options_(options), bytes_left_(options.max_memory) {}

  void SeeAfter(const Instruction& instruction, const Literal& value) {
    constexpr size_t kMostKeptValues = 256;
    if (!HasValueOfItsOwn(instruction)) return;
    History& history = histories_[SiteOf(instruction)];
    const int64_t bytes = ByteSize(value.shape());
    history.is_cut |= history.values.size() == kMostKeptValues || bytes > bytes_left_;
    if (history.is_cut) return;
    bytes_left_ -= bytes;
    history.values.emplace_back(&instruction, value);
  }

  void SeeBefore(const Instruction& instruction, absl::Span<const Literal> operands,
                 const Literal& value) {
    if (fault_ || !HasValueOfItsOwn(instruction) || instruction.is_dead()) return;
    const auto found = histories_.find(SiteOf(instruction));
    if (found == histories_.end() || found->second.values.empty()) return;
    History& history = found->second;
    const Literal* counterpart = NextCounterpart(history);
    if (counterpart == nullptr && history.is_cut) return;
    const auto agrees = [&](const auto& kept) {
      return !FindDifference(value, kept.second, options_);
    };
    if (absl::c_any_of(history.values, agrees)) return;

    constexpr size_t kShownOperands = 5;
    fault_ = {instruction.location(), StrCat("changed the value of '", instruction.name(), "'")};
    for (size_t i = 0; i < std::min(operands.size(), kShownOperands); ++i) {
      const Instruction& operand = *instruction.operand(i);
      if (operand.Is(Opcode::kParameter) && operand.parent()->is_entry()) continue;
      fault_->details.push_back(StrCat("operand '", operand.name(), "': ", Excerpt(operands[i])));
    }
    DescribeValues(value, counterpart != nullptr ? *counterpart : history.values.back().second,
                   options_, fault_->details);
  }

  std::optional<Fault> TakeFault() { return std::move(fault_); }

 private:
  struct History {
    std::vector<std::pair<const Instruction*, Literal>> values;
    bool is_cut = false;
    size_t next = 0;
  };

  // The next value of the site's last instruction, which is the result of an expansion.
  static const Literal* NextCounterpart(History& history) {
    while (history.next < history.values.size()) {
      const auto& [instruction, value] = history.values[history.next++];
      if (instruction == history.values.back().first) return &value;
    }
    return nullptr;
  }

  const ValidationOptions& options_;
  int64_t bytes_left_;
  absl::flat_hash_map<Site, History> histories_;
  std::optional<Fault> fault_;
};

}  // namespace

std::optional<Fault> FindFirstDifference(WatchedRun before, WatchedRun after,
                                         const ValidationOptions& options) {
  DifferenceFinder finder(options);
  after([&](const Instruction& instruction, absl::Span<const Literal> /*operands*/,
            const Literal& value) { finder.SeeAfter(instruction, value); });
  before(std::bind_front(&DifferenceFinder::SeeBefore, &finder));
  return finder.TakeFault();
}

}  // namespace hlo::validate
