#include "lib/patterns/reader.h"

#include <algorithm>
#include <utility>

#include "lib/patterns/blocks.h"

namespace hlo::patterns {
namespace {

// What a type variable stands for if no condition lists its types.
constexpr ElementType kUsualTypes[] = {ElementType::kF32, ElementType::kF64, ElementType::kBF16,
                                       ElementType::kF16, ElementType::kS32, ElementType::kS64,
                                       ElementType::kS16, ElementType::kS8,  ElementType::kU32,
                                       ElementType::kU64, ElementType::kU16, ElementType::kU8};

// Reads the lines of NAME.where into a pattern that has its variables.
class ConditionReader {
 public:
  ConditionReader(const Block& block, Pattern& pattern)
      : pattern_(pattern), text_(block.text), code_(BareCode(text_)), rest_(code_) {}

  absl::Status Read() {
    rest_.remove_prefix(rest_.find('{') + 1);
    while (!TakeToken(rest_, "}")) {
      if (TakeToken(rest_, "\n") || TakeToken(rest_, ",")) continue;
      const std::string_view start = rest_;
      const std::optional<Expression> left = Expression::Read(rest_);
      if (!left) return Fail(start, "expected a condition, as in 'K % 8 == 0' or 'T in f32 bf16'");
      HLO_RETURN_IF_ERROR(TakeToken(rest_, "in ") ? ReadTypes(start, *left)
                                                  : ReadComparison(start, *left));
      if (rest_.find_first_of("\n,}") != 0) return Fail(rest_, "expected the end of the condition");
    }
    return absl::OkStatus();
  }

 private:
  std::string_view InSource(std::string_view part) const {
    return text_.substr(part.data() - code_.data(), part.size());
  }
  template <typename... Pieces>
  absl::Status Fail(std::string_view part, const Pieces&... pieces) const {
    return ErrorIn(*pattern_.source, InSource(part), StrCat(pieces...));
  }

  absl::Status ReadTypes(std::string_view start, const Expression& variable) {
    const auto found = pattern_.types.find(variable.AsVariable().value_or(0));
    if (found == pattern_.types.end()) {
      return Fail(start, "this is no variable for a type in '", pattern_.name, "'");
    }
    if (!listed_.insert(found->first).second) return Fail(start, "its types are listed twice");
    found->second.clear();
    for (TakeToken(rest_, ""); found->second.empty() || IsWordCharacter(rest_[0]);
         TakeToken(rest_, "")) {
      const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, IsWordCharacter));
      const std::optional<ElementType> type = FindElementType(word);
      if (!type || !IsArrayType(*type)) return Fail(word, "expected types, as in 'T in f32 bf16'");
      found->second.push_back(*type);
      rest_.remove_prefix(word.size());
    }
    return absl::OkStatus();
  }

  absl::Status ReadComparison(std::string_view start, const Expression& left) {
    constexpr std::pair<std::string_view, Direction> kRelations[] = {
        {"==", Direction::kEq}, {"!=", Direction::kNe}, {"<=", Direction::kLe},
        {">=", Direction::kGe}, {"<", Direction::kLt},  {">", Direction::kGt}};
    const auto* relation = std::ranges::find_if(
        kRelations, [&](const auto& entry) { return TakeToken(rest_, entry.first); });
    if (relation == std::end(kRelations)) return Fail(rest_, "expected ==, !=, <, <=, >, >= or in");
    TakeToken(rest_, "");
    const std::optional<Expression> right = Expression::Read(rest_);
    if (!right) return Fail(rest_, "expected a size, as in 8, N or 2*N+1");
    for (const char letter : left.variables() + right->variables()) {
      if (pattern_.sizes.contains(letter)) continue;
      return Fail(start.substr(start.find(letter)), letter, " is no size in '", pattern_.name, "'");
    }
    const std::string_view text(start.data(), rest_.data());
    pattern_.conditions.push_back({InSource(text.substr(0, text.find_last_not_of(" \t") + 1)), left,
                                   relation->second, *right});
    return absl::OkStatus();
  }

  Pattern& pattern_;
  std::string_view text_;
  const std::string code_;  // It ends with '}'.
  std::string_view rest_;
  std::set<char> listed_;
};

