// A running sum or the like, written as one reduce-window, takes quadratic time. This scans within
// blocks, scans the totals of the blocks, and combines the two.

#include "lib/build/monoid.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

struct ReduceWindowRewriterOptions {
  int64_t base_length = 16;
};

absl::Status CheckBaseLength(const ReduceWindowRewriterOptions& options) {
  return options.base_length >= 2 ? absl::OkStatus() : Error("base_length must be at least 2");
}

// Along the last dimension of `x`, which is an array or a tuple of them.
Value ScanInBlocks(const Monoid& monoid, Value x, int64_t block, bool from_end) {
  const Value model = Unpack(x)[0];
  const int64_t last = model.rank() - 1;
  const int64_t length = model.size(-1);
  const int64_t blocks = (length - 1) / block + 1;
  const Dimensions blocked = Concatenated(SizesWith(model, -1, blocks), {block});
  const auto pad = [&](Value arrays, PaddingDimension padding) {
    Values parts = Unpack(arrays);
    const Values fills = Unpack(monoid.identity());
    for (size_t k = 0; k < parts.size(); ++k) parts[k] = PadIn(parts[k], fills[k], -1, padding);
    return Pack(parts);
  };
  const auto scan = [&](Value arrays, int64_t d, int64_t size) {
    return ReduceWindow(arrays, monoid.identity(), RunningWindow(d + 1, d, size, from_end),
                        monoid.combiner());
  };

  const Value cut = EachOf(pad(x, {.high = blocks * block - length}),
                           [&](Value a) { return Reshape(a, blocked); });
  const Value within = scan(cut, last + 1, block);
  const int64_t end = from_end ? 0 : block - 1;
  const Value totals = EachOf(within, [&](Value a) {
    return Squeeze(SliceIn(a, -1, {end, end + 1}), -1);
  });
  const int64_t shift = from_end ? -1 : 1;
  const Value others = EachOf(pad(scan(totals, last, blocks), {shift, -shift}), [&](Value a) {
    return Broadcast(a, blocked, Sequence(0, last + 1));
  });
  return EachOf(from_end ? monoid.combiner()(within, others) : monoid.combiner()(others, within),
                [&](Value a) {
                  return SliceIn(Reshape(a, SizesWith(model, -1, blocks * block)), -1, {0, length});
                });
}

// Backends tile two dimensions, so a vector becomes a column.
Value OnColumns(const Instruction& reduction) {
  Values operands = OperandsOf(reduction);
  for (size_t i = 0; i < operands.size() / 2; ++i) operands[i] = ExpandDim(operands[i], -1);
  const Window window = {reduction.Get(attr::kWindow)[0], {}};
  return EachOf(Apply(Opcode::kReduceWindow, operands, Attributes().With(attr::kWindow, window), {},
                      {{reduction.callee()}}),
                [](Value column) { return Squeeze(column, -1); });
}

Value RewriteRunningWindow(const Instruction& running, int64_t block) {
  const Shape input = running.operand(0)->shape();
  for (int64_t d = 0; d < input.rank() && input.element_count() != 0; ++d) {
    for (const bool from_end : {false, true}) {
      if (input.dimension(d) <= block ||
          running.Get(attr::kWindow) !=
              RunningWindow(input.rank(), d, input.dimension(d), from_end)) {
        continue;
      }
      const Monoid monoid(running);
      const Value rows = EachOf(monoid.inputs(), [&](Value a) { return MoveDim(a, d, -1); });
      const Value scanned = monoid.Results(ScanInBlocks(monoid, rows, block, from_end));
      return PackLike(running.shape(),
                      Unpack(EachOf(scanned, [&](Value a) { return MoveDim(a, -1, d); })));
    }
  }
  return input.rank() == 1 ? OnColumns(running) : Value();
}

PassResult RunReduceWindowRewriter(Module& module, const PassContext& context,
                                   const ReduceWindowRewriterOptions& options) {
  return Lower(module, context, {Opcode::kReduceWindow}, [&](Instruction& running) {
    return RewriteRunningWindow(running, options.base_length);
  });
}

}  // namespace

PassInfo DescribeReduceWindowRewriter() {
  return DescribePass<ReduceWindowRewriterOptions>(
      "reduce-window-rewriter", "Splits long running sums and the like into blocks.",
      RunReduceWindowRewriter,
      {{"base_length", &ReduceWindowRewriterOptions::base_length, "The length of a block.",
        /*sample=*/"2"}},
      CheckBaseLength);
}

}  // namespace hlo
