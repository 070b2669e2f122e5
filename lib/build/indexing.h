// A gather or a scatter, seen as a list of windows into its operand: one for each index vector.

#pragma once

#include <cstdint>

#include "lib/build/value.h"

namespace hlo {

// "Rows" are the windows one after another: an array of sizes [count(), window_sizes()...].
class IndexedWindows {
 public:
  // A valid gather or scatter with static shapes.
  explicit IndexedWindows(const Instruction& instruction);

  int64_t count() const { return Product(batch_sizes_); }
  // One for each dimension of the operand.
  IntSpan window_sizes() const { return window_sizes_; }
  Dimensions row_sizes() const { return Concatenated({count()}, window_sizes_); }

  // Where window `i` starts, before any clamping: for each dimension of the operand, a plain 0 or
  // a scalar whose type can count all of the operand's sizes.
  Values Starts(const Value& i) const;

  // From rows to the form of a gather's result, and from that of a scatter's updates to rows.
  Value FromRows(const Value& rows) const;
  Value ToRows(const Value& updates) const;

 private:
  ElementType start_type_;
  Value vectors_;           // The indices, as [count(), length of a vector].
  Dimensions batch_sizes_;  // Of the indices, without the dimension of the vector.
  Dimensions window_sizes_;
  Dimensions index_map_;           // The operand's dimension for each entry of a vector.
  Dimensions batching_;            // The operand's batching dimensions,
  Dimensions batching_positions_;  // and where among batch_sizes_ each gets its coordinate.
  Dimensions sizes_;               // Of the result or the updates,
  Dimensions order_;               // and their dimensions with the window's last.
};

}  // namespace hlo
