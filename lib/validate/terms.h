// Expressions in one graph, which both versions of a module share. Equal expressions are one term.

#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/analysis/numbering.h"
#include "lib/ir/module.h"
#include "lib/validate/signatures.h"

namespace hlo::validate {

// Rises from operands to users.
using TermId = uint32_t;
using TermList = std::vector<TermId>;

// The values that a loop's counter takes.
struct Progression {
  int64_t start = 0;
  int64_t step = 0;
  uint64_t count = 0;  // 0 if it may be anything.
};

struct Term {
  enum class Kind : uint8_t {
    kInput,      // An array of a parameter of the entry or of a reducer, or of a loop's state.
    kOperation,  // `instruction`, on the operands.
    kExchange,   // What the collective `instruction` does to its operand number `index`.
    kTuple,
    kElement,  // Element `index` of the tuple of an operation or a loop.
    kChoice,   // One of the operands after the first, which selects as in a conditional.
    kLoop,     // From its first state, and its condition and next state for any state.
  };

  // Those that it is computed from. After them come the results of an operation's callees.
  absl::Span<const TermId> value_operands() const {
    const size_t count = kind == Kind::kOperation ? instruction->operand_count() : operands.size();
    return absl::MakeSpan(operands).first(kind == Kind::kExchange ? 1 : count);
  }
  bool Is(Opcode opcode) const { return kind == Kind::kOperation && instruction->Is(opcode); }
  // Whether its value is made up, or cannot be computed at all.
  bool IsStandIn() const;
  // Whether it takes the first rounds of a loop for all.
  bool IsCutLoop() const { return kind == Kind::kChoice && instruction->Is(Opcode::kWhile); }

  Kind kind;
  Shape shape;
  const Instruction* instruction;  // The first that gave this term.
  TermList operands = {};
  uint64_t index = 0;  // Also tells inputs apart.
  uint32_t label = 0;  // Equal for terms that differ at most in their operands.
  // Whether it may have fewer live elements than its shape says, which need not have a `<=`.
  bool has_run_time_size = false;
  bool reads_no_input = false;  // Directly or not. A pass may fold it, or move it out of a loop.
  Progression counter = {};     // kInput.
};

// The instructions must outlive it.
class TermGraph {
 public:
  explicit TermGraph(Signatures& signatures) : signatures_(signatures) {}

  TermId Intern(Term term);
  TermId WithOperands(TermId id, TermList operands);

  // Notes that two terms have one value. The earlier then stands for both.
  void Merge(TermId a, TermId b);
  TermId Canonical(TermId id) const;

  // Adding to the graph invalidates the reference.
  const Term& operator[](TermId id) const { return terms_[id]; }
  TermId size() const { return terms_.size(); }

 private:
  uint32_t LabelOf(const Term& term);

  Signatures& signatures_;
  std::vector<Term> terms_;
  absl::flat_hash_map<TermId, TermId> merged_;
  Numbering numbering_;
  absl::flat_hash_map<const Literal*, uint32_t> literals_;  // Spares hashing one for each use.
  absl::flat_hash_map<std::pair<uint32_t, TermList>, TermId> ids_;
};

}  // namespace hlo::validate
