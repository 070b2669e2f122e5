// A reducer with an identity, so that a reduction can be cut into parts and padded.

#pragma once

#include "lib/build/reductions.h"

namespace hlo {

// The initial value of a reduction need not be neutral, so it must enter just once. If the reducer
// has no known identity, each element is paired with a pred that says whether it is there.
class Monoid {
 public:
  // Of a reduce or a reduce-window.
  explicit Monoid(const Instruction& reduction);

  // The inputs of the reduction, as elements of the monoid: an array, or a tuple of arrays.
  const Value& inputs() const { return inputs_; }
  const Value& identity() const { return identity_; }
  const Combiner& combiner() const { return combiner_; }
  // Back from elements of the monoid, none of which is the identity alone.
  Value Plain(const Value& elements) const;
  // The same, with the initial value combined in.
  Value Results(const Value& elements) const;

 private:
  Combiner reducer_;
  Combiner combiner_;
  Value initial_;
  Value inputs_;
  Value identity_;
  bool has_flags_ = false;
};

}  // namespace hlo
