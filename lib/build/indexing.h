// Gathers and scatters, which mirror each other.

#pragma once

#include <cstdint>

#include "lib/build/reductions.h"
#include "lib/build/value.h"

namespace hlo {

// The dimension numbers of both, under one set of names.
struct IndexDimensions {
  static IndexDimensions Of(const Instruction& gather_or_scatter);

  IntList window = {};     // offset_dims, update_window_dims.
  IntList collapsed = {};  // collapsed_slice_dims, inserted_window_dims.
  IntList index_map = {};  // start_index_map, scatter_dims_to_operand_dims.
  IntList operand_batching = {};
  IntList indices_batching = {};
  int64_t vector_dimension = 0;
};

// `flags` may say that the indices are sorted or unique. A scatter takes an array or a tuple.
Value Gather(const Value& x, const Value& indices, const IndexDimensions& dimensions,
             IntSpan slice_sizes, Attributes flags = {});
Value Scatter(const Value& x, const Value& indices, const Value& updates,
              const IndexDimensions& dimensions, const Combiner& combiner, Attributes flags = {});
// A scatter of single elements: `coordinates` has an array like `updates` for each dimension of
// `x`.
Value ScatterElements(const Value& x, const Values& coordinates, const Value& updates,
                      const Combiner& combiner, Attributes flags = {});

// A valid gather or scatter with static shapes, seen as a list of windows into its operand: one for
// each index vector. "Rows" are the windows one after another: [count(), window_sizes()...].
class IndexedWindows {
 public:
  explicit IndexedWindows(const Instruction& instruction);

  // The arrays that a scatter updates, and its updates: each an array, or a tuple of them.
  Value operands() const;
  Value updates() const;

  // The indices and dimension numbers of the same operation without batching dimensions: each
  // vector starts with its own coordinates in those.
  const Value& indices() const { return indices_; }
  const IndexDimensions& dimensions() const { return dimensions_; }
  // What the instruction promises about its indices, as far as it holds for these.
  Attributes flags() const { return flags_; }

  int64_t count() const { return count_; }
  // The indices as [count(), length of a vector].
  const Value& vectors() const { return vectors_; }
  // One for each dimension of the operand.
  IntSpan window_sizes() const { return window_sizes_; }
  Dimensions row_sizes() const { return Concatenated({count_}, window_sizes_); }
  // The dimension numbers that go with vectors() and with rows.
  IndexDimensions RowDimensions() const;

  // Where window `i` starts, before any clamping: for each dimension of the operand, a plain 0 or
  // a scalar whose type can count all of the operand's sizes.
  Values Starts(const Value& i) const;

  // From rows to the form of a gather's result, and from that of a scatter's updates to rows.
  Value FromRows(const Value& rows) const;
  Value ToRows(const Value& updates) const;

 private:
  void JoinBatchingDimensions();

  const Instruction& instruction_;
  IndexDimensions dimensions_;
  Value indices_;
  Value vectors_;
  Attributes flags_;
  int64_t count_ = 0;
  Dimensions window_sizes_;
  Dimensions sizes_;  // Of the result or the updates,
  Dimensions order_;  // and their dimensions with the window's last.
};

}  // namespace hlo
