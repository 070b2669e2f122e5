// Lowers ragged-dot to one dot that works on all groups, and masks. Work and memory grow by the
// number of groups.

#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// Where each group begins and ends along the ragged dimension.
class RaggedGroups {
 public:
  RaggedGroups(Value sizes, int64_t length) : count_(sizes.size(-1)) {
    const ElementType type = length < INT32_MAX / count_ && BitWidth(sizes.type()) <= 32 &&
                                     sizes.type() != ElementType::kU32
                                 ? ElementType::kS32
                                 : ElementType::kS64;
    sizes = Min(Max(Convert(sizes, type), 0), length);
    ends_ =
        ReduceWindow(sizes, 0, RunningWindow(sizes.rank(), sizes.rank() - 1, count_), Opcode::kAdd);
    begins_ = ends_ - sizes;
  }

  // `x` with one more dimension, for the groups.
  Value ForEachGroup(Value x) const {
    return Broadcast(x, Concatenated(x.sizes(), {count_}), Sequence(0, x.rank()));
  }

  // Zero outside of each group, the groups being along dimension `groups` of `x`. `outer` lists the
  // dimensions of `x` that the group sizes may have too, up to the ragged one, `position` among
  // them.
  Value Masked(Value x, IntSpan outer, int64_t position, int64_t groups) const {
    const Dimensions places = Concatenated(outer.first(ends_.rank() - 1), {groups});
    const Value i = Iota(ends_.type(), x.sizes(), outer[position]);
    return Select(
        (i >= Broadcast(begins_, x.sizes(), places)) & (i < Broadcast(ends_, x.sizes(), places)), x,
        0);
  }

 private:
  int64_t count_;
  Value begins_;
  Value ends_;
};

// A mask is put on what has been multiplied or on both factors, so that no infinity meets its
// zeros.
Value ExpandRaggedDot(const Instruction& dot) {
  const Value lhs = dot.operand(0);
  const Value rhs = dot.operand(1);
  const Value sizes = dot.operand(2);
  if (Product(lhs.sizes()) == 0 || Product(sizes.sizes()) == 0) return Splat(dot.shape(), 0);
  DotDimensions d = {dot.Get(attr::kLhsBatchDims), dot.Get(attr::kLhsContractingDims),
                     dot.Get(attr::kRhsBatchDims), dot.Get(attr::kRhsContractingDims)};
  const auto multiply = [&](Value a, Value b) {
    return Dot(a, b, d, dot.element_type(),
               Attributes().With(attr::kOperandPrecision, dot.Get(attr::kOperandPrecision)));
  };
  const int64_t ragged = dot.Get(attr::kLhsRaggedDims)[0];
  const RaggedGroups groups(sizes, lhs.size(ragged));

  if (Contains(d.lhs_contracting, ragged)) {
    const Dimensions outer = Concatenated(d.lhs_batch, d.lhs_contracting);
    const int64_t position = PositionOf(outer, ragged);
    const Value a = groups.Masked(groups.ForEachGroup(lhs), outer, position, lhs.rank());
    const Value b =
        groups.Masked(groups.ForEachGroup(rhs), Concatenated(d.rhs_batch, d.rhs_contracting),
                      position, rhs.rank());
    d.lhs_batch.insert(d.lhs_batch.begin(), lhs.rank());
    d.rhs_batch.insert(d.rhs_batch.begin(), rhs.rank());
    return multiply(a, b);
  }

  // The product starts with the left side's other dimensions.
  const Dimensions outer =
      Concatenated(d.lhs_batch, OtherDimensions(lhs.rank(), d.lhs_batch, d.lhs_contracting));
  Value products = multiply(lhs, rhs);
  int64_t along = products.rank();
  if (Contains(d.lhs_batch, ragged)) {
    products = groups.ForEachGroup(products);
  } else {
    along =
        std::ssize(outer) + PositionOf(OtherDimensions(rhs.rank(), d.rhs_batch, d.rhs_contracting),
                                       dot.Get(attr::kRhsGroupDims)[0]);
  }
  return Sum(
      groups.Masked(products, Sequence(0, std::ssize(outer)), PositionOf(outer, ragged), along),
      {along});
}

PassResult RunRaggedDotRewriter(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kRaggedDot}, ExpandRaggedDot);
}

}  // namespace

PassInfo DescribeRaggedDotRewriter() {
  return DescribePass("ragged_dot_rewriter", "Lowers ragged-dot to a dot and masks.",
                      RunRaggedDotRewriter);
}

}  // namespace hlo
