// The made-up value of a collective, which is the same in all forms that passes give it.

#pragma once

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "lib/ir/instruction.h"

namespace hlo::validate {

// For `all-reduce-start` and the like, the opcode and the shape of the synchronous form. For all
// else, its own.
Opcode SynchronousOpcode(Opcode opcode);
Shape SynchronousShape(const Instruction& instruction);
// `all-reduce-done` and the like.
bool EndsCollective(Opcode opcode);

// What a collective does to one of its operands. Each device's share of the result is the matching
// share of the operand, times a factor and plus an offset that depend on the signature and on the
// device. So it does not matter what else the collective carries, or in which float type, and the
// array form of `all-to-all` is its tuple form on slices.
class Exchange {
 public:
  // One for each operand; 0 unless it is a collective that treats its operands one by one.
  static int64_t CountIn(const Instruction& instruction);

  Exchange(const Instruction& collective, int64_t operand, uint64_t signature);

  Shape shape() const { return shape_; }
  Literal Apply(const Literal& operand) const;

  // The same for chosen elements. Each is made of width() elements of the operand.
  int64_t width() const { return width_; }
  std::vector<int64_t> SourcesOf(absl::Span<const int64_t> positions) const;
  Literal Combine(absl::Span<const int64_t> positions, const Literal& sources) const;

 private:
  uint64_t signature_;
  Shape shape_;
  // Both arrays are repetitions of some shares, each a run of adjacent elements.
  int64_t run_ = 1;
  int64_t operand_shares_ = 1;
  int64_t result_shares_ = 1;
  int64_t width_ = 1;
  int64_t first_device_ = 0;
};

}  // namespace hlo::validate
