// Lowers reduce-window to its reducer on whole arrays, once for each place in the window. A running
// sum or the like takes only a logarithmic number of such steps.

#include <bit>

#include "lib/build/monoid.h"
#include "lib/build/windows.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// In each round, an element takes in the total that lies 1, 2, 4 and so on places before it.
Value RunningTotals(const Value& x, const Combiner& reducer, int64_t d, bool from_end) {
  const Value model = Unpack(x)[0];
  const int64_t n = model.size(d);
  const Value place = Iota(IndexTypeFor(2 * n), model.sizes(), d);
  return For(std::bit_width<uint64_t>(n - 1), x, [&](Value round, Value totals) {
    const Value distance = 1 << Convert(round, place.type());
    const Value others = EachOf(totals, [&](Value a) {
      return from_end ? DynamicSliceIn(PadIn(a, 0, d, {.high = n}), d, distance, n)
                      : DynamicSliceIn(PadIn(a, 0, d, {.low = n}), d, n - distance, n);
    });
    return from_end ? SelectEach(place < n - distance, reducer(totals, others), totals)
                    : SelectEach(place >= distance, reducer(others, totals), totals);
  });
}

// `x` and `initial` have the reducer's types.
Value ReduceEachWindow(const Instruction& reduction, const Value& x, const Value& initial,
                       IntSpan outputs) {
  const Combiner reducer = reduction.callee();
  const Window& window = reduction.Get(attr::kWindow);
  const Dimensions inputs = Concatenated(Unpack(x)[0].sizes(), {});
  const Value start = EachOf(initial, [&](Value a) { return BroadcastTo(a, outputs); });
  if (Product(inputs) == 0 || Product(outputs) == 0) return start;
  for (int64_t d = 0; d < std::ssize(inputs); ++d) {
    for (const bool from_end : {false, true}) {
      if (inputs[d] > 2 && window == RunningWindow(std::ssize(inputs), d, inputs[d], from_end)) {
        return reducer(start, RunningTotals(x, reducer, d, from_end));
      }
    }
  }

  const Windows windows(window, 0, inputs, outputs);
  const Value identity = Monoid(reduction).identity();
  const bool has_identity = identity.shape().is_array();
  const Value padded =
      EachOf(x, [&](Value a) { return windows.Padded(a, has_identity ? identity : Value(0)); });
  if (has_identity && windows.are_tiles()) {
    return Reduce(windows.Tiled(padded), initial, windows.TapDimensionsOfTiled(), reducer);
  }
  return ForEachIndex(windows.taps(), start, [&](const Values& tap, const Value& totals) {
    const Value next =
        reducer(totals, EachOf(padded, [&](Value a) { return windows.AtTap(a, tap); }));
    if (has_identity || !windows.has_holes()) return next;
    return SelectEach(windows.RealAtTap(tap, outputs), next, totals);
  });
}

Value ExpandReduceWindow(Instruction& reduction) {
  if (SideEffects().Has(reduction)) return Unsupported("its reducer has a side effect");
  const int64_t count = reduction.operand_count() / 2;
  Values arrays;
  Values initials;
  for (int64_t i = 0; i < count; ++i) {
    const ElementType type = reduction.callee()->parameter(i)->element_type();
    arrays.push_back(Convert(reduction.operand(i), type));
    initials.push_back(Convert(reduction.operand(count + i), type));
  }
  const Shape& shape = reduction.shape();
  const IntSpan outputs = (shape.is_tuple() ? shape.element(0) : shape).dimensions();
  const Value totals = ReduceEachWindow(reduction, Pack(arrays), Pack(initials), outputs);
  return PackLike(shape, Unpack(totals));
}

PassResult RunReduceWindowExpander(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kReduceWindow}, ExpandReduceWindow);
}

}  // namespace

PassInfo DescribeReduceWindowExpander() {
  return DescribePass("reduce-window-expander", "Lowers reduce-window to slices and its reducer.",
                      RunReduceWindowExpander);
}

}  // namespace hlo
