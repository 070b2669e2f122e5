// Patterns that find a shape of graph, and hand over its parts:
//
//   namespace m = hlo::match;
//   Capture x, w, bias;
//   if (Matches(root, m::Add(m::OneUse(m::Dot(x, w)), m::Broadcast(bias)))) ...
//
// The operands of a commutative operation match in either order, and all choices are tried. A
// pattern allocates nothing. It refers to its captures, so it must not outlive them.

#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>

#include "lib/ir/module.h"

namespace hlo {

// Matches any instruction, and holds it if the whole pattern matches. One that holds an instruction
// matches only that one, so m::Subtract(x, x) finds x - x.
class Capture {
 public:
  Capture() = default;
  explicit Capture(Instruction* instruction) : held_(instruction) {}

  Instruction* get() const { return held_; }
  Instruction* operator->() const { return held_; }
  Instruction& operator*() const { return *held_; }

 private:
  Instruction* held_ = nullptr;
};

// If all elements of `x` are one known value, because it is such a constant or the broadcast of
// one: a literal whose element 0 is that value. Otherwise null.
const Literal* SplatValueOf(const Instruction& x);

// Whether `x` has just one user, and so goes when that is replaced.
inline bool IsSingleUse(const Instruction& x) { return x.user_count() == 1 && !x.is_root(); }

namespace match {

// A pattern is a function of three things: an instruction; a gate, which says whether the pattern
// may look into an instruction, as opposed to capturing it; and the rest of the whole pattern, to
// be tried once this part has matched.

template <typename Pattern>
auto AsPattern(Pattern&& pattern) {
  if constexpr (std::is_same_v<Pattern, Capture&>) {
    return [&pattern](Instruction& x, const auto& /*gate*/, const auto& rest) {
      if (pattern.get() != nullptr) return pattern.get() == &x && rest();
      pattern = Capture(&x);
      if (rest()) return true;
      pattern = Capture();
      return false;
    };
  } else {
    return std::forward<Pattern>(pattern);
  }
}

// Any instruction for which `test` holds.
template <typename Test>
auto If(Test test) {
  return
      [test](Instruction& x, const auto& /*gate*/, const auto& rest) { return test(x) && rest(); };
}

// Both patterns, as in Both(bias, Constant()); or either of them.
template <typename A, typename B>
auto Both(A&& first, B&& second) {
  return [a = AsPattern(std::forward<A>(first)), b = AsPattern(std::forward<B>(second))](
             Instruction& x, const auto& gate, const auto& rest) {
    return a(x, gate, [&] { return b(x, gate, rest); });
  };
}
template <typename A, typename B>
auto Either(A&& first, B&& second) {
  return [a = AsPattern(std::forward<A>(first)), b = AsPattern(std::forward<B>(second))](
             Instruction& x, const auto& gate, const auto& rest) {
    return a(x, gate, rest) || b(x, gate, rest);
  };
}

inline auto Any() {
  return If([](const Instruction& /*x*/) { return true; });
}

template <typename Pattern>
auto OneUse(Pattern&& pattern) {
  return Both(If(IsSingleUse), std::forward<Pattern>(pattern));
}

// All elements are exactly `value`. 0 does not match -0.
inline auto Splat(double value) {
  return [value](Instruction& x, const auto& gate, const auto& rest) {
    const Instruction& source = x.Is(Opcode::kBroadcast) ? *x.operand(0) : x;
    const Literal* splat = source.Is(Opcode::kConstant) && gate(source) ? SplatValueOf(x) : nullptr;
    return splat != nullptr && splat->IsAll(value) && gate(x) && rest();
  };
}

// An instruction with this opcode. If patterns are given, it has one operand for each.
struct Op {
  template <typename... Patterns>
  auto operator()(Patterns&&... patterns) const {
    return [wanted = opcode, all = std::tuple(AsPattern(std::forward<Patterns>(patterns))...)](
               Instruction& x, const auto& gate, const auto& rest) {
      constexpr int64_t kCount = sizeof...(Patterns);
      if (!x.Is(wanted) || (kCount != 0 && x.operand_count() != kCount) || !gate(x)) return false;
      if (MatchFrom<0>(all, x.operands(), gate, rest)) return true;
      return kCount == 2 && IsCommutative(wanted) &&
             MatchFrom<0>(all, {x.operand(1), x.operand(0)}, gate, rest);
    };
  }

  template <size_t kIndex, typename Patterns>
  static bool MatchFrom(const Patterns& patterns, InstructionSpan operands, const auto& gate,
                        const auto& rest) {
    if constexpr (kIndex == std::tuple_size_v<Patterns>) {
      return rest();
    } else {
      return std::get<kIndex>(patterns)(*operands[kIndex], gate, [&] {
        return MatchFrom<kIndex + 1>(patterns, operands, gate, rest);
      });
    }
  }

  Opcode opcode;
};

// The common ones. For any other, write Op{Opcode::kSort}(keys, values).
// clang-format off
inline constexpr Op
    Abs{Opcode::kAbs}, Add{Opcode::kAdd}, And{Opcode::kAnd}, Broadcast{Opcode::kBroadcast},
    Compare{Opcode::kCompare}, Concatenate{Opcode::kConcatenate}, Constant{Opcode::kConstant},
    Convert{Opcode::kConvert}, Divide{Opcode::kDivide}, Dot{Opcode::kDot}, Exp{Opcode::kExp},
    GetTupleElement{Opcode::kGetTupleElement}, Iota{Opcode::kIota}, Log{Opcode::kLog},
    Maximum{Opcode::kMaximum}, Minimum{Opcode::kMinimum}, Multiply{Opcode::kMultiply},
    Negate{Opcode::kNegate}, Not{Opcode::kNot}, Or{Opcode::kOr}, Pad{Opcode::kPad},
    Parameter{Opcode::kParameter}, Power{Opcode::kPower}, Reduce{Opcode::kReduce},
    Remainder{Opcode::kRemainder}, Reshape{Opcode::kReshape}, Rsqrt{Opcode::kRsqrt},
    Select{Opcode::kSelect}, Slice{Opcode::kSlice}, Sqrt{Opcode::kSqrt},
    Subtract{Opcode::kSubtract}, Transpose{Opcode::kTranspose}, Tuple{Opcode::kTuple},
    Xor{Opcode::kXor};
// clang-format on

}  // namespace match

template <typename Pattern>
bool Matches(Instruction& root, Pattern&& pattern, const auto& gate) {
  return match::AsPattern(std::forward<Pattern>(pattern))(root, gate, [] { return true; });
}

// Looks into nothing that has unknown syntax, nor through a control edge below the root.
template <typename Pattern>
bool Matches(Instruction& root, Pattern&& pattern) {
  return Matches(root, std::forward<Pattern>(pattern), [&root](const Instruction& x) {
    return !x.is_opaque() && (&x == &root || !x.has_control_edges());
  });
}

}  // namespace hlo
