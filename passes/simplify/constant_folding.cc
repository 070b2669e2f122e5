// `constant_folding`: replaces what depends only on constants and iotas by its value.
//
// A whole constant subgraph is evaluated before anything is replaced, so only the values that the
// rest of the program reads become constants.

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "lib/analysis/by_opcode.h"
#include "lib/analysis/conventions.h"
#include "lib/build/arrays.h"
#include "lib/eval/evaluator.h"
#include "lib/rewrite/editor.h"
#include "lib/rewrite/growth.h"
#include "lib/types/literal_text.h"
#include "passes/pass_info.h"
#include "passes/simplify/foldable.h"
#include "passes/simplify/plain.h"
#include "passes/simplify/portable.h"
#include "passes/simplify/repetition.h"

namespace hlo {
namespace {

struct ConstantFoldingOptions {
  int64_t max_elements = 4096;
  int64_t max_work = 20'000'000;
};

// A value on the way to a folded one may be this many times larger than that may be.
constexpr int64_t kIntermediateFactor = 16;
// What all folded values together may add to a module, in values of the largest size.
constexpr int64_t kGrowthFactor = 64;
// Added to the work budget, so that a larger input may take longer.
constexpr int64_t kWorkPerInstruction = 250;
// The share of the work budget that one loop, conditional or call may use up.
constexpr int64_t kControlFlowShare = 40;

int64_t ElementsIn(Shape shape) {
  if (shape.is_array()) return shape.element_count();
  int64_t count = 0;
  shape.ForEachLeaf(
      [&](Shape leaf, const ShapeIndex&) { count = SaturatingAdd(count, leaf.element_count()); });
  return count;
}

// These are how a constant is best written already.
bool IsWrittenOut(const Instruction& x) {
  return x.Is(Opcode::kConstant) || x.Is(Opcode::kIota) || x.Is(Opcode::kBroadcast);
}

class ConstantFolder {
 public:
  ConstantFolder(Editor& editor, const ConstantFoldingOptions& options)
      : editor_(editor),
        options_(options),
        foldable_(editor),
        work_left_(SaturatingAdd(options.max_work,
                                 kWorkPerInstruction * editor.module().instruction_count())),
        growth_left_(kGrowthFactor * options.max_elements),
        evaluator_({.max_work = work_left_}) {}

  void Run(Computation& computation) {
    FindConstantSubgraph(computation);
    if (!MarkWanted()) return;
    for (Node& node : nodes_) {
      if (node.wanted) Evaluate(node);
    }
    for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node) {
      if (node->folds && node->value.shape()) Replace(*node);
    }
  }

 private:
  // An instruction whose value can be known.
  struct Node {
    Instruction* instruction;
    // The elements of the dense constants that nothing but it leads on from.
    int64_t owned_elements = 0;
    bool folds = false;
    bool wanted = false;  // It folds, or something that folds depends on it.
    // The users that may still need its value: to be evaluated, or because they stay.
    int64_t readers = 0;
    Literal value = {};
  };

  struct Progress {
    uint32_t node = 0;  // Its place in `nodes_`, plus one.
    uint32_t known_operands = 0;
  };

  Node* NodeOf(const Instruction& x) {
    const uint32_t node = progress_[x.id()].node;
    return node != 0 ? &nodes_[node - 1] : nullptr;
  }

  // Spreads from the sources to their users, and so lists operands first.
  void FindConstantSubgraph(const Computation& computation) {
    nodes_.clear();
    progress_.assign(computation.id_bound(), {});
    for (Instruction* source : InstructionsWithAny(Foldable::kSources, computation)) Admit(*source);
    // NOLINTNEXTLINE(modernize-loop-convert): Admit adds nodes.
    for (size_t next = 0; next < nodes_.size(); ++next) {
      for (Instruction* user : nodes_[next].instruction->users()) {
        uint32_t& known = progress_[user->id()].known_operands;
        if (known == user->operand_count()) continue;
        while (known < user->operand_count() && NodeOf(*user->operand(known)) != nullptr) ++known;
        if (known == user->operand_count() && NodeOf(*user) == nullptr) Admit(*user);
      }
    }
  }

  void Admit(Instruction& x) {
    if (x.is_dead() || !foldable_.Has(x)) return;
    const int64_t elements = ElementsIn(x.shape());
    int64_t owned = x.Is(Opcode::kConstant) ? elements : 0;
    for (const Instruction* operand : x.operands()) {
      if (const Node* node = NodeOf(*operand); node != nullptr && IsSingleUse(*operand)) {
        owned = std::max(owned, node->owned_elements);
      }
    }
    if (elements > std::max(owned, kIntermediateFactor * options_.max_elements)) return;
    const bool folds = x.shape().is_array() && !IsWrittenOut(x) &&
                       elements <= std::max(owned, options_.max_elements) &&
                       !(editor_.after_backend() && NeedsOwnBuffer(x));
    nodes_.push_back({&x, owned, folds, folds, x.user_count() + (x.is_root() ? 1 : 0)});
    progress_[x.id()].node = nodes_.size();
  }

