// Common subexpression elimination: of the instructions in a computation that give the same value,
// keeps the first.

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"
#include "lib/analysis/conventions.h"
#include "lib/analysis/equivalence.h"
#include "lib/analysis/substitution.h"
#include "lib/ir/walk.h"
#include "lib/rewrite/editor.h"
#include "lib/support/position_index.h"
#include "lib/support/text_hash.h"
#include "passes/cleanup/merge_constants.h"
#include "passes/cleanup/reader_lists.h"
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
      if (HasEquals(computation)) MergeOperations(computation);
    }
    if (computation.is_fused()) {
      editor_.NoteChange(ReadFirstOfRepeatedOutputs(computation, after_backend_));
    }
  }

 private:
  void ForgetModels(const Computation& computation) {
    readers_.Reset(computation);
    index_.Clear();
    models_.clear();
    variants_.clear();
    lone_callers_.clear();
    first_iotas_.clear();
    iota_values_.clear();
  }

  // Any order can tell this, and the order of creation is several times faster than a walk.
  bool HasEquals(const Computation& computation) {
    ForgetModels(computation);
    for (const Instruction* iota : computation.InstructionsWith(Opcode::kIota)) NoteIota(*iota);
    if (!iota_values_.empty()) return true;
    for (Instruction* instruction : computation.instructions()) {
      if (FirstEqual(instruction) != instruction) return true;
    }
    return false;
  }

  void MergeOperations(Computation& computation) {
    ForgetModels(computation);
    for (Instruction* instruction : PostOrder(computation)) {
      if (instruction->is_removed()) continue;
      if (instruction->Is(Opcode::kIota)) NoteIota(*instruction);
      Instruction* model = FirstEqual(instruction);
      if (model != instruction && !Fits(*instruction, *model)) {
        model = VariantOf(model, instruction);
      }
      if (model == instruction) {
        if (!iota_values_.empty()) MergeIotaOperands(*instruction);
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
  void NoteIota(const Instruction& iota) {
    if (iota.has_control_edges() || iota.is_opaque() || options_.merge_iotas || !MayShare(iota)) {
      return;
    }
    const auto [first, is_new] =
        first_iotas_.emplace(std::pair(ComparedShape(iota), iota.attributes()), iota.id());
    if (!is_new) iota_values_[iota.id()] = first->second;
  }

  // The id of the first instruction that counts as the same.
  [[gnu::always_inline]] uint32_t ValueOf(const Instruction* x) const {
    return x->Is(Opcode::kIota) ? ValueOfIota(x->id()) : x->id();
  }
  [[gnu::noinline]] uint32_t ValueOfIota(uint32_t id) const {
    const auto found = iota_values_.find(id);
    return found != iota_values_.end() ? found->second : id;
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

  // Gives `instruction` itself if it is the first of its kind, or no candidate.
  [[gnu::always_inline]] Instruction* FirstEqual(Instruction* instruction) {
    if (instruction->operand_count() == 0) {
      return IsMergeableSource(*instruction) ? FindOrAddModel(instruction) : instruction;
    }
    uint32_t newest = 0;
    for (const Instruction* x : instruction->operands()) newest = std::max(newest, ValueOf(x));
    const auto find = [this](Instruction* reader) { return FindOrAddModel(reader); };
    return readers_.Add(newest, *instruction, find) ? instruction : find(instruction);
  }

  Instruction* FindOrAddModel(Instruction* instruction) {
    if (!IsCandidate(*instruction)) return instruction;
    const uint64_t hash = HashWithoutCallees(*instruction);
    if (instruction->callees().empty()) return FindOrAdd(hash, instruction);
    // Classifying a callee costs its size, so that waits until a second caller could match.
    const auto [lone, is_first] = lone_callers_.emplace(hash, instruction);
    if (is_first) return instruction;
    if (Instruction* earlier = std::exchange(lone->second, nullptr)) {
      FindOrAdd(HashWithCallees(hash, *earlier), earlier);
    }
    return FindOrAdd(HashWithCallees(hash, *instruction), instruction);
  }

  Instruction* FindOrAdd(uint64_t hash, Instruction* instruction) {
    const uint32_t position = index_.FindOrAdd(static_cast<uint32_t>(hash), [&](uint32_t known) {
      return SameExpression(*models_[known], *instruction);
    });
    if (position == models_.size()) models_.push_back(instruction);
    return models_[position];
  }

  // Fitting is not transitive, so the table cannot decide it. Those that do not fit the first model
  // are merged only with their exact likes.
  Instruction* VariantOf(Instruction* model, Instruction* instruction) {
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

  uint64_t HashWithoutCallees(const Instruction& instruction) const {
    uint64_t operands = static_cast<uint64_t>(instruction.opcode());
    if (IsCommutative(instruction.opcode())) {
      const uint64_t lhs = ValueOf(instruction.operand(0));
      const uint64_t rhs = ValueOf(instruction.operand(1));
      operands = MixWords(operands, std::min(lhs, rhs) << 32 | std::max(lhs, rhs));
    } else {
      for (const Instruction* x : instruction.operands()) operands = MixWords(operands, ValueOf(x));
    }
    const uint64_t hash = MixWords(MixWords(operands, instruction.attributes().identity()),
                                   ComparedShape(instruction).identity());
    if (instruction.backend_config().empty() && !instruction.annotations().frontend_attributes) {
      return hash;
    }
    const size_t pins = HashOfPins(instruction);
    if (instruction.backend_config().empty() && pins == 0) return hash;
    return absl::HashOf(hash, instruction.backend_config(), pins);
  }

  uint64_t HashWithCallees(uint64_t hash, const Instruction& instruction) {
    for (const Computation* callee : instruction.callees()) {
      hash = MixWords(hash, classes_.Of(*callee));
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
    const auto same = [&](int64_t i, int64_t j) {
      return ValueOf(a.operand(i)) == ValueOf(b.operand(j));
    };
    if (IsCommutative(a.opcode()) && same(0, 1) && same(1, 0)) return true;
    for (int64_t i = 0; i < a.operand_count(); ++i) {
      if (!same(i, i)) return false;
    }
    return true;
  }

  void MergeIotaOperands(Instruction& user) {
    const auto is_iota = [](const Instruction* x) { return x->Is(Opcode::kIota); };
    if (std::ranges::count_if(user.operands(), is_iota) < 2 || !IsCandidate(user)) return;
    absl::flat_hash_map<uint32_t, Instruction*> firsts;
    for (int64_t i = 0; i < user.operand_count(); ++i) {
      Instruction* iota = user.operand(i);
      if (!is_iota(iota)) continue;
      Instruction* first = firsts.emplace(ValueOf(iota), iota).first->second;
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
  ReaderLists readers_;
  PositionIndex index_;  // Of models_.
  std::vector<Instruction*> models_;
  absl::flat_hash_map<std::tuple<Instruction*, Interned<Sharding>, Shape>, Instruction*> variants_;
  absl::flat_hash_map<uint64_t, Instruction*> lone_callers_;  // Null once it is in models_.
  absl::flat_hash_map<std::pair<Shape, Attributes>, uint32_t> first_iotas_;
  absl::flat_hash_map<uint32_t, uint32_t> iota_values_;  // By id, for those that are not the first.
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
