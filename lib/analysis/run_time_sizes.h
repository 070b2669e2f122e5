// Which values depend on a size that is set at run time.
//
// Such a size stays with an array even where later shapes have no `<=`: the `f32[4] negate` of an
// `f32[<=4]` has as many live elements as its operand. So a shape alone does not show that the
// sizes in it may be computed with, or that a value may stand for another of the same shape.

#pragma once

#include <cstdint>
#include <vector>

#include "lib/ir/module.h"

namespace hlo {

// False if no run-time size starts in this computation. It takes constant time.
bool MayGiveRunTimeSize(const Computation* computation);

// A snapshot, made in linear time, that holds until Module::Compact. It errs toward true: a tuple
// counts as a whole, and a computation is judged for all of its callers at once.
class RunTimeSizes {
 public:
  // kUnmarked counts only the sizes that may have lost their `<=`.
  enum class Which : uint8_t { kAll, kUnmarked };

  explicit RunTimeSizes(const Module& module, Which which = Which::kAll);

  // False if all sizes in the module are static.
  bool any() const { return !affected_.empty(); }

  // Whether `x` has a run-time size, or is computed from something that has. Where this is false,
  // it is false for the operands too. Unless the whole module is static, it is true for what was
  // added after the snapshot.
  bool Affect(const Instruction& x) const { return any() && Lookup(x); }

 private:
  bool Lookup(const Instruction& x) const;

  std::vector<std::vector<bool>> affected_;  // By computation id, then by instruction id.
};

}  // namespace hlo
