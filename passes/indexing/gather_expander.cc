// Lowers gather to a loop of dynamic slices.

#include "lib/build/indexing.h"
#include "passes/expand/expander.h"
#include "passes/indexing/once_per_form.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

enum class GatherMode : uint8_t { kSimple, kAll };

SpellingList Spellings(GatherMode /*mode*/) {
  static constexpr std::string_view kSpellings[] = {"simple", "all"};
  return kSpellings;
}

struct GatherExpanderOptions {
  GatherMode mode = GatherMode::kSimple;
};

// One index vector in each round: its slice of the operand goes into that row of the result.
Value ExpandGather(const Instruction& gather, GatherMode mode) {
  if (gather.shape().element_count() == 0) return {};
  const IndexedWindows windows(gather);
  const Value x = gather.operand(0);
  const IntSpan slice_sizes = gather.Get(attr::kSliceSizes);
  if (mode == GatherMode::kSimple && windows.count() != 1 && slice_sizes != x.sizes()) return {};
  if (Product(slice_sizes) == 0) return Splat(gather.shape(), 0);
  if (slice_sizes == x.sizes()) return windows.FromRows(BroadcastTo(x, windows.row_sizes()));

  const Value zeros = Splat(x.type(), windows.row_sizes(), 0);
  return windows.FromRows(For(windows.count(), zeros, [&](Value i, Value rows) {
    const Value slice = DynamicSlice(x, windows.Starts(i), slice_sizes);
    return DynamicUpdateSliceIn(rows, ExpandDim(slice, 0), 0, i);
  }));
}

PassResult RunGatherExpander(Module& module, const PassContext& context,
                             const GatherExpanderOptions& options) {
  const auto expand = [&](Instruction& gather) { return ExpandGather(gather, options.mode); };
  return Lower(module, context, {Opcode::kGather}, OncePerForm(expand));
}

}  // namespace

PassInfo DescribeGatherExpander() {
  return DescribePass<GatherExpanderOptions>(
             "gather_expander", "Lowers gather to a loop of dynamic slices.", RunGatherExpander,
             {{"mode", &GatherExpanderOptions::mode,
               "simple takes only gathers that need no loop: one index, or whole operands."}})
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
