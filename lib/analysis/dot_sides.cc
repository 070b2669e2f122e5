#include "lib/analysis/dot_sides.h"

#include <algorithm>

namespace hlo {

DotSides SidesOf(const Instruction& dot) {
  const auto get = [&dot](AttributeKey<IntList> key) {
    return Dimensions(dot.Get(key).begin(), dot.Get(key).end());
  };
  return {{{dot.operand(0), get(attr::kLhsBatchDims), get(attr::kLhsContractingDims)},
           {dot.operand(1), get(attr::kRhsBatchDims), get(attr::kRhsContractingDims)}}};
}

Attributes WithSides(Attributes attributes, const DotSides& sides) {
  return attributes.With(attr::kLhsBatchDims, ToList(sides[0].batch))
      .With(attr::kLhsContractingDims, ToList(sides[0].contracting))
      .With(attr::kRhsBatchDims, ToList(sides[1].batch))
      .With(attr::kRhsContractingDims, ToList(sides[1].contracting));
}

bool IsMatrixProduct(const DotSides& sides) {
  return std::ranges::all_of(sides, [](const DotSide& side) {
    const int64_t batch_rank = std::ssize(side.batch);
    return side.batch == Sequence(0, batch_rank) && side.contracting.size() == 1 &&
           side.x->shape().rank() <= batch_rank + 2;
  });
}

}  // namespace hlo
