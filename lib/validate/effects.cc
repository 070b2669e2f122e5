// Effects that look alike cannot always be paired one to one, so they are put in classes, and the
// members of each class and the orderings between each two classes are counted.

#include "lib/validate/effects.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "lib/validate/effect_order.h"
#include "lib/validate/stand_ins.h"
#include "lib/validate/values.h"

namespace hlo::validate {
namespace {

constexpr int kOld = 0;
constexpr int kNew = 1;

class EffectComparison {
 public:
  EffectComparison(const EffectOrder& before, const EffectOrder& after, Comparison& comparison,
                   Verdict& verdict)
      : orders_{&before, &after}, comparison_(comparison), verdict_(verdict) {}

  int64_t Run() {
    has_new_call_ = absl::c_any_of(orders_[kNew]->effects, [&](const EffectOrder::Effect& effect) {
      return comparison_.IsNewCall(*effect.instruction);
    });
    Classify();
    int64_t kept = 0;
    int64_t unsettled = 0;
    for (const Class& alike : classes_) {
      if (alike.is_kept()) kept += alike.members[kOld].size();
      if (!alike.is_kept() && !verdict_.fault) unsettled += CheckCount(alike);
    }
    const size_t total = orders_[kOld]->effects.size();
    const bool has_order = std::max(total, orders_[kNew]->effects.size()) <= kMostOrderedEffects;
    for (const Class& alike : classes_) {
      if (has_order && alike.is_kept() && !verdict_.fault) CheckPredecessors(alike);
    }
    if (kept > 0) {
      verdict_.checked.push_back(
          StrCat(Counted(kept, "side effect"), has_order && kept > 1 ? " and their order" : ""));
    }
    if (!has_order) verdict_.not_checked.emplace_back("the order of side effects: too many");
    return unsettled;
  }

 private:
  struct Class {
    bool is_kept() const { return members[kOld].size() == members[kNew].size(); }

    std::array<std::vector<size_t>, 2> members;
  };

  using Key = std::pair<uint64_t, uint32_t>;  // The signature, and the place in the source.

  const EffectOrder::Effect& EffectAt(int side, size_t i) const {
    return orders_[side]->effects[i];
  }

  // By signature, and by place too unless a pass has made one place stand for another, as when it
  // merges equal computations.
  void Classify() {
    std::array<std::vector<Key>, 2> keys;
    absl::flat_hash_map<Key, int64_t> surplus;
    for (const int side : {kOld, kNew}) {
      for (const EffectOrder::Effect& effect : orders_[side]->effects) {
        keys[side].emplace_back(comparison_.signatures.Of(*effect.instruction),
                                effect.instruction->location().offset);
        surplus[keys[side].back()] += side == kNew ? 1 : -1;
      }
    }
    absl::flat_hash_set<uint64_t> grown;
    absl::flat_hash_set<uint64_t> shrunk;
    for (const auto& [key, count] : surplus) {
      if (count != 0) (count > 0 ? grown : shrunk).insert(key.first);
    }
    absl::flat_hash_map<Key, size_t> numbers;
    for (const int side : {kOld, kNew}) {
      for (Key key : keys[side]) {
        if (grown.contains(key.first) && shrunk.contains(key.first)) key.second = 0;
        const size_t number = numbers.try_emplace(key, numbers.size()).first->second;
        if (number == classes_.size()) classes_.emplace_back();
        classes_[number].members[side].push_back(class_of_[side].size());
        class_of_[side].push_back(number);
      }
    }
  }

  // A branch that is never taken may go, and a loop may be unrolled. Only a run can tell whether
  // that was right: for such a class, this returns its size.
  int64_t CheckCount(const Class& alike) {
    const auto certain = [&](int side) -> size_t {
      return absl::c_count_if(alike.members[side],
                              [&](size_t i) { return EffectAt(side, i).is_certain; });
    };
    const size_t old_count = alike.members[kOld].size();
    const size_t new_count = alike.members[kNew].size();
    const int side = old_count > 0 ? kOld : kNew;
    const Instruction& effect = *EffectAt(side, alike.members[side].front()).instruction;
    if (IsRandom(effect) && comparison_.keeps == Keeps::kDistribution) return 0;
    if (IsOptionalEffect(effect) && new_count < old_count) return 0;
    const bool dropped = new_count < certain(kOld);
    if (!dropped && (new_count < old_count || certain(kOld) < old_count)) return old_count;
    if (has_new_call_ && (dropped || comparison_.IsNewCall(effect))) {
      verdict_.not_checked.push_back(StrCat("the side effect '", effect.name(),
                                            "': the pass has brought in an unknown custom call"));
      return 0;
    }
    const char* deed = dropped ? "dropped" : side == kOld ? "duplicated" : "added";
    verdict_.fault = {effect.location(),
                      StrCat(deed, " the side effect '", effect.name(), "'"),
                      {StrCat("before: ", Counted(old_count, "instance")),
                       StrCat("after:  ", Counted(new_count, "instance"))}};
    return 0;
  }

  void CheckPredecessors(const Class& later) {
    std::vector<int64_t> lost(classes_.size());
    for (const int side : {kOld, kNew}) {
      for (const size_t member : later.members[side]) {
        const auto& predecessors = orders_[side]->sets[EffectAt(side, member).predecessors];
        for (size_t i = 0; i < member; ++i) {
          if (predecessors[i]) lost[class_of_[side][i]] += side == kOld ? 1 : -1;
        }
      }
    }
    for (size_t number = 0; number < classes_.size(); ++number) {
      if (lost[number] <= 0 || !classes_[number].is_kept()) continue;
      const Instruction& first = *EffectAt(kOld, classes_[number].members[kOld][0]).instruction;
      const Instruction& second = *EffectAt(kOld, later.members[kOld][0]).instruction;
      verdict_.fault = {second.location(),
                        StrCat("lost an ordering: the side effect '", second.name(),
                               "' no longer waits for '", first.name(), "'")};
      return;
    }
  }

  std::array<const EffectOrder*, 2> orders_;
  Comparison& comparison_;
  Verdict& verdict_;
  bool has_new_call_ = false;  // With a side effect.
  std::vector<Class> classes_;
  std::array<std::vector<size_t>, 2> class_of_;
};

}  // namespace

int64_t CompareEffects(Comparison& comparison, Verdict& verdict) {
  const absl::StatusOr<EffectOrder> promised =
      FindEffectOrder(comparison.before, Orderings::kPromised);
  const absl::StatusOr<EffectOrder> present =
      FindEffectOrder(comparison.after, Orderings::kPresent);
  if (promised.ok() && present.ok()) {
    return EffectComparison(*promised, *present, comparison, verdict).Run();
  }
  verdict.not_checked.push_back(
      StrCat("the side effects: ", MessageOf((promised.ok() ? present : promised).status())));
  return 0;
}

}  // namespace hlo::validate
