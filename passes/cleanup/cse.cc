// Common subexpression elimination: of the instructions in a computation that give the same value,
// keeps the first.

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "lib/analysis/conventions.h"
#include "lib/analysis/equivalence.h"
#include "lib/analysis/substitution.h"
#include "lib/ir/walk.h"
#include "lib/rewrite/editor.h"
#include "passes/cleanup/merge_constants.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

struct CseOptions {
  bool is_layout_sensitive = false;
  bool ignore_control_dependencies = false;
  bool merge_iotas = false;
  bool keep_placement = true;
};

bool SameLocalOperation(const Instruction& a, const Instruction& b) {
  return a.opcode() == b.opcode() && a.attributes() == b.attributes() &&
         a.backend_config() == b.backend_config() &&
         a.annotations().proto_fields == b.annotations().proto_fields && ArePinnedAlike(a, b);
}

// Points each reader of a fusion's repeated output at the first occurrence, for dce to drop the
// rest.
bool ReadFirstOfRepeatedOutputs(const Computation& fused, bool keep_buffers) {
  const Instruction& root = *fused.root();
  if (!root.Is(Opcode::kTuple)) return false;
  const auto only_reads = [](const Instruction* user) {
    return IsView(*user) && IsOnlyRead(*user);
  };
  const Instruction& fusion = *fused.fusion();
  if (keep_buffers && (fusion.is_root() || !std::ranges::all_of(fusion.users(), only_reads))) {
    return false;
  }
  absl::flat_hash_map<const Instruction*, int64_t> first_index;
  for (int64_t i = 0; i < root.operand_count(); ++i) first_index.emplace(root.operand(i), i);
  bool changed = false;
  for (Instruction* user : fusion.users()) {
    if (!user->Is(Opcode::kGetTupleElement) || user->is_opaque()) continue;
    const int64_t index = user->Get(attr::kIndex);
    const int64_t first = first_index[root.operand(index)];
    if (first == index || fusion.shape().element(first) != fusion.shape().element(index)) {
      continue;
    }
    user->Set(attr::kIndex, first);
    changed = true;
  }
  return changed;
}

// One run over a module. A *model* is an instruction that later ones may be merged into.
class Cse {
 public:
  Cse(Editor& editor, const CseOptions& options)
      : editor_(editor),
        options_(options),
        after_backend_(options.keep_placement && editor.after_backend()) {}

  void Run(Computation& computation) {
    // Most computations are reducers, with one instruction besides their parameters.
    if (computation.instruction_count() > computation.parameter_count() + 1) {
      keeps_sources_apart_ = HasManualRegion(computation);
      MergeConstants(computation, editor_, [&](const Instruction& constant) {
        return MayShare(constant) ? ComparedShape(constant) : Shape();
      });
      MergeOperations(computation);
    }
    if (computation.is_fused()) {
      editor_.NoteChange(ReadFirstOfRepeatedOutputs(computation, after_backend_));
    }
  }

 private:
  struct Model {
    size_t hash;
    Instruction* instruction;
  };
  struct ModelHash {
    size_t operator()(const Model& model) const { return model.hash; }
  };
  struct ModelEqual {
    bool operator()(const Model& a, const Model& b) const {
      return a.hash == b.hash && cse->SameExpression(*a.instruction, *b.instruction);
    }
    Cse* cse;
  };

  void MergeOperations(Computation& computation) {
    models_.clear();
    models_.reserve(computation.instruction_count());
    variants_.clear();
    lone_callers_.clear();
    iotas_.clear();
    values_.resize(computation.id_bound());

    for (Instruction* instruction : PostOrder(computation)) {
      if (instruction->is_removed()) continue;
      values_[instruction->id()] = NewValue(*instruction);
      if (!IsCandidate(*instruction)) continue;
      Instruction* model = FindOrAddModel(instruction);
      if (model == instruction) {
        if (!iotas_.empty()) MergeIotaOperands(*instruction);
      } else if (MayMerge(*instruction, *model)) {
        Rewriter& rewriter = editor_.In(computation);
        rewriter.Redirect(instruction, model);
        // A prune spares a `-done` while its start has another user, which here is the model.
        if (!rewriter.Prune(instruction, {.bridging = options_.ignore_control_dependencies})) {
          rewriter.Remove(instruction);
        }
        editor_.NoteChange();
      }
    }
  }

  // Equal iotas count as one value, though they stay apart.
  uint32_t NewValue(const Instruction& instruction) {
    if (!instruction.Is(Opcode::kIota) || instruction.has_control_edges() ||
        instruction.is_opaque() || options_.merge_iotas || !MayShare(instruction)) {
      return instruction.id();
    }
    const std::pair key(ComparedShape(instruction), instruction.attributes());
    return iotas_.emplace(key, instruction.id()).first->second;
  }

