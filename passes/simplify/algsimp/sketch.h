// Instructions that are planned but not yet built, so that a rewrite can be priced before it is
// made and leaves no trace if it is dropped.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "lib/ir/module.h"
#include "lib/ir/side_effects.h"
#include "passes/simplify/algsimp/dimensions.h"

namespace hlo::algsimp {

// An instruction that exists, or a step of a sketch, or nothing: the answer of a rule that
// declines.
class Term {
 public:
  Term() = default;
  Term(Instruction* instruction)  // NOLINT(google-explicit-constructor)
      : instruction_(instruction),
        shape_(instruction != nullptr ? instruction->shape() : Shape()) {}

  explicit operator bool() const { return static_cast<bool>(shape_); }
  Shape shape() const { return shape_; }
  ElementType element_type() const { return shape_.element_type(); }
  IntSpan dimensions() const { return shape_.dimensions(); }
  // Null for a step.
  Instruction* instruction() const { return instruction_; }
  size_t step() const { return step_; }

 private:
  friend class Sketch;

  Instruction* instruction_ = nullptr;
  Shape shape_;
  size_t step_ = 0;
};

using Terms = absl::InlinedVector<Term, 3>;

// The methods take the element type from the operands, give row-major arrays, and plan nothing that
// would have no effect or that the computation has already. They check nothing: operands must fit.
class Sketch {
 public:
  struct Step {
    Opcode opcode;
    Shape shape;
    Terms operands = {};
    Attributes attributes = {};
    Computation* callee = nullptr;
    Literal literal = {};
  };

  Sketch(SideEffects& effects, bool is_after_backend);
  ~Sketch();

  // Forgets all steps, and plans a replacement for `root` from now on.
  void Begin(Instruction& root) {
    root_ = &root;
    steps_.clear();
  }
  absl::Span<const Step> steps() const { return steps_; }
  // Lets later sketches use a constant that was just built.
  void NoteConstant(Instruction* constant);
  SideEffects& effects() const { return *effects_; }

  bool is_after_backend() const { return is_after_backend_; }

  Term Add(Step step);
  // The opcode, attributes, callee and element type of `model`, on other operands and sizes.
  Term Like(const Instruction& model, Terms operands, IntSpan sizes);
  // The same, with the sizes of `model`.
  Term Like(const Instruction& model, Terms operands);

  // The scalar that an elementwise operation gives for scalars, if the interpreter has one.
  std::optional<Literal> Fold(Opcode opcode, ElementType type, absl::Span<const Literal> operands,
                              Attributes attributes = {});

  Term Constant(Literal literal);
  // Element 0 of `value`, repeated.
  Term Splat(const Literal& value, IntSpan sizes);
  // Of the type and sizes of `model`.
  Term SplatLike(Term model, double value);
  // The one value of an `x` that IsUniform.
  Term ScalarOf(Instruction* x);
  Term Iota(ElementType type, IntSpan sizes, int64_t dimension);

  Term Unary(Opcode opcode, Term x);
  Term Binary(Opcode opcode, Term lhs, Term rhs);
  // With the comparison type of the compare `model`.
  Term Compare(const Instruction& model, Direction direction, Term lhs, Term rhs);
  Term Select(Term predicate, Term if_true, Term if_false);
  Term Convert(Term x, ElementType type);

  Term Broadcast(Term x, IntSpan sizes, IntSpan dimensions);
  // A broadcast in which only the dimensions of `x` that are not units are given their `places`.
  Term Spread(Term x, IntSpan sizes, IntSpan places);
  // A scalar, repeated.
  Term Fill(Term scalar, IntSpan sizes);
  Term Reshape(Term x, IntSpan sizes);
  Term Transpose(Term x, IntSpan permutation);
  Term Reverse(Term x, IntSpan dimensions);
  Term Slice(Term x, SliceRanges ranges);
  Term Pad(Term x, Term fill, Padding padding);
  Term Concatenate(Terms pieces, int64_t dimension);
  // With the init value and the reducer of `model`, a reduce or reduce-window of one array.
  Term Reduce(const Instruction& model, Term x, IntSpan dimensions);

 private:
  class Folder;

  bool MayReuse();
  Instruction* FindConstant(const Literal& literal);
  Instruction* FindTwin(const Step& step);
  void IndexConstants();
  Term Plan(Step step);
  // The operand of `x` if that is a reshape, and else `x`.
  Term BeforeReshape(Term x) const;

  SideEffects* effects_;
  bool is_after_backend_;
  Instruction* root_ = nullptr;
  std::vector<Step> steps_;
  std::unique_ptr<Folder> folder_;
  // Of one computation, made on first use: its one-element constants by their hash.
  const Computation* indexed_ = nullptr;
  absl::flat_hash_map<size_t, Instruction*> constants_;
  bool has_borders_ = false;
};

}  // namespace hlo::algsimp
