// Remembers which shape rules held. Programs repeat the same few operations on the same few shapes,
// and looking one up is several times faster than running its rule, which interns the result.

#pragma once

#include <array>
#include <cstdint>

#include "lib/ir/computation.h"

namespace hlo {

class ShapeMemo {
 public:
  // Whether an instruction that a shape rule cannot tell from this one was asked about before. It
  // may forget. Call ForgetLast if the rule then turns out not to hold.
  bool Recall(const Instruction& instruction);
  void ForgetLast() { *last_ = {}; }

 private:
  static constexpr int kSlotBits = 9;

  // All that a shape rule reads, as interned handles.
  struct Key {
    uint32_t form = 0;  // The opcode and the counts. Never 0 in a key that is in use.
    Attributes attributes;
    // The result, the operands, and the root and parameters of the one callee.
    std::array<Shape, 6> shapes;
  };

  std::array<Key, 1 << kSlotBits> slots_;
  Key unused_;
  Key* last_ = &unused_;
};

}  // namespace hlo
