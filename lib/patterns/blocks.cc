#include "lib/patterns/blocks.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"

namespace hlo::patterns {
namespace {

bool IsNameCharacter(char c) { return IsWordCharacter(c) || c == '-'; }

// As in `size=KxK` and `padding=0_P`.
bool IsJoinedNumbers(std::string_view word) {
  for (size_t i = 0; i < word.size(); ++i) {
    if (absl::ascii_isdigit(word[i]) || word[i] == 'x' || word[i] == '_') continue;
    const auto is_joint = [&](size_t j) {
      return j >= word.size() || word[j] == 'x' || word[j] == '_';
    };
    if (!absl::ascii_isupper(word[i]) || !is_joint(i - 1) || !is_joint(i + 1)) return false;
  }
  return true;
}

// Knows just enough of HLO to tell shapes, names and values apart. The parser sees the rest.
class BlockScanner {
 public:
  explicit BlockScanner(const Source& source)
      : source_(source), code_(BareCode(source.text())), rest_(code_) {}

  absl::StatusOr<std::vector<Block>> Read() {
    std::vector<Block> blocks;
    for (SkipSpace(); !rest_.empty(); SkipSpace()) {
      const char* const start = rest_.data();
      TakeToken(rest_, "%");
      const std::string_view name = TakeName();
      if (name == "HloModule" && blocks.empty()) {
        rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
        continue;
      }
      SkipSpace();
      if (name.empty() || !(rest_.starts_with('{') || rest_.starts_with('('))) {
        return Fail(name, "expected a computation, as in 'NAME.match {'");
      }
      Block& block = blocks.emplace_back(Block{InSource(name), {}});
      HLO_RETURN_IF_ERROR(ReadBody(block));
      block.text = InSource({start, rest_.data()});
    }
    return blocks;
  }

 private:
  std::string_view InSource(std::string_view part) const {
    return source_.text().substr(part.data() - code_.data(), part.size());
  }
  absl::Status Fail(std::string_view part, std::string message) const {
    return ErrorIn(source_, InSource(part), std::move(message));
  }

  void SkipSpace() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }
  std::string_view TakeName() {
    const std::string_view name(rest_.begin(), std::ranges::find_if_not(rest_, IsNameCharacter));
    rest_.remove_prefix(name.size());
    return name;
  }

  absl::Status ReadBody(Block& block) {
    bool is_in_body = false;
    braces_ = 0;
    parentheses_.clear();
    while (!rest_.empty()) {
      const char c = rest_[0];
      if (IsWordCharacter(c)) {
        HLO_RETURN_IF_ERROR(ReadWord(block));
        previous_ = 'a';
        continue;
      }
      // In a signature, a layout may come before the body.
      if (c == '{' && braces_++ == 0)
        is_in_body = rest_.data()[-1] != ']' || rest_.starts_with("{\n");
      if (c == '(') parentheses_.push_back(last_word_ == "constant");
      if (c == ')' && !parentheses_.empty()) parentheses_.pop_back();
      if (!absl::ascii_isspace(c) && c != '%') previous_ = c;
      rest_.remove_prefix(1);
      if (c == '}' && --braces_ == 0 && is_in_body) return absl::OkStatus();
    }
    return ErrorIn(source_, block.name, "this is never closed with '}'");
  }

  absl::Status ReadWord(Block& block) {
    const std::string_view from_word = rest_;
    const std::string_view word = last_word_ = TakeName();
    if (rest_.starts_with('[') && (IsVariable(word) || FindElementType(word))) {
      return ReadArray(word, block);
    }
    std::string_view ahead = rest_;
    if (TakeToken(ahead, "(")) {
      if (braces_ == 1) shape_ = nullptr;  // An opcode.
    } else if (TakeToken(ahead, "=")) {
      if (braces_ == 1 && previous_ != ',') StartInstruction(word, block);
    } else if (parentheses_.empty() ? braces_ > 1 || previous_ == '=' : parentheses_.back()) {
      block.possible_callees.insert(InSource(word));
      ReadValue(word, from_word, block);
    }
    return absl::OkStatus();
  }

  void StartInstruction(std::string_view name, Block& block) {
    const uint32_t offset = PlaceOf(source_, InSource(name)).offset;
    shape_ = &block.shapes[{code_[offset - 1] == '%' ? offset - 1 : offset}];
  }

  absl::Status ReadArray(std::string_view type, Block& block) {
    WrittenArray array;
    if (IsVariable(type)) {
      array.type_variable = type[0];
      AddHole(Hole::Kind::kType, type, block);
    }
    TakeToken(rest_, "[");
    while (!TakeToken(rest_, "]")) {
      const bool is_separated = array.sizes.empty() || TakeToken(rest_, ",");
      SkipSpace();
      const char* const start = rest_.data();
      std::optional<Expression> size = is_separated ? Expression::Read(rest_) : std::nullopt;
      if (!size) {
        return Fail(rest_, is_separated ? "expected a size, as in 8, N or 2*N+1; a variable is one "
                                          "capital letter"
                                        : "expected ',' or ']'");
      }
      block.holes.push_back({Hole::Kind::kSize, InSource({start, rest_.data()}), *size});
      array.sizes.push_back(*std::move(size));
    }
    if (shape_ != nullptr) shape_->push_back(std::move(array));
    return absl::OkStatus();
  }

  void ReadValue(std::string_view word, std::string_view from_word, Block& block) {
    const std::optional<Expression> value = Expression::Read(from_word);
    if (value && !value->variables().empty()) {
      rest_ = from_word;
      block.holes.push_back({Hole::Kind::kValue, InSource({word.data(), rest_.data()}), *value});
    } else if (IsJoinedNumbers(word)) {
      for (const char& c : word) {
        if (absl::ascii_isupper(c)) AddHole(Hole::Kind::kValue, {&c, 1}, block);
      }
    }
  }

  void AddHole(Hole::Kind kind, std::string_view letter, Block& block) const {
    const std::string_view text = InSource(letter);
    block.holes.push_back({kind, text, *Expression::Read(letter)});
  }

  const Source& source_;
  const std::string code_;
  std::string_view rest_;
  int64_t braces_ = 0;
  std::vector<bool> parentheses_;  // Whether each open one is that of a constant.
  char previous_ = 0;              // The last token's last character; 'a' for any word.
  std::string_view last_word_;
  std::vector<WrittenArray>* shape_ = nullptr;  // Between an instruction's name and its opcode.
};

}  // namespace

absl::StatusOr<std::vector<Block>> ReadBlocks(const Source& source) {
  return BlockScanner(source).Read();
}

std::string BareCode(std::string_view text) {
  std::string code(text);
  for (size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    size_t hidden = 0;
    if (rest.starts_with("//")) {
      hidden = std::min(rest.find('\n'), rest.size());
    } else if (rest.starts_with("/*")) {
      hidden = std::min(rest.find("*/", 2), rest.size() - 2) + 2;
    } else if (rest.starts_with('"')) {
      hidden = 1;
      while (hidden < rest.size() && rest[hidden] != '"') hidden += rest[hidden] == '\\' ? 2 : 1;
      hidden = std::min(hidden + 1, rest.size());
    }
    const size_t kept = rest.starts_with('"') ? 1 : 0;
    std::fill_n(code.data() + at + kept, hidden - kept, ' ');
    at += std::max<size_t>(hidden, 1);
  }
  return code;
}

}  // namespace hlo::patterns
