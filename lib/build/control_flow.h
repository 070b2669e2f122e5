// Loops, branches, calls and fusions, from lambdas.
//
// A lambda runs once, at once, and may use any outer value: what it needs is passed in for it. To
// carry or return several arrays, use a Tuple.

#pragma once

#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "lib/build/value.h"

namespace hlo {

// state = body(i, state) for each i from 0 up to `count`. The counter has IndexTypeFor(count).
// There is no loop for a count of 0 or 1.
Value For(int64_t count, const Value& initial,
          absl::FunctionRef<Value(const Value& i, const Value& state)> body);

Value While(const Value& initial, absl::FunctionRef<Value(const Value& state)> condition,
            absl::FunctionRef<Value(const Value& state)> body);

// Computes only the branch that the pred scalar chooses.
Value If(const Value& predicate, absl::FunctionRef<Value()> if_true,
         absl::FunctionRef<Value()> if_false);

Value Call(Computation* computation, Values arguments);
// What `body` does, in a new computation.
Value Call(std::string name, absl::FunctionRef<Value()> body);
Value Fuse(FusionKind kind, absl::FunctionRef<Value()> body);

}  // namespace hlo