  // Returns whether anything is.
  bool MarkWanted() {
    bool any = false;
    for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node) {
      if (!node->wanted || foldable_.IsSource(*node->instruction)) {
        any |= node->wanted;
        continue;
      }
      any = true;
      for (const Instruction* operand : node->instruction->operands()) {
        NodeOf(*operand)->wanted = true;
      }
    }
    return any;
  }

  // Leaves the value null if that fails.
  void Evaluate(Node& node) {
    const Instruction& x = *node.instruction;
    if (x.Is(Opcode::kGetDimensionSize)) {
      const int64_t size = x.operand(0)->shape().dimension(x.Get(attr::kDimensions)[0]);
      node.value = Literal::IntScalar(x.element_type(), size);
      return;
    }
    operands_.clear();
    for (const Instruction* operand : x.operands()) {
      operands_.push_back(NodeOf(*operand)->value);
      if (!operands_.back().shape()) return;
    }
    absl::StatusOr<Literal> value = x.Is(Opcode::kConstant) ? x.literal() : Interpret(x);
    if (!value.ok() || !IsPortableResult(x.opcode(), operands_, *value)) return;
    node.value = *std::move(value);
    if (node.folds && x.operand_count() <= 3) ReleaseOperands(x);
  }

  // A loop may not end, and must then not take the budget of all else with it.
  absl::StatusOr<Literal> Interpret(const Instruction& x) {
    if (!x.Is(Opcode::kWhile) && !x.Is(Opcode::kConditional) && !x.Is(Opcode::kCall)) {
      return evaluator_.Evaluate(x, operands_);
    }
    Evaluator own({.max_work = std::min(work_left_, options_.max_work / kControlFlowShare)});
    absl::StatusOr<Literal> value = own.Evaluate(x, operands_);
    work_left_ -= own.work_done();
    return value;
  }

  // Keeps a long chain from holding all of its values at once.
  void ReleaseOperands(const Instruction& x) {
    const InstructionSpan operands = x.operands();
    for (auto operand = operands.begin(); operand != operands.end(); ++operand) {
      if (std::find(operands.begin(), operand, *operand) != operand) continue;
      Node& node = *NodeOf(**operand);
      if (--node.readers == 0) node.value = Literal();
    }
  }

  // What repeats along a dimension stays a broadcast.
  void Replace(const Node& node) {
    Instruction& x = *node.instruction;
    if (x.is_removed() || x.is_dead()) return;
    const Repetition repetition = FindRepetition(node.value);
    const int64_t growth = repetition.part.shape().element_count() - node.owned_elements;
    if (!TextCanHold(repetition.part) || growth > std::max(kMaxDenseSplat, growth_left_)) return;
    if (growth > kMaxDenseSplat) growth_left_ -= growth;
    editor_.Replace(
        x, Broadcast(Constant(repetition.part), x.shape().dimensions(), repetition.dimensions));
  }

  Editor& editor_;
  const ConstantFoldingOptions options_;
  Foldable foldable_;
  int64_t work_left_;  // For control flow; `evaluator_` has as much again for all else.
  int64_t growth_left_;
  Evaluator evaluator_;

  // For the computation in hand.
  std::vector<Node> nodes_;
  std::vector<Progress> progress_;  // By instruction id.
  std::vector<Literal> operands_;
};

// The interpreter remembers the computations that it has run, so callees are finished first.
PassResult RunConstantFolding(Module& module, const PassContext& context,
                              const ConstantFoldingOptions& options) {
  Editor editor(module, context);
  ConstantFolder folder(editor, options);
  editor.ForEachComputation({{std::begin(Foldable::kSources), std::end(Foldable::kSources)}},
                            [&folder](Computation& computation) { folder.Run(computation); });
  return editor.Finish();
}

absl::Status CheckFoldingBudgets(const ConstantFoldingOptions& options) {
  constexpr int64_t kMostElements = int64_t{1} << 32;
  if (options.max_elements < 0 || options.max_elements > kMostElements) {
    return Error("option max_elements of constant_folding must be from 0 to ", kMostElements);
  }
  if (options.max_work < 0) return Error("option max_work of constant_folding must be 0 or more");
  return absl::OkStatus();
}

}  // namespace

PassInfo DescribeConstantFolding() {
  return DescribePass<ConstantFoldingOptions>(
             "constant_folding", "Replaces what depends only on constants by its value.",
             RunConstantFolding,
             {{"max_elements", &ConstantFoldingOptions::max_elements,
               "The largest constant to make, unless a larger one goes for it.", "4"},
              {"max_work", &ConstantFoldingOptions::max_work,
               "The interpreter's steps, besides 250 for each instruction.", "0"}},
             CheckFoldingBudgets)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
