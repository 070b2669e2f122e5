// Sorting by keys that are a permutation, as in argsort(argsort(x)), is a scatter.

#include "lib/build/indexing.h"
#include "lib/types/integer_range.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// Whether `keys` is what an iota became in a sort along `dimension`.
bool IsSortedIota(Instruction& keys, int64_t dimension) {
  Capture sort;
  if (!Matches(keys, match::GetTupleElement(match::Both(sort, match::Op{Opcode::kSort}())))) {
    return false;
  }
  const Instruction& iota = *sort->operand(keys.Get(attr::kIndex));
  return sort->Get(attr::kDimensions)[0] == dimension && iota.Is(Opcode::kIota) &&
         iota.Get(attr::kIotaDimension) == dimension && IsInteger(iota.element_type()) &&
         iota.shape().dimension(dimension) - uint64_t{1} <= IntegerRange(iota.element_type()).max();
}

bool ComparesFirstPairByLess(const Computation& comparator) {
  Capture a(comparator.parameter(0));
  Capture b(comparator.parameter(1));
  return Matches(*comparator.root(), match::Compare(a, b)) &&
         comparator.root()->Get(attr::kDirection) == Direction::kLt;
}

bool SortsByPermutation(const Instruction& sort) {
  return sort.operand_count() == 2 &&
         IsSortedIota(*sort.operand(0), sort.Get(attr::kDimensions)[0]) &&
         ComparesFirstPairByLess(*sort.callee());
}

Value ScatterByPermutation(const Instruction& sort) {
  if (!SortsByPermutation(sort)) return {};  // An earlier scatter may have replaced its keys.
  const int64_t dimension = sort.Get(attr::kDimensions)[0];
  const Value keys = sort.operand(0);
  const Value values = sort.operand(1);
  const ElementType type = IndexTypeFor(Largest(keys.sizes()));
  Values coordinates;
  for (int64_t d = 0; d < keys.rank(); ++d) {
    coordinates.push_back(d == dimension ? Convert(keys, type) : Iota(type, keys.sizes(), d));
  }
  return Tuple({Iota(keys.type(), keys.sizes(), dimension),
                ScatterElements(
                    ZerosLike(values), coordinates, values,
                    [](Value /*old*/, Value update) { return update; },
                    Attributes().With(attr::kUniqueIndices, true))});
}

PassResult RunPermutationSortSimplifier(Module& module, const PassContext& context) {
  return Expander{
      .matches = SortsByPermutation, .opcodes = {Opcode::kSort}, .lower = ScatterByPermutation}
      .Run(module, context);
}

}  // namespace

PassInfo DescribePermutationSortSimplifier() {
  return DescribePass("permutation_sort_simplifier",
                      "Turns a sort by a permutation into a scatter.", RunPermutationSortSimplifier)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
