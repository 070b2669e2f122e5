// A module's text in the making. It grows from the result backwards: to make a value of some shape,
// a recipe picks an operation that can give it, and asks for the operands in turn.
//
// Compilers evaluate arguments in different orders, but the elements of a braced list in order. So
// only one argument of a call may use the Draft, and operands come in braces.

#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/eval/random_bits.h"
#include "lib/types/element_type.h"

namespace hlo::generate {

using Sizes = std::vector<int64_t>;
using Name = std::string;
using Names = std::vector<Name>;

// The shape of an array or a token.
struct Form {
  int64_t rank() const { return static_cast<int64_t>(sizes.size()); }
  int64_t count() const;
  Form With(ElementType other) const { return {other, sizes, is_dynamic}; }
  Form With(Sizes other) const { return {type, std::move(other)}; }
  Form Scalar() const { return {type}; }
  friend bool operator==(const Form&, const Form&) = default;

  ElementType type;
  Sizes sizes = {};
  bool is_dynamic = false;  // In dimension 0, whose run-time size is one less than its bound.
};

using Forms = std::vector<Form>;

inline const Form kToken = {ElementType::kToken};

void Print(const Form& form, Output& out);
std::string TupleOf(const Forms& forms);
// `{1,2}`.
std::string Braced(const Sizes& sizes);

// A computation in the making. Its inputs come into being as they are needed.
struct Scope {
  enum class Kind : uint8_t { kEntry, kCalled, kFused, kOnTuple };

  // Stands for the tuple of all inputs, which is known only at the end.
  static constexpr std::string_view kInputTuple = "$inputs";

  struct Line {
    Name name;
    std::string text;
  };

  Kind kind;
  Forms inputs = {};
  Names input_names = {};
  std::vector<Line> lines = {};
  std::vector<std::pair<Form, Name>> values = {};
};

struct Callee {
  Name name;
  Forms inputs;
  Forms results;
};

class Draft {
 public:
  explicit Draft(uint64_t seed);

  // In [0, bound).
  int64_t Below(int64_t bound) { return static_cast<int64_t>(random_.Below(bound)); }
  bool OneIn(int64_t n) { return Below(n) == 0; }
  template <typename T>
  T AnyOf(std::initializer_list<T> choices) {
    return choices.begin()[Below(choices.size())];
  }
  RandomBits& random() { return random_; }
  ElementType AnyType();
  int64_t AnySize() { return AnyOf({1, 1, 2, 2, 3, 4, 4, 6}); }
  Form AnyForm();
  Sizes AnyPermutation(int64_t rank);

  // A value of `form` in the current computation: one that is there already, or a new one.
  Name Make(const Form& form);
  Names MakeEach(const Forms& forms);
  Name Input(const Form& form);
  // A constant whose elements are all `element`, perhaps by a broadcast.
  Name Splat(const Form& form, int element);
  // A constant of the kind that passes have rules for.
  Name AnyConstant(const Form& form);

  // Adds an instruction, perhaps with a layout, a sharding or a control edge. `attributes` is empty
  // or starts with a comma.
  Name Emit(const Form& form, std::string_view opcode, const Names& operands,
            std::string_view attributes = "");
  Name Emit(std::string_view shape, std::string_view opcode, const Names& operands,
            std::string_view attributes = "");
  // Gives the next instruction that is added a control edge from `predecessor`.
  void OrderNextAfter(Name predecessor) { next_predecessor_ = std::move(predecessor); }
  Name Element(const Name& tuple, const Forms& forms, size_t index);

  void Open(Scope::Kind kind);
  Scope& scope() { return scopes_.back(); }
  Callee Close(const Name& root, Forms results = {});
  // A computation of one operation on two scalars.
  Name Combiner(ElementType type, std::string_view opcode);
  std::vector<Callee>& shared_callees() { return shared_callees_; }

  bool in_fusion() const;
  bool may_nest() const { return scopes_.size() < 4; }
  bool may_have_effects() const { return has_effects_ && !in_fusion(); }
  bool has_fusions() const { return has_fusions_; }
  bool has_bitcasts() const { return has_bitcasts_; }
  bool has_run_time_sizes() const { return has_run_time_sizes_; }
  bool has_shardings() const { return has_shardings_; }
  int64_t NextNumber() { return ++last_number_; }
  std::string TakeText() { return text_.Take(); }

 private:
  Name AddLine(std::string_view stem, std::string text);
  Name Leaf(const Form& form);
  std::string ShapeText(const Form& form);
  std::string ElementText(ElementType type, int element);

  RandomBits random_;
  bool has_effects_;
  bool has_control_edges_;
  bool has_shardings_;
  bool has_layouts_;
  bool has_bitcasts_;
  bool has_fusions_;
  bool has_run_time_sizes_;
  ElementType favourite_type_;
  int favourite_family_;
  int depth_ = 0;
  int64_t last_number_ = 0;
  std::vector<Scope> scopes_;
  std::vector<Callee> shared_callees_;
  Name next_predecessor_;
  Output text_;
};

// Gives an empty name, having added nothing, if it cannot make that form.
using Recipe = Name (*)(Draft&, const Form&);

Recipe AnyArithmetic(Draft& draft);
Recipe AnyMovement(Draft& draft);
Recipe AnyContraction(Draft& draft);
Recipe AnyLowerable(Draft& draft);
// Only these can make a token.
Recipe AnyStructure(Draft& draft);
Recipe AnyEffect(Draft& draft);

// A custom call with a side effect, if the module may have one here.
Name EffectOn(Draft& d, const Form& form, const Names& operands);
// A `bitcast` of a value with another layout or other sizes, if the module may have one.
Name Bitcast(Draft& d, const Form& form);

}  // namespace hlo::generate
