// Which instructions may be computed ahead of time.

#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "lib/rewrite/editor.h"

namespace hlo {

// Remembers what it finds out, so make one for each run of a pass.
class Foldable {
 public:
  explicit Foldable(Editor& editor) : editor_(editor) {}

  // Their values, if they may be folded at all, depend on those of no operands.
  static constexpr Opcode kSources[] = {Opcode::kConstant, Opcode::kIota,
                                        Opcode::kGetDimensionSize};
  static bool IsSource(const Instruction& x) {
    return std::ranges::count(kSources, x.opcode()) != 0;
  }

  // Whether `x`, with all that it calls, is a function of its operands on which all devices and
  // back ends agree, and serves no other purpose. An elided constant has no value, and so is not.
  bool Has(const Instruction& x);

 private:
  enum class Answer : uint8_t { kUnknown, kNo, kYes };

  bool HasWithoutCallees(const Instruction& x);
  bool Has(const Computation& computation, int depth);

  Editor& editor_;
  std::vector<Answer> answers_;  // By computation id.
};

}  // namespace hlo
