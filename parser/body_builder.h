// Builds computations and instructions from the steps that BodyParser reads, and finds what their
// names refer to.

#pragma once

#include <deque>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/ir/early_names.h"
#include "lib/ir/module.h"
#include "lib/ir/name_registry.h"
#include "parser/async_chains.h"
#include "parser/scope.h"
#include "parser/steps.h"

namespace hlo {

// It has cache lines to itself, since the reader writes to its neighbours all the time.
class alignas(kCacheLineBytes) BodyBuilder {
 public:
  // The module's text ends at `end`, or before.
  BodyBuilder(Module& module, Location end) : module_(module), names_(module), end_(end) {}

  void Build(StepBatch& batch);
  // After the last batch.
  void Finish();

 private:
  struct OpenCallee {
    CalleeRole role;
    Computation* computation;  // Null for a word of an unknown attribute that names none.
  };

  // computation_builder.cc.
  void TakeComputationStep(const Step& step);
  void Open(std::string_view name, Location location);
  Computation* Close();
  void CloseNamed(const Step& step);
  void CloseLone();
  void Join(Computation* computation);
  Computation* FindComputation(std::string_view name) const;
  Computation* ResolveCallee(const Step& step) const;
  [[noreturn]] void FailOnUndefined(std::string_view name, std::string_view kind,
                                    absl::Span<const std::string_view> defined) const;

  // instruction_builder.cc.
  [[gnu::always_inline]] Instruction* ResolveInstruction(const Step& step);
  [[gnu::noinline]] Instruction* ResolveUndefined(const Step& step);
  [[gnu::noinline]] Instruction* TakeElement(Instruction& tuple, const Step& step);
  [[gnu::always_inline]] void BuildInstruction(const Step& step, Draft& draft);
  void TakeCallees(Draft& draft);
  void CheckParameterNumber(int64_t number, Location location) const;
  [[gnu::always_inline]] Instruction* Create(Draft& draft, InstructionSpan predecessors);
  [[gnu::always_inline]] void Define(const Instruction& instruction, uint32_t hash);
  [[gnu::noinline]] std::string_view NameNested(Opcode opcode);

  Module& module_;
  internal::EarlyNames names_;
  Location end_;
  AsyncChains async_chains_;
  absl::flat_hash_map<std::string_view, Computation*, ByText, ByText> computations_;
  Computation* last_named_ = nullptr;
  // One for each level of inline bodies. They are kept for their memory.
  std::deque<Scope> scopes_;
  size_t depth_ = 0;
  Scope* scope_ = nullptr;
  // Of all the instructions that have begun, outermost first. Predecessors follow operands.
  std::vector<Instruction*> open_inputs_;
  std::vector<OpenCallee> open_callees_;
  // Each get-tuple-element that was made for a `#`, with its path.
  std::vector<std::pair<Instruction*, std::string_view>> elements_;
  absl::flat_hash_map<int64_t, Attributes> index_attributes_;
  // Set for a lone instruction: the other computations, which follow its own.
  std::optional<std::vector<Computation*>> held_back_;
  // Made for the first instruction that stands as an operand, which few inputs have.
  std::optional<NameRegistry> nested_names_;
  Arena nested_name_arena_;
};

}  // namespace hlo
