#include "lib/build/monoid.h"

#include <optional>

#include "lib/analysis/reducers.h"
#include "lib/build/arrays.h"
#include "lib/build/elementwise.h"

namespace hlo {
namespace {

// What may enter a reduction any number of times beside `initial`. Null if nothing is known to.
Value NeutralFor(std::optional<Opcode> reducer, Instruction& initial) {
  const ElementType type = initial.element_type();
  if (!reducer || type == ElementType::kF8E8M0FNU || BitWidth(type) == 1) return {};
  if (reducer != Opcode::kAdd && reducer != Opcode::kXor && reducer != Opcode::kMultiply) {
    return &initial;
  }
  if (reducer == Opcode::kMultiply && IsComplex(type)) return {};
  const int neutral = reducer == Opcode::kMultiply ? 1 : 0;
  if (Matches(initial, match::Splat(neutral))) return &initial;
  return neutral == 0 && IsFloat(type) ? Scalar(type, -0.0) : Scalar(type, neutral);
}

Value WithoutFlag(const Value& flagged) {
  Values parts = Unpack(flagged);
  parts.pop_back();
  return parts.empty() ? flagged : Pack(std::move(parts));
}

}  // namespace

Monoid::Monoid(const Instruction& reduction) : reducer_(reduction.callee()), combiner_(reducer_) {
  const int64_t count = reduction.operand_count() / 2;
  Values inputs;
  Values initials;
  for (int64_t i = 0; i < count; ++i) {
    const ElementType type = reduction.callee()->parameter(i)->element_type();
    inputs.push_back(Convert(reduction.operand(i), type));
    initials.push_back(Convert(reduction.operand(count + i), type));
  }
  initial_ = Pack(initials);
  if (initial_.instruction() != nullptr) {
    identity_ = NeutralFor(ReducerOpcode(*reduction.callee()), *initial_.instruction());
  }
  has_flags_ = identity_.is_null();
  if (has_flags_) {
    inputs.push_back(Splat(ElementType::kPred, inputs[0].sizes(), 1));
    identity_ = Tuple(Joined(initials, {Scalar(ElementType::kPred, 0)}));
    combiner_ = [reducer = reducer_, count](const Value& a, const Value& b) {
      Values both = Unpack(reducer(WithoutFlag(a), WithoutFlag(b)));
      for (int64_t i = 0; i < std::ssize(both); ++i) {
        both[i] = Select(a[count], Select(b[count], Convert(both[i], a[i].type()), a[i]), b[i]);
      }
      return Tuple(Joined(both, {a[count] | b[count]}));
    };
  }
  inputs_ = Pack(std::move(inputs));
}

Value Monoid::Plain(const Value& elements) const {
  return has_flags_ ? WithoutFlag(elements) : elements;
}

Value Monoid::Results(const Value& elements) const {
  if (identity_.Is(initial_)) return elements;
  const Value plain = Plain(elements);
  const Value first = Unpack(plain)[0];
  return reducer_(EachOf(initial_, [&](const Value& x) { return BroadcastTo(x, first.sizes()); }),
                  plain);
}

}  // namespace hlo
