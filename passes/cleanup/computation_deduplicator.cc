// Makes the callers of equal computations share one of them, and removes the others.

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/analysis/conventions.h"
#include "lib/analysis/equivalence.h"
#include "lib/ir/walk.h"
#include "lib/rewrite/editor.h"
#include "lib/rewrite/growth.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

struct DeduplicatorOptions {
  bool share_all = false;
};

// XLA compares computations as text, and spares itself the large ones.
constexpr int64_t kXlaMaxInstructions = 128;
constexpr int64_t kXlaMaxConstantBytes = 1024;

bool HasLargeConstants(const Computation& computation) {
  int64_t bytes = 0;
  for (const Instruction* instruction : computation.instructions()) {
    if (instruction->Is(Opcode::kConstant)) bytes += DataBytes(*instruction);
  }
  return bytes > kXlaMaxConstantBytes;
}

bool IsComparable(const Computation& computation, const DeduplicatorOptions& options) {
  if (computation.is_entry() || IsManualBody(computation)) return false;
  for (const CallSite& site : computation.call_sites()) {
    if (site.instruction->is_opaque()) return false;
    if (IsCollective(site.instruction->opcode()) && !options.share_all) return false;
  }
  return options.share_all || (computation.instruction_count() <= kXlaMaxInstructions &&
                               !HasLargeConstants(computation));
}

// No two async starts may share a callee. Theirs are still compared, since that lets the
// computations that hold them be equal.
bool BelongsToCaller(const Computation& computation) {
  return computation.async_start() != nullptr;
}

// Whether `b` repeats `a` instruction by instruction, and holds nothing that takes more to compare.
// Programs have thousands of such reducers in a row.
bool IsBareCopy(const Computation& a, const Computation& b) {
  const auto same = [](const Instruction* x, const Instruction* y) {
    const auto is_bare = [](const Instruction* i) {
      return !i->is_annotated() && i->callees().empty() && !i->Is(Opcode::kConstant);
    };
    return x->id() == y->id() && x->opcode() == y->opcode() && x->shape() == y->shape() &&
           x->attributes() == y->attributes() && is_bare(x) && is_bare(y) &&
           (!x->Is(Opcode::kParameter) || x->parameter_number() == y->parameter_number()) &&
           std::ranges::equal(x->operands(), y->operands(), {}, &Instruction::id, &Instruction::id);
  };
  return a.instruction_count() == b.instruction_count() && a.root()->id() == b.root()->id() &&
         a.execution_thread() == b.execution_thread() &&
         std::equal(a.instructions().begin(), a.instructions().end(), b.instructions().begin(),
                    same);
}

// For each computation id, the first computation that is equal to it, which may be itself.
std::vector<Computation*> FindOriginals(const Editor& editor, const DeduplicatorOptions& options) {
  const Module& module = editor.module();
  struct Candidate {
    Computation* computation = nullptr;
    uint32_t whole = 0;
  };

  std::vector<Computation*> originals(module.id_bound());
  const auto class_of = [&](const Computation& callee) { return originals[callee.id()]->id(); };
  StructureClasses classes;
  absl::flat_hash_map<std::pair<uint32_t, bool>, Candidate> candidates;
  // The largest computations mostly have no other of their size, and so need no closer look.
  absl::flat_hash_map<int64_t, int64_t> count_by_size;
  for (const Computation* computation : module.computations()) {
    ++count_by_size[computation->instruction_count()];
  }
  const Computation* previous = nullptr;
  Structure structure;  // Of `previous`.
  for (Computation* computation : CalleesFirstOrder(module)) {
    originals[computation->id()] = computation;
    if (count_by_size[computation->instruction_count()] == 1) continue;
    if (!editor.IsOnChosenThread(*computation) || !IsComparable(*computation, options)) continue;
    if (previous == nullptr || !IsBareCopy(*previous, *computation)) {
      structure = classes.Of(*computation, class_of);
      previous = computation;
    }
    const uint32_t key = options.share_all ? structure.whole : structure.outline;
    Candidate& candidate = candidates[{key, BelongsToCaller(*computation)}];
    if (candidate.whole == structure.whole) {
      originals[computation->id()] = candidate.computation;
    } else {
      candidate = {computation, structure.whole};
    }
  }
  return originals;
}

// Also removes the duplicates that belonged to its instructions.
void RemoveDuplicate(Computation* duplicate, const std::vector<Computation*>& originals,
                     Editor& editor) {
  std::vector<Computation*> pending = {duplicate};
  while (!pending.empty()) {
    Computation* computation = pending.back();
    pending.pop_back();
    for (const Instruction* instruction : computation->CallingInstructions()) {
      for (Computation* callee : instruction->callees()) {
        if (originals[callee->id()] != callee && callee->call_sites().size() == 1 &&
            BelongsToCaller(*callee)) {
          pending.push_back(callee);
        }
      }
    }
    editor.Remove(*computation);
  }
}

PassResult RunComputationDeduplicator(Module& module, const PassContext& context,
                                      const DeduplicatorOptions& options) {
  Editor editor(module, context);
  if (editor.after_backend()) return false;
  const std::vector<Computation*> originals = FindOriginals(editor, options);
  std::vector<Computation*> duplicates;
  for (Computation* computation : module.computations()) {
    Computation* original = originals[computation->id()];
    if (original == computation || BelongsToCaller(*computation)) continue;
    while (!computation->call_sites().empty()) {
      editor.SetCallee(computation->call_sites().back(), *original);
    }
    duplicates.push_back(computation);
  }
  for (Computation* duplicate : duplicates) RemoveDuplicate(duplicate, originals, editor);
  return editor.Finish();
}

}  // namespace

PassInfo DescribeComputationDeduplicator() {
  return DescribePass<DeduplicatorOptions>(
             "computation-deduplicator", "Makes the callers of equal computations share one.",
             RunComputationDeduplicator,
             {{"share_all", &DeduplicatorOptions::share_all,
               "Also share large computations and the reducers of collectives."}})
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
