// How an array lies in memory.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "lib/support/output.h"
#include "lib/types/element_type.h"

namespace hlo {

// Sizes, dimension numbers or an index, without a heap allocation at usual ranks.
using Dimensions = absl::InlinedVector<int64_t, 6>;

struct Layout {
  // The `*` of a tile, which merges a dimension into the next.
  static constexpr int64_t kCombineDimension = INT64_MIN;

  struct Split {
    int64_t dimension = 0;
    Dimensions positions;
    friend bool operator==(const Split&, const Split&) = default;
  };

  // Row-major, with no other field.
  static Layout Descending(int64_t rank);

  // Whether anything but the order is set.
  bool has_fields() const;

  friend bool operator==(const Layout&, const Layout&) = default;

  Dimensions minor_to_major;
  std::vector<Dimensions> tiles = {};
  int64_t tail_padding = 1;
  std::optional<ElementType> index_type = {};
  std::optional<ElementType> pointer_type = {};
  int64_t element_bits = 0;
  int8_t memory_space = 0;
  std::vector<Split> splits = {};
  int64_t metadata_prefix_bytes = 0;
};

// `{1,0:T(8,128)S(1)}`.
void Print(const Layout& layout, Output& out);

}  // namespace hlo
