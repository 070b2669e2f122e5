// Another arrangement of an array's elements, and the instructions that can work in it for free.

#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "lib/ir/module.h"

namespace hlo {

// Arrays of sizes `from`, as a reshape or a transpose would make them.
struct View {
  // What `rearrangement`, a reshape or a transpose, makes of its operand.
  static View After(const Instruction& rearrangement);
  // What it made its own value from.
  static View Before(const Instruction& rearrangement);

  Opcode opcode() const { return permutation.empty() ? Opcode::kReshape : Opcode::kTranspose; }
  Shape Of(const Instruction& x) const { return Shape::Array(x.element_type(), to); }
  // Of the instruction that leads into the view, and of the one that leads out.
  Attributes Entering() const;
  Attributes Leaving() const;

  friend bool operator==(const View& a, const View& b) {
    return a.from == b.from && a.to == b.to && a.permutation == b.permutation;
  }
  template <typename H>
  friend H AbslHashValue(H state, const View& view) {
    return H::combine(std::move(state), view.from, view.to, view.permutation);
  }

  absl::Span<const int64_t> from;
  absl::Span<const int64_t> to;
  Dimensions permutation = {};    // Empty for a reshape.
  bool may_regroup_sums = false;  // Whether a reduce may read it even if that changes the rounding.
};

// Whether `x` may be given another shape: it is plain, and no annotation describes its elements.
bool MayChangeShape(const Instruction& x);

// The dimension numbers with which `x`, on the same operands, gives its value in `view`, if any do.
std::optional<Dimensions> DimensionsToProduce(const Instruction& x, const View& view);

// Those with which `x` gives the same value if its first operand comes in `view`.
std::optional<Dimensions> DimensionsToConsume(const Instruction& x, const View& view);

// Either of them as attributes, which take much longer to make.
Attributes AttributesOf(Opcode opcode, const Dimensions& dimensions);

}  // namespace hlo
