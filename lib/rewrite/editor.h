// What a pass edits a module through:
//
//   Editor editor(module, context);
//   editor.ReplaceEach({.opcodes = {Opcode::kRsqrt}}, [](Instruction& rsqrt) {
//     return 1 / Sqrt(rsqrt.operand(0));
//   });
//   return editor.Finish();
//
// It knows which computations may be edited, keeps the analyses that edits need, the first error
// and whether anything changed, and compacts the module on every exit.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "lib/build/value.h"
#include "lib/rewrite/pass_context.h"
#include "lib/rewrite/rewriter.h"

namespace hlo {

class RunTimeSizes;

// Where a pass looks. Computations on other execution threads than the context's are never seen.
struct Walk {
  enum class Order : uint8_t { kPost, kWalk, kCreation };  // See walk.h.

  // In fusions and async wrappers too.
  static Walk Everywhere(std::vector<Opcode> opcodes = {}) {
    return {std::move(opcodes), Order::kPost, /*fusions=*/true, /*async_wrappers=*/true};
  }

  std::vector<Opcode> opcodes = {};  // Empty for all.
  // Within a computation; it decides the new names. Computations are taken callees first.
  Order order = Order::kPost;
  bool fusions = false;
  // An async wrapper may hold only one operation.
  bool async_wrappers = false;
};

// Ids stay as they are for as long as it lives, so a module has one editor at a time.
class Editor {
 public:
  explicit Editor(Module& module, PassContext context = {});
  Editor(const Editor&) = delete;
  Editor& operator=(const Editor&) = delete;
  ~Editor();

  Module& module() const { return module_; }
  const PassContext& context() const { return context_; }
  SideEffects& effects() { return effects_; }
  // IsAfterBackend (conventions.h) and RunTimeSizes::Affect, each worked out once.
  bool after_backend();
  bool HasRunTimeSize(const Instruction& instruction);
  // For any of its instructions.
  bool HasRunTimeSize(const Computation& computation);

  // Walking. Each sees only what was there when it began and is still there, and ends at an error.

  bool IsOnChosenThread(const Computation& computation) const {
    return context_.Includes(computation);
  }
  bool Includes(const Computation& computation, const Walk& walk = {}) const;
  void ForEachComputation(const Walk& walk, absl::FunctionRef<void(Computation&)> visit);
  // The same, but within `fix` it skips each computation that the pass found nothing in, and that
  // has not changed since, nor have its callees. So `visit` may depend on nothing else, apart from
  // after_backend, HasRunTimeSize and a fused computation's fusion. Call it once, before any edit.
  void ForEachChangedComputation(const Walk& walk, absl::FunctionRef<void(Computation&)> visit);
  // Instructions with unknown syntax are left out. The second form is faster if `wanted` is rare.
  void ForEach(const Walk& walk, absl::FunctionRef<void(Instruction&)> visit);
  void ForEach(const Walk& walk, absl::FunctionRef<bool(const Instruction&)> wanted,
               absl::FunctionRef<void(Instruction&)> visit);
  void ReplaceEach(const Walk& walk, absl::FunctionRef<Value(Instruction&)> replacement);

  // Editing.

  // Builds `value` in the form of `old_value`, which it then takes over from: see
  // Rewriter::Replace. Returns false, leaving nothing behind, for a null value, for one that is
  // Unsupported, for one with an error, which fails the pass, and if the rewriter declines.
  bool Replace(Instruction& old_value, const Value& value, ReplaceOptions options = {});

  // The same for an instruction that is taken as it is: an older one, or what At(old_value) built.
  bool ReplaceAsIs(Instruction& old_value, Instruction* replacement, ReplaceOptions options = {});

  // Builds `value`, of any shape, as operand `i` of `user`, and prunes what that leaves unused.
  void ReplaceOperand(Instruction& user, int64_t i, const Value& value);

  // See Rewriter::Prune.
  bool Prune(Instruction& instruction, PruneOptions options = {});
  void SetCallee(CallSite site, Computation& callee);
  // Whatever still calls it must be removed too.
  void Remove(Computation& computation);

  // For all other edits; say NoteChange after one. What At builds is made for `source`. The errors
  // of these rewriters are the editor's.
  Rewriter& In(Computation& computation);
  Rewriter& At(const Instruction& source);
  // Returns `changed`.
  bool NoteChange(bool changed = true) {
    changed_ |= changed;
    return changed;
  }

  // Tells the user that `instruction` stays as it is, and why. The pass goes on.
  void Decline(const Instruction& instruction, std::string_view reason) const;
  // Keeps the first error. Returns whether `status` is fine.
  bool Check(absl::Status status);
  bool ok() const { return status_.ok(); }
  bool changed() const { return changed_; }

  // What the pass returns. The editor is of no more use.
  PassResult Finish();

 private:
  const RunTimeSizes& run_time_sizes();
  Rewriter& RewriterOf(Computation& computation);

  Module& module_;
  PassContext context_;
  SideEffects effects_;
  std::optional<bool> after_backend_;
  std::unique_ptr<RunTimeSizes> run_time_sizes_;
  absl::flat_hash_map<const Computation*, std::unique_ptr<Rewriter>> rewriters_;
  Rewriter* last_rewriter_ = nullptr;
  absl::Status status_;
  bool changed_ = false;
};

}  // namespace hlo