  uint32_t ValueOf(const Instruction& user, int64_t operand) const {
    return values_[user.operand(operand)->id()];
  }

  Shape ComparedShape(const Instruction& instruction) const {
    const Shape& shape = instruction.shape();
    if (shape.is_plain() || options_.is_layout_sensitive || after_backend_) return shape;
    if (!options_.keep_placement) return shape.Plain();
    return shape.MapArrays(
        [](Shape array) { return array.layout().has_fields() ? array : array.Plain(); });
  }

  // Whether the conventions let one instruction serve the users of `value` and of an equal one.
  bool MayShare(const Instruction& value) const {
    if (keeps_sources_apart_ && value.operand_count() == 0) return false;
    if (value.Is(Opcode::kCall) && IsManualBody(*value.callee())) return false;
    if (!after_backend_ || IsView(value) || value.parent()->is_fused()) return true;
    return !value.Is(Opcode::kCopy) && !NeedsOwnBuffer(value);
  }

  bool IsCandidate(const Instruction& instruction) {
    if (instruction.operand_count() == 0 && !IsMergeableSource(instruction)) return false;
    if (instruction.has_control_edges() && !options_.ignore_control_dependencies) return false;
    if (instruction.annotations().frontend_attributes &&
        instruction.FrontendAttribute("MUST_FUSE")) {
      return false;
    }
    if (!MayShare(instruction)) return false;
    // A buffer may have only one writer.
    if (instruction.shape().holds_buffer() && !instruction.Is(Opcode::kTuple) &&
        !instruction.Is(Opcode::kGetTupleElement)) {
      return false;
    }
    return IsFunctionOfOperands(instruction) &&
           (instruction.callees().empty() || !editor_.effects().Has(instruction));
  }

  bool IsMergeableSource(const Instruction& source) const {
    if (source.Is(Opcode::kParameter) || source.Is(Opcode::kConstant)) return false;
    return source.Is(Opcode::kPartitionId) || source.Is(Opcode::kReplicaId) ||
           (source.Is(Opcode::kIota) && options_.merge_iotas) ||
           source.FrontendAttribute("_xla_cse_safe_zero_operand");
  }

  // Gives `instruction` itself if it is the first of its kind.
  Instruction* FindOrAddModel(Instruction* instruction) {
    size_t hash = HashWithoutCallees(*instruction);
    if (!instruction->callees().empty()) {
      // Classifying a callee costs its size, so that waits until a second caller could match.
      const auto [lone, is_first] = lone_callers_.emplace(hash, instruction);
      if (is_first) return instruction;
      if (Instruction* earlier = std::exchange(lone->second, nullptr)) {
        models_.insert({HashWithCallees(hash, *earlier), earlier});
      }
      hash = HashWithCallees(hash, *instruction);
    }
    Instruction* model = models_.insert({hash, instruction}).first->instruction;
    if (model == instruction || Fits(*instruction, *model)) return model;
    // Fitting is not transitive, so the table cannot decide it. Those that do not fit the first
    // model are merged only with their exact likes.
    const std::tuple key(model, WithoutMetadata(instruction->sharding()),
                         IsLayoutObserved(*instruction) ? instruction->shape() : Shape());
    return variants_.emplace(key, instruction).first->second;
  }

  static bool Fits(const Instruction& duplicate, const Instruction& model) {
    if (duplicate.sharding() && model.sharding() &&
        !SameSharding(duplicate.sharding(), model.sharding())) {
      return false;
    }
    return duplicate.shape() == model.shape() || !IsLayoutObserved(duplicate);
  }

  bool MayMerge(const Instruction& duplicate, const Instruction& model) {
    if (duplicate.is_root() && !MayBecomeRoot(model)) return false;
    const bool is_start = duplicate.Is(Opcode::kCopyStart) || duplicate.Is(Opcode::kAsyncStart);
    return !is_start || RestOfChainWillMerge(&duplicate, &model);
  }

  // A start has one done, so two chains are merged whole or not at all. The links of a chain
  // without control edges or further operands are adjacent in post-order, so those of `model` are
  // models.
  bool RestOfChainWillMerge(const Instruction* duplicate, const Instruction* model) {
    const auto is_simple = [&](const Instruction* link) {
      return link->operand_count() == 1 && !link->has_control_edges() && IsCandidate(*link);
    };
    if (duplicate->has_control_edges() || model->has_control_edges()) return false;
    while (OpensAsyncChain(*duplicate)) {
      if (duplicate->user_count() != 1 || model->user_count() == 0) return false;
      duplicate = duplicate->users()[0];
      model = model->users()[0];
      if (!is_simple(duplicate) || !is_simple(model) || !SameLocalOperation(*duplicate, *model) ||
          ComparedShape(*duplicate) != ComparedShape(*model) || !Fits(*duplicate, *model)) {
        return false;
      }
    }
    return !duplicate->is_root() || MayBecomeRoot(*model);
  }

