// Makes several small collectives of one kind one that has a tuple result: a pass for each kind.

#include <algorithm>
#include <optional>
#include <tuple>
#include <vector>

#include "lib/analysis/batches.h"
#include "lib/analysis/conventions.h"
#include "lib/analysis/reducers.h"
#include "lib/rewrite/editor.h"
#include "lib/types/storage.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

struct CombinerOptions {
  int64_t max_bytes = 1024;
  int64_t max_count = 1024;
};

// What collectives must agree in: attributes, having a channel, pins, and for reductions the
// reducer and the types.
using CombinerKey =
    std::tuple<Attributes, bool, size_t, std::optional<Opcode>, std::vector<ElementType>>;

std::optional<CombinerKey> CombinerKeyOf(const Instruction& collective, Editor& editor) {
  if (collective.operand_count() != 1 || !collective.shape().is_array() || collective.is_opaque() ||
      collective.has_control_edges() ||
      (editor.after_backend() && MayBeOverwritten(*collective.operand(0)))) {
    return std::nullopt;
  }
  const bool reduces = !collective.callees().empty();
  const std::optional<Opcode> reducer =
      reduces ? ReducerOpcode(*collective.callee()) : std::nullopt;
  if (reduces && !reducer) return std::nullopt;
  std::vector<ElementType> types;
  if (reduces) types = {collective.element_type(), collective.callee()->root()->element_type()};
  return CombinerKey(collective.attributes().Without(attr::kChannelId),
                     collective.Has(attr::kChannelId), HashOfPins(collective), reducer,
                     std::move(types));
}

void CombineBatch(InstructionSpan batch, Editor& editor) {
  std::vector<Instruction*> operands;
  std::vector<Shape> shapes;
  std::vector<Interned<Sharding>> shardings;
  for (const Instruction* member : batch) {
    operands.push_back(member->operand(0));
    shapes.push_back(member->shape());
    shardings.push_back(member->sharding());
  }
  const Instruction& first = *batch[0];
  Rewriter& b = editor.At(*batch.back());
  Instruction* combined = b.Derive(
      b.Add({first.opcode(), Shape::Tuple(shapes), operands, first.attributes(), first.callees()}),
      first);
  combined->set_sharding(JoinShardings(shardings, combined->shape()));
  for (size_t i = 0; i < batch.size(); ++i) {
    editor.ReplaceAsIs(*batch[i], editor.At(*batch[i]).GetTupleElement(combined, i),
                       {.keep_operands = true});
  }
}

void Combine(Opcode opcode, Computation& computation, const CombinerOptions& options,
             Editor& editor) {
  absl::flat_hash_map<CombinerKey, int64_t> numbers;
  std::vector<int64_t> keys(computation.id_bound(), kNoBatchKey);
  for (const Instruction* x : computation.instructions()) {
    if (!x->Is(opcode) || ByteSize(x->shape()) > options.max_bytes) continue;
    if (const std::optional<CombinerKey> key = CombinerKeyOf(*x, editor)) {
      keys[x->id()] = numbers.emplace(*key, numbers.size()).first->second;
    }
  }
  int64_t bytes_left = 0;
  const auto admits = [&](InstructionSpan batch, const Instruction& next) {
    bytes_left =
        (batch.size() == 1 ? options.max_bytes : bytes_left) - ByteSize(batch.back()->shape());
    return std::ssize(batch) < options.max_count && ByteSize(next.shape()) <= bytes_left;
  };
  for (const std::vector<Instruction*>& batch : FindBatches(computation, keys, admits))
    CombineBatch(batch, editor);
}

template <Opcode kOpcode>
PassResult RunCombiner(Module& module, const PassContext& context, const CombinerOptions& options) {
  Editor editor(module, context);
  // Those pair up with the collectives of other modules by their order.
  bool is_constrained = false;
  editor.ForEach(Walk::Everywhere({kOpcode}),
                 [&](Instruction& x) { is_constrained |= x.Get(attr::kConstrainLayout); });
  editor.ForEachComputation({{kOpcode}}, [&](Computation& computation) {
    if (!is_constrained && !computation.MayHave(Opcode::kDomain))
      Combine(kOpcode, computation, options, editor);
  });
  return editor.Finish();
}

template <Opcode kOpcode>
PassInfo DescribeCombiner(std::string_view name, std::string_view summary) {
  return DescribePass<CombinerOptions>(
             name, summary, RunCombiner<kOpcode>,
             {{"max_bytes", &CombinerOptions::max_bytes,
               "The most bytes of results in one collective.", /*sample=*/"1000000"},
              {"max_count", &CombinerOptions::max_count, "The most operands of one collective.",
               /*sample=*/"2"}})
      .Keeping(Keeps::kValue);
}

}  // namespace

std::vector<PassInfo> DescribeCombiners() {
  return {
      DescribeCombiner<Opcode::kAllGather>("all-gather-combiner", "Combines small all-gathers."),
      DescribeCombiner<Opcode::kAllReduce>("all-reduce-combiner", "Combines small all-reduces."),
      DescribeCombiner<Opcode::kCollectivePermute>("collective-permute-combiner",
                                                   "Combines small collective-permutes."),
      DescribeCombiner<Opcode::kReduceScatter>("reduce-scatter-combiner",
                                               "Combines small reduce-scatters."),
  };
}

}  // namespace hlo
