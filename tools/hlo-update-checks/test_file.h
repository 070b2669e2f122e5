// The text of a test, cut into pieces at `// -----` lines, with its check lines taken out.

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hlo {

// The first line of each test that hlo-update-checks has written.
inline constexpr std::string_view kUpdaterMark =
    "// The checks in this file are written by hlo-update-checks.";

class TestFile {
 public:
  // Only the check lines of `prefixes` are taken out. `text` must outlive this.
  TestFile(std::string_view text, const std::vector<std::string>& prefixes);

  size_t piece_count() const { return pieces_.size(); }

  // Gives each piece the lines that are about its modules. If the two do not line up, as when a
  // command prints no modules, the first piece gets them all.
  std::vector<std::vector<std::string_view>> Distribute(std::string_view output) const;

  // The text with `checks[i]` in piece i: where its first check line was, or else at its end.
  std::string With(const std::vector<std::string>& checks) const;

 private:
  struct Piece {
    std::vector<std::string_view> lines;  // From its separator on.
    std::optional<size_t> checks_position;
  };

  std::vector<Piece> pieces_;
};

}  // namespace hlo
