// Builds the computations and instructions that BodyParser reads, and finds what names refer to.
//
// Calls come in the order of the text. What an instruction refers to comes before it and waits on
// a stack, as does the result of an instruction or a body that is written in place.

#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/ir/assembler.h"
#include "lib/ir/module.h"
#include "lib/ir/name_registry.h"
#include "parser/async_chains.h"
#include "parser/loose_ends.h"
#include "parser/scope.h"

namespace hlo {

class BodyBuilder {
 public:
  // The module's text ends at `end`, or before.
  BodyBuilder(Module& module, Location end) : module_(module), assembler_(module), end_(end) {}

  Module& module() const { return module_; }

  // computation_builder.cc.
  bool is_open() const { return scope_ != nullptr; }
  void OpenNamed(const Heading& heading);
  void CloseNamed(std::string_view thread);
  // A body that stands in an attribute.
  void OpenInPlace(Location location);
  void CloseInPlace(CalleeRole role);
  // The computation around an input that is one instruction.
  void OpenLone(Location location);
  void CloseLone();
  void AddCallee(CalleeRole role, std::string_view name);
  void Finish();

  // instruction_builder.cc.
  void ExpectDefinition(uint32_t name_hash) const { scope_->Prefetch(name_hash); }
  [[gnu::always_inline]] void AddOperand(std::string_view name) {
    Instruction* found = scope_->Find(name, HashName(name));
    open_inputs_.push_back(found != nullptr ? found : ResolveDistant({name}));
  }
  void AddOperand(const Written& operand);
  void AddOperandOrParameter(const Written& operand);
  // Of the last operand. The name is the whole path, as in `t#1#0`.
  void TakeElement(const Written& element);
  void AddPredecessor(std::string_view name);
  // `inside` is just after the opening parenthesis.
  [[gnu::flatten]] void AddInstruction(Draft& draft, Location inside);

  // piece_builder.cc. A SyntaxError from a piece, or from Append, means only that the text must be
  // read in one piece, which may succeed.

  // Makes this the builder of a piece, which starts before some instruction of a body.
  void StartPiece();
  // Goes on as if it had been given all that `piece` was, which must outlive this builder's work.
  void Append(BodyBuilder& piece, std::unique_ptr<Module> its_module);

 private:
  using Step = LooseEnds::Step;

  struct OpenCallee {
    CalleeRole role;
    Computation* computation;  // Null for a word of an unknown attribute that names none.
  };

  // computation_builder.cc.
  Computation* NewComputation(std::string_view name, Location location);
  void Open(Computation* computation);
  void OpenNamed(const Heading& heading, Computation* computation);
  Computation* Close();
  [[gnu::noinline]] void Join(Computation* computation);
  Computation* FindComputation(std::string_view name) const;
  [[noreturn]] void FailOnUndefined(std::string_view name, std::string_view kind,
                                    absl::Span<const std::string_view> defined) const;

  // instruction_builder.cc.
  [[gnu::flatten]] Instruction* FindInstruction(std::string_view name) const;
  [[gnu::noinline]] Instruction* ResolveDistant(const Written& operand);
  [[gnu::noinline]] void TakeCallees(Draft& draft);
  [[gnu::noinline]] void CheckParameterNumber(int64_t number, Location location) const;
  void Complete(Draft& draft);
  Instruction* Create(Draft& draft);
  void AddControlEdges(Instruction& instruction, const Draft& draft);
  void Connect(Instruction& instruction, const Draft& draft, const Attributes& written);
  void Define(const Instruction& instruction, uint32_t hash);
  [[gnu::noinline]] void SetRoot(Instruction& root);
  [[gnu::noinline]] std::string_view NameNested(Opcode opcode);
  void NameElements();

  // piece_builder.cc.
  [[gnu::noinline]] void RequireWholeText() const;
  void Postpone(Step::Kind kind, const Written& written, CalleeRole role = {});
  bool MustWait(const Draft& draft) const;
  [[gnu::noinline]] Instruction* CreateUnfinished(Draft& draft);
  void MoveIn(const Computation& body, uint32_t begin, uint32_t end);
  void FinishInstruction(const LooseEnds::Unfinished& unfinished);

  Module& module_;
  internal::Assembler assembler_;
  Location end_;
  AsyncChains async_chains_;
  absl::flat_hash_map<std::string_view, Computation*, ByText, ByText> computations_;
  Heading heading_;  // Of the named computation that is open.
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

  std::unique_ptr<LooseEnds> loose_ends_;  // Only for a piece.
  bool has_postponed_input_ = false;       // Since the last instruction.
  // The parts of the open computation that pieces have built.
  std::vector<const Scope*> appended_scopes_;
};

}  // namespace hlo
