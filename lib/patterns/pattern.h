// One rewrite as its file has it: two texts with holes, and conditions. With a value for each
// variable, the texts are plain HLO, and so the parser and the verifier judge all that is in them.

#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "lib/ir/module.h"
#include "lib/patterns/expression.h"
#include "lib/patterns/pattern_set.h"

namespace hlo::patterns {

// Of one side with all that it calls or stands for. It bounds the work of one match.
inline constexpr int64_t kMaxInstructions = 1000;

// A place in the file that depends on variables.
struct Hole {
  enum class Kind : uint8_t { kType, kSize, kValue };  // A value is in an attribute or a constant.

  Kind kind;
  std::string_view text;
  Expression expression;
};

struct WrittenArray {
  std::optional<char> type_variable;
  std::vector<Expression> sizes;
};

// A computation in the file. All views are into the file's text.
struct Block {
  std::string_view name;
  std::string_view text;
  std::vector<Hole> holes = {};
  // The arrays in each instruction's shape, by the place of its name.
  std::map<Location, std::vector<WrittenArray>> shapes = {};
  std::set<std::string_view> possible_callees = {};
};

struct Condition {
  bool Holds(const Bindings& bindings) const;

  std::string_view text;
  Expression left;
  Direction relation;
  Expression right;
};

enum Side : uint8_t { kMatch, kReplace };
inline Side Opposite(Side side) { return side == kMatch ? kReplace : kMatch; }

// Both sides for one set of bindings. They are valid, and have one signature.
using Instance = std::array<std::unique_ptr<Module>, 2>;

struct Pattern {
  // Errors point into the file.
  absl::StatusOr<std::unique_ptr<Module>> Instantiate(Side side, const Bindings& bindings) const;
  absl::StatusOr<Instance> Instantiate(const Bindings& bindings) const;

  // Of an instruction in an instance. Empty if its shape is left out.
  absl::Span<const WrittenArray> WrittenShape(Side side, const Instruction& instruction) const;
  // The first variable whose value cannot be read off the shapes of `side`; null if there is none.
  const Hole* FindHiddenVariable(Side side) const;

  std::shared_ptr<const Source> source;
  PatternSet::Parser parse = nullptr;
  std::string_view name;
  std::array<std::vector<Block>, 2> sides = {};  // What each side calls, and then the side itself.
  std::set<char> sizes = {};
  std::map<char, std::vector<ElementType>> types = {};  // What each may stand for.
  std::vector<Condition> conditions = {};

  // CheckPattern sets these two. All instances have the skeleton's opcodes, edges and ids.
  Instance skeleton = {};
  bool defines_call = false;
};

// Where `part` of the source's text starts, and an error there.
Location PlaceOf(const Source& source, std::string_view part);
absl::Status ErrorIn(const Source& source, std::string_view part, std::string message);
// `error`, with a note that gives the values of the variables.
absl::Status WithBindings(const absl::Status& error, const Bindings& bindings);

}  // namespace hlo::patterns
