// Lowers sort to a loop over the rounds of a sorting network: Batcher's merge exchange, which takes
// any length n and about log²(n) / 2 rounds. Each element carries its first place, which breaks
// ties, so the sort is stable.

#include <bit>

#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// The last array of `a` and of `b` holds the places.
Value SortsBefore(Computation* less, const Values& a, const Values& b) {
  const auto compare = [less](const Values& x, const Values& y) {
    Values arguments;
    for (size_t k = 0; k + 1 < x.size(); ++k) arguments.insert(arguments.end(), {x[k], y[k]});
    return ApplyToElements(less, arguments);
  };
  const Value is_less = compare(a, b);
  return Select(is_less == compare(b, a), a.back() < b.back(), is_less);
}

// Puts each element that `leads` in order with the one that lies `distance` further along `d`.
Value OrderPairs(const Value& arrays, Computation* less, int64_t d, const Value& leads,
                 const Value& distance) {
  const int64_t n = leads.size(d);
  const auto ahead = [&](Value x) {
    return DynamicSliceIn(PadIn(x, 0, d, {.high = n}), d, distance, n);
  };
  const auto behind = [&](Value x) {
    return DynamicSliceIn(PadIn(x, 0, d, {.low = n}), d, n - distance, n);
  };
  const Value partners = EachOf(arrays, ahead);
  const Value swaps = leads & SortsBefore(less, Unpack(partners), Unpack(arrays));
  return SelectEach(swaps, partners, SelectEach(behind(swaps), EachOf(arrays, behind), arrays));
}

Value ExpandSort(Instruction& sort) {
  if (SideEffects().Has(sort)) return Unsupported("its comparator has a side effect");
  const Values operands = OperandsOf(sort);
  const int64_t d = sort.Get(attr::kDimensions)[0];
  const int64_t n = operands[0].size(d);
  if (n < 2 || operands[0].shape().element_count() == 0) return PackLike(sort.shape(), operands);

  const int64_t levels = std::bit_width<uint64_t>(n - 1);
  const Value place = Iota(IndexTypeFor(2 * n), operands[0].sizes(), d);
  const Value line = Iota(place.type(), {n}, 0);
  const Value top = Scalar(place.type(), int64_t{1} << (levels - 1));
  // For each power of two p from the top down, one round pairs elements that are p apart. One more
  // follows for each greater power q, with elements that are q - p apart.
  const Value initial = Tuple(Joined({top, top}, Joined(operands, {place})));
  const Values sorted = Unpack(For(levels * (levels + 1) / 2, initial, [&](Value, Value state) {
    const Values all = Unpack(state);
    const Value& p = all[0];
    const Value& half_q = all[1];
    const Value is_first = half_q == top;
    const Value distance = Select(is_first, p, half_q + half_q - p);
    const Value leads = (((line & p) == 0) == is_first) & (line < n - distance);
    const Value arrays = OrderPairs(Tuple({all.begin() + 2, all.end()}), sort.callee(), d,
                                    Broadcast(leads, place.sizes(), {d}), distance);
    const Value is_last = half_q == p;
    return Tuple(
        Joined({Select(is_last, p >> 1, p), Select(is_last, top, half_q >> 1)}, Unpack(arrays)));
  }));
  if (const Value error = FirstError(sorted); !error.is_null()) return error;
  return PackLike(sort.shape(), {sorted.begin() + 2, sorted.end() - 1});
}

PassResult RunSortExpander(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kSort}, ExpandSort);
}

}  // namespace

PassInfo DescribeSortExpander() {
  return DescribePass("sort-expander", "Lowers sort to a loop over a sorting network.",
                      RunSortExpander)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
