// A one-to-one relation between the instructions of two computations, or the computations of two
// modules.

#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"

namespace hlo {

// One of something for each side of a comparison.
template <typename T>
using BothSides = std::array<T, 2>;
inline constexpr int kOldSide = 0;
inline constexpr int kNewSide = 1;

template <typename Item>
class Pairing {
 public:
  using Pair = BothSides<const Item*>;

  struct Candidate {
    const Item* item;
    uint64_t key;
  };
  using Candidates = BothSides<std::vector<Candidate>>;

  Pairing(uint32_t old_id_bound, uint32_t new_id_bound)
      : partners_{std::vector<const Item*>(old_id_bound), std::vector<const Item*>(new_id_bound)} {}

  // Null if it has none.
  const Item* PartnerOf(int side, const Item& item) const { return partners_[side][item.id()]; }
  // In the order in which they were made.
  const std::vector<Pair>& pairs() const { return pairs_; }

  bool AreFree(Pair pair) const {
    return PartnerOf(kOldSide, *pair[kOldSide]) == nullptr &&
           PartnerOf(kNewSide, *pair[kNewSide]) == nullptr;
  }

  // Does nothing unless both are free.
  void Join(Pair pair) {
    if (!AreFree(pair)) return;
    partners_[kOldSide][pair[kOldSide]->id()] = pair[kNewSide];
    partners_[kNewSide][pair[kNewSide]->id()] = pair[kOldSide];
    pairs_.push_back(pair);
  }

  // Joins the two candidates of each key that occurs once on each side.
  void JoinUnique(const Candidates& candidates) {
    if (candidates[kOldSide].empty() || candidates[kNewSide].empty()) return;
    struct Holders {
      Pair last = {};
      BothSides<uint32_t> counts = {};
    };
    absl::flat_hash_map<uint64_t, Holders> by_key;
    for (const int side : {kOldSide, kNewSide}) {
      for (const Candidate& c : candidates[side]) {
        Holders& holders = by_key[c.key];
        holders.last[side] = c.item;
        ++holders.counts[side];
      }
    }
    for (const Candidate& c : candidates[kOldSide]) {
      const auto& [last, counts] = by_key[c.key];
      if (counts[kOldSide] == 1 && counts[kNewSide] == 1) Join(last);
    }
  }

  // Joins candidates of one key in the order given. `joined` runs after each, and may join others.
  template <typename Callback>
  void JoinInOrder(const Candidates& candidates, Callback joined) {
    absl::flat_hash_map<uint64_t, std::vector<const Item*>> waiting;
    for (auto c = candidates[kNewSide].rbegin(); c != candidates[kNewSide].rend(); ++c) {
      waiting[c->key].push_back(c->item);
    }
    for (const Candidate& c : candidates[kOldSide]) {
      std::vector<const Item*>& others = waiting[c.key];
      while (!others.empty() && PartnerOf(kNewSide, *others.back()) != nullptr) others.pop_back();
      if (others.empty() || PartnerOf(kOldSide, *c.item) != nullptr) continue;
      Join({c.item, others.back()});
      joined();
    }
  }

  // The items that are still free, each with `key_of(side, item)`.
  template <typename Items, typename KeyOf>
  Candidates Free(const BothSides<Items>& items, KeyOf key_of) const {
    Candidates candidates;
    for (const int side : {kOldSide, kNewSide}) {
      for (const Item* item : items[side]) {
        if (PartnerOf(side, *item) != nullptr) continue;
        candidates[side].push_back({item, key_of(side, *item)});
      }
    }
    return candidates;
  }

 private:
  BothSides<std::vector<const Item*>> partners_;
  std::vector<Pair> pairs_;
};

}  // namespace hlo
