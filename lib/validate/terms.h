// Modules as expressions in one shared graph, in which equal expressions are one term.
//
// Calls and fusions are unfolded, tuples are seen through, and a loop stands for its first
// iteration. So most passes leave the term of a module's result as it is, at any size of arrays.

#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/analysis/numbering.h"
#include "lib/ir/module.h"

namespace hlo::validate {

// Rises from operands to users.
using TermId = uint32_t;
using TermList = std::vector<TermId>;

struct Term {
  enum class Kind : uint8_t {
    kInput,      // A parameter of the entry, or of a reducer or the like.
    kOperation,  // `instruction`, on the operands.
    kTuple,
    kElement,  // Element `index` of an operation's tuple.
    kChoice,   // One of the operands after the first, which selects as in a conditional.
  };

  // Those that give a value. After them come the results of an operation's callees.
  absl::Span<const TermId> value_operands() const {
    return absl::MakeSpan(operands).first(kind == Kind::kOperation ? instruction->operand_count()
                                                                   : operands.size());
  }

  Kind kind;
  Shape shape;
  const Instruction* instruction;  // The first that gave this term.
  TermList operands = {};
  int64_t index = 0;   // Also the number of a parameter.
  uint32_t label = 0;  // Equal for terms that differ at most in their operands.
};

// A module's place in the graph.
struct ModuleTerms {
  TermId result = 0;
  std::vector<TermId> effects;
  int64_t loops = 0;
  // Each instruction's term, by a hash of its name and of the names of the calls that lead to it.
  std::vector<std::pair<uint64_t, TermId>> by_path;
};

// The modules must outlive it.
class TermGraph {
 public:
  // Fails if the calls nest too deeply, or unfold to too much.
  absl::StatusOr<ModuleTerms> Add(const Module& module);
  TermId WithOperands(TermId id, TermList operands);

  // Adding to the graph invalidates the reference.
  const Term& operator[](TermId id) const { return terms_[id]; }
  TermId size() const { return terms_.size(); }

 private:
  class Unfolder;

  TermId Intern(Term term);
  uint32_t LabelOf(const Term& term);

  std::vector<Term> terms_;
  Numbering numbering_;
  absl::flat_hash_map<std::pair<uint32_t, TermList>, TermId> ids_;
};

}  // namespace hlo::validate
