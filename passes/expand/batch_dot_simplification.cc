// Removes the batch dimensions of size 1 from dots:
//
//   f32[1,m,n] dot(f32[1,m,k] a, f32[1,k,n] b)  ->  reshape(f32[m,n] dot(reshape(a), reshape(b)))

#include "passes/expand/batch_dot_simplification.h"

#include <bit>
#include <cstdint>
#include <vector>

#include "lib/infer/infer.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// Some dimensions of an array, which has at most 64.
class DroppedDimensions {
 public:
  void Add(int64_t d) { bits_ |= uint64_t{1} << d; }
  bool Has(int64_t d) const { return ((bits_ >> d) & 1) != 0; }
  bool empty() const { return bits_ == 0; }

  // The number that a dimension has once these are gone.
  int64_t Renumbered(int64_t d) const {
    return d - std::popcount(bits_ & ((uint64_t{1} << d) - 1));
  }

  template <typename List>
  List Remaining(const List& dimensions) const {
    List remaining;
    for (const int64_t d : dimensions) {
      if (!Has(d)) remaining.push_back(Renumbered(d));
    }
    return remaining;
  }

  // The other dimensions keep their marks and their order in the layout.
  Shape RemovedFrom(Shape shape) const {
    Dimensions sizes;
    DynamicMask dynamic = 0;
    for (int64_t d = 0; d < shape.rank(); ++d) {
      if (Has(d)) continue;
      if (shape.is_dynamic_dimension(d)) dynamic |= DynamicMask{1} << sizes.size();
      sizes.push_back(shape.dimension(d));
    }
    return Shape::Array(shape.element_type(), sizes, dynamic, RemovedFrom(shape.layout()));
  }

  Layout RemovedFrom(Layout layout) const {
    DroppedDimensions places;  // Counted from the most major one, as a split does.
    for (size_t i = 0; i < layout.minor_to_major.size(); ++i) {
      if (Has(layout.minor_to_major.rbegin()[i])) places.Add(i);
    }
    std::erase_if(layout.splits, [&](const Layout::Split& s) { return places.Has(s.dimension); });
    for (Layout::Split& split : layout.splits) split.dimension = places.Renumbered(split.dimension);
    layout.minor_to_major = Remaining(layout.minor_to_major);
    return layout;
  }

 private:
  uint64_t bits_ = 0;
};

struct UnitBatches {
  DroppedDimensions lhs;
  DroppedDimensions rhs;
};

// A dimension `<=1` is not one of them, since its size may be 0.
UnitBatches FindUnitBatches(const Instruction& dot) {
  const Shape lhs = dot.operand(0)->shape();
  const Shape rhs = dot.operand(1)->shape();
  const IntList& lhs_batch = dot.Get(attr::kLhsBatchDims);
  const IntList& rhs_batch = dot.Get(attr::kRhsBatchDims);
  UnitBatches units;
  for (size_t i = 0; i < lhs_batch.size(); ++i) {
    if (lhs.dimension(lhs_batch[i]) == 1 && !lhs.is_dynamic_dimension(lhs_batch[i]) &&
        !rhs.is_dynamic_dimension(rhs_batch[i])) {
      units.lhs.Add(lhs_batch[i]);
      units.rhs.Add(rhs_batch[i]);
    }
  }
  return units;
}

bool HasLeadingBatchesAndOneContraction(const Instruction& dot) {
  const IntList& batch = dot.Get(attr::kLhsBatchDims);
  return IntSpan(batch) == IntSpan(Sequence(0, std::ssize(batch))) &&
         batch == dot.Get(attr::kRhsBatchDims) && dot.Get(attr::kLhsContractingDims).size() == 1;
}

Instruction* DropUnitBatches(Instruction& dot, Rewriter& b) {
  const UnitBatches units = FindUnitBatches(dot);
  const auto squeeze = [&](Instruction* x, const DroppedDimensions& dropped) {
    return b.Derive(b.Reshape(x, dropped.RemovedFrom(x->shape())), *x);
  };
  Instruction* lhs = squeeze(dot.operand(0), units.lhs);
  Instruction* rhs = squeeze(dot.operand(1), units.rhs);

  Attributes attributes = dot.attributes();
  for (const auto key : {attr::kLhsBatchDims, attr::kLhsContractingDims}) {
    attributes = attributes.With(key, units.lhs.Remaining(dot.Get(key)));
  }
  for (const auto key : {attr::kRhsBatchDims, attr::kRhsContractingDims}) {
    attributes = attributes.With(key, units.rhs.Remaining(dot.Get(key)));
  }
  // The old shape supplies the element type.
  const absl::StatusOr<Shape> inferred =
      InferShape({Opcode::kDot, dot.shape(), {lhs, rhs}, attributes});
  if (!inferred.ok()) return nullptr;
  const Shape shape =
      Shape::Array(dot.element_type(), inferred->dimensions(), inferred->dynamic_mask());
  return b.Reshape(b.Add({Opcode::kDot, shape, {lhs, rhs}, attributes}), dot.shape());
}

}  // namespace

PassResult RunBatchDotSimplification(Module& module, const PassContext& context,
                                     const BatchDotOptions& options) {
  const auto matches = [](const Instruction& dot) { return !FindUnitBatches(dot).lhs.empty(); };
  Expander expander{.matches = matches,
                    .expand = DropUnitBatches,
                    .opcodes = {Opcode::kDot},
                    .order = Expander::Order::kCreation,
                    .reads_marks = true};
  if (!options.general) expander.filter = HasLeadingBatchesAndOneContraction;
  return expander.Run(module, context);
}

PassInfo DescribeBatchDotSimplification() {
  PassInfo info =
      DescribePass<BatchDotOptions>(
          "batch-dot-simplification", "Removes the batch dimensions of size 1 from dots.",
          RunBatchDotSimplification,
          {{"general", &BatchDotOptions::general,
            "Take batch dimensions anywhere, and any number of contracting ones."}})
          .Keeping(Keeps::kValue);
  info.short_name = "batch-dot";
  return info;
}

}  // namespace hlo
