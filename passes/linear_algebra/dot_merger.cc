// Makes dots that share an operand one larger dot:
//
//   dot(x, a), dot(x, b)  ->  slices of dot(x, concatenate(a, b))

#include <algorithm>
#include <tuple>

#include "lib/analysis/batches.h"
#include "lib/analysis/conventions.h"
#include "lib/analysis/dot_sides.h"
#include "lib/build/build.h"
#include "lib/rewrite/editor.h"
#include "lib/types/storage.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

struct DotMergerOptions {
  int64_t max_bytes = INT64_MAX;
};

// Merges the dots that differ in operand `other` alone.
class DotMerger {
 public:
  DotMerger(Editor& editor, int64_t other, int64_t max_bytes)
      : editor_(editor), other_(other), max_bytes_(max_bytes) {}

  void Run(Computation& computation) {
    absl::flat_hash_map<Key, int64_t> numbers;
    std::vector<int64_t> keys(computation.id_bound(), kNoBatchKey);
    for (const Instruction* dot : computation.instructions()) {
      if (MayMerge(*dot))
        keys[dot->id()] = numbers.emplace(KeyOf(*dot), numbers.size()).first->second;
    }
    // Of any two, one has to be small.
    bool has_large = false;
    const auto admits = [&](InstructionSpan batch, const Instruction& dot) {
      has_large = batch.size() == 1 ? IsLarge(*batch[0]) : has_large || IsLarge(*batch.back());
      return !has_large || !IsLarge(dot);
    };
    for (const std::vector<Instruction*>& batch : FindBatches(computation, keys, admits))
      Merge(batch);
  }

 private:
  using Key = std::tuple<const Instruction*, Attributes, ElementType, ElementType>;

  Key KeyOf(const Instruction& dot) const {
    return {dot.operand(1 - other_), dot.attributes(), dot.element_type(),
            dot.operand(other_)->element_type()};
  }

  bool MayMerge(const Instruction& dot) {
    if (!dot.Is(Opcode::kDot) || dot.is_opaque() || dot.is_dead() || dot.has_control_edges() ||
        IsPinned(dot))
      return false;
    const auto may_go = [this](const Instruction* x) {
      return editor_.after_backend() && MayBeOverwritten(*x);
    };
    return SidesOf(dot)[other_].Free().size() == 1 && !editor_.HasRunTimeSize(dot) &&
           std::ranges::none_of(dot.operands(), may_go);
  }

  bool IsLarge(const Instruction& dot) const {
    return ByteSize(Shape::Tuple({dot.shape(), dot.operand(0)->shape(), dot.operand(1)->shape()})) >
           max_bytes_;
  }

  void Merge(InstructionSpan dots) {
    const Instruction& model = *dots.back();
    const int64_t free = SidesOf(model)[other_].Free()[0];
    const int64_t along =
        other_ == 0 ? std::ssize(model.Get(attr::kLhsBatchDims)) : model.shape().rank() - 1;
    Values pieces;
    for (const Instruction* dot : dots) pieces.push_back(dot->operand(other_));
    Values operands = OperandsOf(model);
    operands[other_] = Concatenate(pieces, free);
    const Shape shape = Shape::Array(model.element_type(),
                                     SizesWith(dots.back(), along, operands[other_].size(free)));
    const Value merged = editor_.At(model).Build(ApplyLike(model, operands, shape));
    int64_t start = 0;
    for (Instruction* dot : dots) {
      const int64_t size = dot->shape().dimension(along);
      if (!dot->is_removed()) editor_.Replace(*dot, SliceIn(merged, along, {start, start + size}));
      start += size;
    }
  }

  Editor& editor_;
  int64_t other_;
  int64_t max_bytes_;
};

PassResult RunDotMerger(Module& module, const PassContext& context,
                        const DotMergerOptions& options) {
  Editor editor(module, context);
  editor.ForEachComputation({{Opcode::kDot}}, [&](Computation& computation) {
    for (const int64_t other : {1, 0}) DotMerger(editor, other, options.max_bytes).Run(computation);
  });
  return editor.Finish();
}

}  // namespace

PassInfo DescribeDotMerger() {
  return DescribePass<DotMergerOptions>(
             "dot-merger", "Merges dots that share an operand.", RunDotMerger,
             {{"max_bytes", &DotMergerOptions::max_bytes,
               "Of two dots, one may have at most so many bytes of operands and result.",
               /*sample=*/"4096"}})
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
