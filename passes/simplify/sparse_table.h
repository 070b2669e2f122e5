// A side table for searches that each see a few instructions of a long computation.

#pragma once

#include <cstdint>
#include <vector>

#include "lib/ir/computation.h"

namespace hlo {

// It touches four bytes for each instruction, and an entry only for those that are asked about.
template <typename Entry>
class SparseTable {
 public:
  // In constant time.
  void Clear() { rows_.clear(); }
  // Makes room for all that `computation` has now. References last until this or Clear is called.
  void Fit(const Computation& computation) {
    if (places_.size() >= computation.id_bound()) return;
    places_.resize(computation.id_bound());
    rows_.reserve(places_.capacity());
  }

  // Null if it has not been asked about since Clear.
  const Entry* Find(const Instruction& x) const {
    return x.id() < places_.size() && Has(x) ? &rows_[places_[x.id()]].entry : nullptr;
  }
  Entry& operator[](const Instruction& x) {
    if (!Has(x)) {
      places_[x.id()] = rows_.size();
      rows_.push_back({x.id(), {}});
    }
    return rows_[places_[x.id()]].entry;
  }

 private:
  struct Row {
    uint32_t id;
    Entry entry;
  };

  bool Has(const Instruction& x) const {
    const uint32_t place = places_[x.id()];
    return place < rows_.size() && rows_[place].id == x.id();
  }

  std::vector<uint32_t> places_;  // By id. One is stale unless its row has that id.
  std::vector<Row> rows_;
};

}  // namespace hlo
