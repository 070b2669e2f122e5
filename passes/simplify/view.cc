#include "passes/simplify/view.h"

#include <algorithm>

#include "lib/build/arrays.h"
#include "passes/simplify/dimensions.h"
#include "passes/simplify/plain.h"

namespace hlo {
namespace {

// For each dimension of the array, the one that it is in the view, or kNoDimension.
Dimensions DimensionsIn(const View& view) {
  return view.permutation.empty() ? TrackThroughReshape(view.from, view.to)
                                  : InversePermutation(view.permutation);
}

// Of a broadcast from `inner` to `outer` that gives `places` to the dimensions longer than 1.
std::optional<Dimensions> BroadcastDimensions(IntSpan inner, IntSpan outer, IntSpan places) {
  if (Contains(places, kNoDimension) || !Ascends(places)) return std::nullopt;
  return PlaceDimensions(inner, outer, places);
}

// Of a reduce from `outer` to `inner` that keeps `places` for the dimensions longer than 1.
std::optional<Dimensions> ReduceDimensions(IntSpan outer, IntSpan inner, IntSpan places) {
  if (Contains(places, kNoDimension)) return std::nullopt;
  const std::optional<Dimensions> kept = PlaceDimensions(inner, outer, places);
  return kept ? std::optional(OtherDimensions(outer.size(), *kept)) : std::nullopt;
}

// A reduce visits elements in memory order, which a row-major reshape keeps.
bool IsRowMajorReduce(const Instruction& x) {
  return x.operand_count() == 2 && x.shape().is_array() && IsRowMajor(*x.operand(0)) &&
         x.operand(0)->shape().element_count() != 0;
}

// A backend groups the terms of a sum by the dimensions that it runs over.
bool RoundsAlikeIn(const View& view, const Instruction& reduce) {
  if (ReducesInAnyOrder(reduce)) return true;
  const Dimensions places = DimensionsIn(view);
  return std::ranges::all_of(reduce.Get(attr::kDimensions), [&](int64_t d) {
    return view.from[d] == 1 || places[d] != kNoDimension;
  });
}

}  // namespace

View View::After(const Instruction& rearrangement) {
  const IntList& permutation = rearrangement.Get(attr::kDimensions);
  return {rearrangement.operand(0)->shape().dimensions(), rearrangement.shape().dimensions(),
          Dimensions(permutation.begin(), permutation.end())};
}

View View::Before(const Instruction& rearrangement) {
  return {rearrangement.shape().dimensions(), rearrangement.operand(0)->shape().dimensions(),
          InversePermutation(rearrangement.Get(attr::kDimensions))};
}

Attributes View::Entering() const { return WithDimensions(permutation); }
Attributes View::Leaving() const { return WithDimensions(InversePermutation(permutation)); }

bool MayChangeShape(const Instruction& x) {
  return !x.sharding() && !x.annotations().origin && IsPlain(x);
}

std::optional<Dimensions> DimensionsToProduce(const Instruction& x, const View& view) {
  const bool is_reshape = view.permutation.empty();
  switch (x.opcode()) {
    case Opcode::kConstant:
      if (!is_reshape || !x.literal().is_known()) break;
      return std::make_optional<Dimensions>();
    case Opcode::kReshape:
      if (!is_reshape) break;
      return std::make_optional<Dimensions>();
    case Opcode::kTranspose:
      if (is_reshape) break;
      return Pick(x.Get(attr::kDimensions), view.permutation);
    case Opcode::kIota: {
      const int64_t d = DimensionsIn(view)[x.Get(attr::kIotaDimension)];
      if (d == kNoDimension) break;
      return Dimensions{d};
    }
    case Opcode::kBroadcast:
      return BroadcastDimensions(x.operand(0)->shape().dimensions(), view.to,
                                 Pick(DimensionsIn(view), PlacesOf(x)));
    case Opcode::kReduce:
      if (!is_reshape || !IsRowMajorReduce(x) || !DifferInUnitsOnly(view.from, view.to)) {
        break;
      }
      return ReduceDimensions(x.operand(0)->shape().dimensions(), view.to, KeptNonUnits(x));
    default:
      break;
  }
  return std::nullopt;
}

std::optional<Dimensions> DimensionsToConsume(const Instruction& x, const View& view) {
  const bool is_reshape = view.permutation.empty();
  switch (x.opcode()) {
    case Opcode::kReshape:
      if (!is_reshape) break;
      return std::make_optional<Dimensions>();
    case Opcode::kTranspose:
      if (is_reshape) break;
      return Pick(DimensionsIn(view), x.Get(attr::kDimensions));
    case Opcode::kBroadcast:
      if (!is_reshape || !DifferInUnitsOnly(view.from, view.to)) break;
      return BroadcastDimensions(view.to, x.shape().dimensions(), PlacesOf(x));
    case Opcode::kReduce:
      if (!is_reshape || !IsRowMajorReduce(x) || x.operand(0) == x.operand(1)) break;
      if (!view.may_regroup_sums && !RoundsAlikeIn(view, x)) break;
      return ReduceDimensions(view.to, x.shape().dimensions(),
                              Pick(DimensionsIn(view), KeptNonUnits(x)));
    default:
      break;
  }
  return std::nullopt;
}

Attributes AttributesOf(Opcode opcode, const Dimensions& dimensions) {
  if (opcode == Opcode::kConstant || opcode == Opcode::kReshape) return {};
  if (opcode == Opcode::kIota) return Attributes().With(attr::kIotaDimension, dimensions[0]);
  return WithDimensions(dimensions);
}

}  // namespace hlo
