// Lowers scatter to a loop of dynamic slices and updates.

#include "lib/analysis/reducers.h"
#include "lib/build/indexing.h"
#include "passes/expand/expander.h"
#include "passes/indexing/once_per_form.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

enum class ScatterMode : uint8_t { kAll, kSimple, kRacy };

SpellingList Spellings(ScatterMode /*mode*/) {
  static constexpr std::string_view kSpellings[] = {"all", "simple", "racy"};
  return kSpellings;
}

struct ScatterExpanderOptions {
  ScatterMode mode = ScatterMode::kAll;
};

bool OrderOfUpdatesMatters(const Instruction& scatter, const IndexedWindows& windows) {
  if (windows.count() == 1 || scatter.Get(attr::kUniqueIndices)) return false;
  const std::optional<Opcode> combiner = ReducerOpcode(*scatter.callee());
  if (combiner == Opcode::kMinimum || combiner == Opcode::kMaximum) return false;
  return !combiner || IsFloat(ComponentType(scatter.operand(0)->element_type()));
}

Value WindowFits(const Values& starts, IntSpan window_sizes, IntSpan sizes) {
  Value fits;
  for (size_t d = 0; d < starts.size(); ++d) {
    if (starts[d].is_number()) continue;
    Value here = starts[d] <= sizes[d] - window_sizes[d];
    if (IsSigned(starts[d].type())) here = here & (starts[d] >= 0);
    fits = fits.is_null() ? here : fits & here;
  }
  return fits.is_null() ? Scalar(ElementType::kPred, 1) : fits;
}

// One index vector in each round. A window that does not fit is read at the clamped place, and
// written back as it was.
Value ExpandScatter(const Instruction& scatter, ScatterMode mode) {
  const IndexedWindows windows(scatter);
  if (mode == ScatterMode::kSimple && windows.count() != 1) return {};
  if (mode == ScatterMode::kRacy && !OrderOfUpdatesMatters(scatter, windows)) return {};
  const IntSpan sizes = scatter.operand(0)->shape().dimensions();
  const int64_t rounds =
      Product(sizes) == 0 || Product(windows.window_sizes()) == 0 ? 0 : windows.count();
  const Value rows = windows.ToRows(windows.updates());

  const Value results = For(rounds, windows.operands(), [&](Value i, Value arrays) {
    const Values starts = windows.Starts(i);
    const Value old =
        EachOf(arrays, [&](Value x) { return DynamicSlice(x, starts, windows.window_sizes()); });
    const Value update = EachOf(rows, [&](Value x) { return Squeeze(DynamicSliceIn(x, 0, i), 0); });
    const Value combined = Combiner(scatter.callee())(old, update);
    if (!combined.ok()) return combined;
    const Value fits = WindowFits(starts, windows.window_sizes(), sizes);
    const Values before = Unpack(old);
    const Values after = Unpack(combined);
    Values updated = Unpack(arrays);
    for (size_t k = 0; k < updated.size(); ++k) {
      const Value window = Select(fits, Convert(after[k], before[k].type()), before[k]);
      updated[k] = DynamicUpdateSlice(updated[k], window, starts);
    }
    return Pack(updated);
  });
  return PackLike(scatter.shape(), Unpack(results));
}

PassResult RunScatterExpander(Module& module, const PassContext& context,
                              const ScatterExpanderOptions& options) {
  const auto expand = [&](Instruction& scatter) { return ExpandScatter(scatter, options.mode); };
  return Lower(module, context, {Opcode::kScatter}, OncePerForm(expand));
}

}  // namespace

PassInfo DescribeScatterExpander() {
  return DescribePass<ScatterExpanderOptions>(
             "scatter_expander", "Lowers scatter to a loop of dynamic slices and updates.",
             RunScatterExpander,
             {{"mode", &ScatterExpanderOptions::mode,
               "simple takes only scatters of one index, and racy those where the order could "
               "matter."}})
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