  size_t HashWithoutCallees(const Instruction& instruction) const {
    uint64_t operands = 0;
    if (IsCommutative(instruction.opcode())) {
      const uint64_t lhs = ValueOf(instruction, 0);
      const uint64_t rhs = ValueOf(instruction, 1);
      operands = std::min(lhs, rhs) << 32 | std::max(lhs, rhs);
    } else {
      for (int64_t i = 0; i < instruction.operand_count(); ++i) {
        operands = absl::HashOf(operands, ValueOf(instruction, i));
      }
    }
    const size_t hash = absl::HashOf(instruction.opcode(), instruction.attributes(),
                                     ComparedShape(instruction), operands);
    if (instruction.backend_config().empty() && !instruction.annotations().frontend_attributes) {
      return hash;
    }
    const size_t pins = HashOfPins(instruction);
    if (instruction.backend_config().empty() && pins == 0) return hash;
    return absl::HashOf(hash, instruction.backend_config(), pins);
  }

  size_t HashWithCallees(size_t hash, const Instruction& instruction) {
    for (const Computation* callee : instruction.callees()) {
      hash = absl::HashOf(hash, classes_.Of(*callee));
    }
    return hash;
  }

  bool SameExpression(const Instruction& a, const Instruction& b) {
    const auto alike = [&](const Computation* f, const Computation* g) {
      return classes_.Of(*f) == classes_.Of(*g);
    };
    return ComparedShape(a) == ComparedShape(b) && SameLocalOperation(a, b) && SameOperands(a, b) &&
           std::equal(a.callees().begin(), a.callees().end(), b.callees().begin(),
                      b.callees().end(), alike);
  }

  bool SameOperands(const Instruction& a, const Instruction& b) const {
    if (a.operand_count() != b.operand_count()) return false;
    if (IsCommutative(a.opcode()) && ValueOf(a, 0) == ValueOf(b, 1) &&
        ValueOf(a, 1) == ValueOf(b, 0)) {
      return true;
    }
    for (int64_t i = 0; i < a.operand_count(); ++i) {
      if (ValueOf(a, i) != ValueOf(b, i)) return false;
    }
    return true;
  }

  void MergeIotaOperands(Instruction& user) {
    if (user.operand_count() < 2) return;
    absl::flat_hash_map<uint32_t, Instruction*> firsts;
    for (int64_t i = 0; i < user.operand_count(); ++i) {
      Instruction* iota = user.operand(i);
      if (!iota->Is(Opcode::kIota)) continue;
      Instruction* first = firsts.emplace(ValueOf(user, i), iota).first->second;
      if (first == iota) continue;
      user.SetOperand(i, first);
      if (iota->is_dead()) editor_.At(user).Remove(iota);
      editor_.NoteChange();
    }
  }

  Editor& editor_;
  const CseOptions options_;
  const bool after_backend_;
  ValueClasses classes_;

  // For the computation in hand.
  bool keeps_sources_apart_ = false;
  std::vector<uint32_t> values_;  // By id: the id of the first instruction that counts as the same.
  absl::flat_hash_set<Model, ModelHash, ModelEqual> models_{0, ModelHash(), ModelEqual{this}};
  absl::flat_hash_map<std::tuple<Instruction*, Interned<Sharding>, Shape>, Instruction*> variants_;
  absl::flat_hash_map<size_t, Instruction*> lone_callers_;  // Null once it is in models_.
  absl::flat_hash_map<std::pair<Shape, Attributes>, uint32_t> iotas_;
};

PassResult RunCse(Module& module, const PassContext& context, const CseOptions& options) {
  Editor editor(module, context);
  Cse cse(editor, options);
  editor.ForEachChangedComputation(Walk::Everywhere(), [&](Computation& c) { cse.Run(c); });
  return editor.Finish();
}

}  // namespace

PassInfo DescribeCse() {
  return DescribePass<CseOptions>(
             "cse", "Merges instructions that give the same value.", RunCse,
             {{"is_layout_sensitive", &CseOptions::is_layout_sensitive,
               "Keep apart values whose layouts differ."},
              {"ignore_control_dependencies", &CseOptions::ignore_control_dependencies,
               "Also merge instructions that have control edges."},
              {"merge_iotas", &CseOptions::merge_iotas, "Also merge iotas, which XLA keeps apart."},
              {"keep_placement", &CseOptions::keep_placement,
               "Keep apart tiles, memory spaces, and the buffers that a backend has separated."}})
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
