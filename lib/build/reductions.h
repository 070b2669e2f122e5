// Operations that apply a function of scalars. Where one works on several arrays at once, they, the
// initial values, the function's arguments and the result are each a Tuple.

#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <utility>

#include "absl/functional/function_ref.h"
#include "lib/build/value.h"

namespace hlo {

// A function of two scalars: an opcode, a computation, or a lambda. Of outer values, a lambda may
// use only constants.
class Combiner {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  Combiner(Opcode opcode);
  Combiner(Computation* computation) : computation_(computation) {}
  template <std::invocable<Value, Value> Lambda>
  Combiner(Lambda lambda) : lambda_(std::move(lambda)) {}
  // NOLINTEND(google-explicit-constructor)

  // On whole arrays, element by element.
  Value operator()(const Value& a, const Value& b) const;

  // The parameters are all of a and then all of b or, as a sort wants them, in pairs.
  enum class Order : uint8_t { kBySide, kInPairs };
  // For the elements of `arrays`.
  Callee ToCalleeFor(const Values& arrays, Order order = Order::kBySide) const;

 private:
  Computation* computation_ = nullptr;
  std::function<Value(const Value&, const Value&)> lambda_;
  std::string_view name_ = "combiner";
};

Value Reduce(const Value& x, const Value& initial, IntSpan dimensions, const Combiner& combiner);
Value Sum(const Value& x, IntSpan dimensions);
Value Any(const Value& x, IntSpan dimensions);
Value All(const Value& x, IntSpan dimensions);
// The sum along one dimension, which stays, with size 1.
Value SumIn(const Value& x, int64_t dimension);

Value ReduceWindow(const Value& x, const Value& initial, Window window, const Combiner& combiner);

// For each element, itself and all before it along one dimension of `size`; or all after it.
Window RunningWindow(int64_t rank, int64_t dimension, int64_t size, bool from_end = false);

// Along one dimension, and stable.
Value Sort(const Value& x, int64_t dimension, const Combiner& less);

// The results of a computation of scalars at each place of `arrays`, one for each parameter. It is
// spelled out on the arrays if it is elementwise throughout, and is otherwise a call or a `map`.
Value ApplyToElements(Computation* computation, const Values& arrays);

}  // namespace hlo
