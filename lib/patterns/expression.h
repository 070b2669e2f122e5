// The variables of a pattern, and integer arithmetic on them, as in `2*N+1`.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/types/element_type.h"

namespace hlo::patterns {

// What each capital letter stands for.
struct Bindings {
  std::map<char, ElementType> types;
  std::map<char, int64_t> sizes;
};

// As in "T=f32, M=2".
void Print(const Bindings& bindings, Output& out);

// Of names, numbers and keywords. A variable is a word of one capital letter.
bool IsWordCharacter(char c);
bool IsVariable(std::string_view word);

// Numbers and variables with + - * / % and parentheses.
class Expression {
 public:
  // Takes one from the start of `text`, with the blanks around it. It ends with its line.
  static std::optional<Expression> Read(std::string_view& text);

  // Null if a variable has no value, or after an overflow or a division by zero.
  std::optional<int64_t> Evaluate(const Bindings& bindings) const;

  std::optional<char> AsVariable() const;
  std::string variables() const;
  std::vector<int64_t> numbers() const;

 private:
  static constexpr char kNumber = '#';

  struct Step {
    char symbol;  // An operator, a variable or kNumber.
    int64_t number = 0;
  };

  bool ReadSum(std::string_view& text, int depth);
  bool ReadProduct(std::string_view& text, int depth);
  bool ReadFactor(std::string_view& text, int depth);

  std::vector<Step> steps_;  // Operands before their operator.
};

// Skips blanks, and then takes `token` from the start of `text` if it is there.
bool TakeToken(std::string_view& text, std::string_view token);

}  // namespace hlo::patterns
