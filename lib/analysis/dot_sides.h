// The roles that a dot gives to the dimensions of its operands.

#pragma once

#include <array>

#include "lib/ir/instruction.h"
#include "lib/types/dimensions.h"

namespace hlo {

struct DotSide {
  // Neither batch nor contracting; ascending.
  Dimensions Free() const { return OtherDimensions(x->shape().rank(), batch, contracting); }
  // The same roles on `source`, in which dimension d of `x` is `sources[d]`.
  DotSide On(Instruction* source, IntSpan sources) const {
    return {source, Pick(sources, batch), Pick(sources, contracting)};
  }

  Instruction* x;
  Dimensions batch;
  Dimensions contracting;
};

// Left, then right.
using DotSides = std::array<DotSide, 2>;

DotSides SidesOf(const Instruction& dot);

// `attributes` with the four lists of dimensions that `sides` has.
Attributes WithSides(Attributes attributes, const DotSides& sides);

// Whether each side has the batch dimensions first and in order, then one contracting dimension and
// at most one free one, in either order. `dot_decomposer` gives every dot this form.
bool IsMatrixProduct(const DotSides& sides);

}  // namespace hlo