absl::Status CollectVariables(Pattern& pattern) {
  for (const std::vector<Block>& blocks : pattern.sides) {
    for (const Block& block : blocks) {
      for (const Hole& hole : block.holes) {
        if (hole.kind == Hole::Kind::kValue) continue;
        for (const char letter : hole.expression.variables()) {
          if (hole.kind == Hole::Kind::kSize) {
            pattern.sizes.insert(letter);
          } else {
            pattern.types.try_emplace(letter, std::begin(kUsualTypes), std::end(kUsualTypes));
          }
          if (pattern.sizes.contains(letter) && pattern.types.contains(letter)) {
            return ErrorIn(*pattern.source, hole.text,
                           StrCat(letter, " stands both for a size and for a type"));
          }
        }
      }
    }
  }
  const auto is_name = [&](const Hole& hole) {
    const auto is_size = [&](char letter) { return pattern.sizes.contains(letter); };
    return hole.kind == Hole::Kind::kValue &&
           !std::ranges::all_of(hole.expression.variables(), is_size);
  };
  for (std::vector<Block>& blocks : pattern.sides) {
    for (Block& block : blocks) std::erase_if(block.holes, is_name);
  }
  if (const Hole* hidden = pattern.FindHiddenVariable(kMatch)) {
    return ErrorIn(*pattern.source, hidden->text,
                   StrCat("nothing gives '", hidden->text,
                          "' a value: each variable must stand alone in a shape of '", pattern.name,
                          ".match'"));
  }
  return absl::OkStatus();
}

class PatternReader {
 public:
  PatternReader(std::shared_ptr<const Source> source, PatternSet::Parser parse)
      : source_(std::move(source)), parse_(parse) {}

  absl::StatusOr<std::vector<Pattern>> Read() {
    HLO_ASSIGN_OR_RETURN(const std::vector<Block> blocks, ReadBlocks(*source_));
    if (blocks.empty())
      return Fail(source_->text(), "there is no pattern; expected 'NAME.match {'");
    for (const Block& block : blocks) {
      if (!blocks_.emplace(block.name, &block).second) {
        return Fail(block.name, "'", block.name, "' is defined twice");
      }
    }
    std::vector<Pattern> patterns;
    for (const Block& block : blocks) {
      if (!block.name.ends_with(".match")) continue;
      HLO_ASSIGN_OR_RETURN(Pattern pattern, Assemble(block));
      patterns.push_back(std::move(pattern));
    }
    for (const Block& block : blocks) {
      if (used_.contains(&block)) continue;
      return Fail(block.name, "'", block.name, "' belongs to no NAME.match, and nothing calls it");
    }
    return patterns;
  }

 private:
  template <typename... Pieces>
  absl::Status Fail(std::string_view part, const Pieces&... pieces) const {
    return ErrorIn(*source_, part, StrCat(pieces...));
  }

  // Null if there is none.
  const Block* Use(std::string_view name) {
    const auto found = blocks_.find(name);
    return found != blocks_.end() ? *used_.insert(found->second).first : nullptr;
  }

  absl::StatusOr<Pattern> Assemble(const Block& match) {
    Pattern pattern{source_, parse_, match.name.substr(0, match.name.rfind('.'))};
    const Block* replace = Use(StrCat(pattern.name, ".replace"));
    if (replace == nullptr) return Fail(match.name, "there is no '", pattern.name, ".replace'");
    HLO_ASSIGN_OR_RETURN(pattern.sides[kMatch], WithCallees(*Use(match.name)));
    HLO_ASSIGN_OR_RETURN(pattern.sides[kReplace], WithCallees(*replace));
    HLO_RETURN_IF_ERROR(CollectVariables(pattern));
    if (const Block* where = Use(StrCat(pattern.name, ".where"))) {
      HLO_RETURN_IF_ERROR(ConditionReader(*where, pattern).Read());
    }
    return pattern;
  }

  absl::StatusOr<std::vector<Block>> WithCallees(const Block& side) {
    std::vector<Block> blocks;
    for (const std::string_view name : side.possible_callees) {
      const Block* callee = Use(name);
      if (callee == nullptr) continue;
      for (const std::string_view inner : callee->possible_callees) {
        if (blocks_.contains(inner)) return Fail(inner, "what a pattern calls cannot call others");
      }
      blocks.push_back(*callee);
    }
    blocks.push_back(side);
    return blocks;
  }

  std::shared_ptr<const Source> source_;
  PatternSet::Parser parse_;
  std::map<std::string_view, const Block*> blocks_;
  std::set<const Block*> used_;
};

}  // namespace

absl::StatusOr<std::vector<Pattern>> ReadPatterns(const std::shared_ptr<const Source>& source,
                                                  PatternSet::Parser parse) {
  return PatternReader(source, parse).Read();
}

}  // namespace hlo::patterns
