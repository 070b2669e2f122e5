#include "lib/build/elementwise.h"

#include <algorithm>
#include <optional>

#include "lib/build/arrays.h"
#include "lib/support/limits.h"
#include "lib/types/float_format.h"

namespace hlo {
namespace {

// Where the sizes do not fit, any will do: the broadcast says what is wrong.
Dimensions CommonSizes(const Values& operands) {
  Dimensions sizes;
  for (const Value& operand : operands) {
    if (operand.rank() > std::ssize(sizes)) {
      sizes.insert(sizes.begin(), operand.rank() - sizes.size(), 1);
    }
    const int64_t offset = std::ssize(sizes) - operand.rank();
    for (int64_t d = 0; d < operand.rank(); ++d) {
      if (sizes[offset + d] == 1) sizes[offset + d] = operand.size(d);
    }
  }
  return sizes;
}

void UnifyTypes(absl::Span<Value> operands) {
  std::optional<ElementType> type;
  for (const Value& operand : operands) {
    if (operand.is_number()) continue;
    if (!type) type = operand.type();
    if (IsFloat(*type) && IsFloat(operand.type())) type = WiderType(*type, operand.type());
  }
  for (Value& operand : operands) {
    if (type && (operand.is_number() || (IsFloat(*type) && IsFloat(operand.type())))) {
      operand = Convert(operand, *type);
    }
  }
}

}  // namespace

Value Elementwise(Opcode opcode, Values operands, Attributes attributes) {
  if (Value error = FirstError(operands); !error.is_null()) return error;
  const bool has_predicate = opcode == Opcode::kSelect && !operands.empty();
  UnifyTypes(absl::MakeSpan(operands).subspan(has_predicate ? 1 : 0));
  const Dimensions sizes = CommonSizes(operands);
  for (Value& operand : operands) {
    if (!operand.is_number()) operand = BroadcastTo(operand, sizes);
  }
  return Apply(opcode, std::move(operands), attributes);
}

Value operator-(const Value& x) { return Apply(Opcode::kNegate, {x}); }
Value operator~(const Value& x) { return Apply(Opcode::kNot, {x}); }
Value operator!(const Value& x) { return ~x; }
Value operator+(const Value& a, const Value& b) { return Elementwise(Opcode::kAdd, {a, b}); }
Value operator-(const Value& a, const Value& b) { return Elementwise(Opcode::kSubtract, {a, b}); }
Value operator*(const Value& a, const Value& b) { return Elementwise(Opcode::kMultiply, {a, b}); }
Value operator/(const Value& a, const Value& b) { return Elementwise(Opcode::kDivide, {a, b}); }
Value operator%(const Value& a, const Value& b) { return Elementwise(Opcode::kRemainder, {a, b}); }
Value operator&(const Value& a, const Value& b) { return Elementwise(Opcode::kAnd, {a, b}); }
Value operator|(const Value& a, const Value& b) { return Elementwise(Opcode::kOr, {a, b}); }
Value operator^(const Value& a, const Value& b) { return Elementwise(Opcode::kXor, {a, b}); }
Value operator<<(const Value& a, const Value& b) { return Elementwise(Opcode::kShiftLeft, {a, b}); }

Value operator==(const Value& a, const Value& b) { return Compare(Direction::kEq, a, b); }
Value operator!=(const Value& a, const Value& b) { return Compare(Direction::kNe, a, b); }
Value operator<(const Value& a, const Value& b) { return Compare(Direction::kLt, a, b); }
Value operator<=(const Value& a, const Value& b) { return Compare(Direction::kLe, a, b); }
Value operator>(const Value& a, const Value& b) { return Compare(Direction::kGt, a, b); }
Value operator>=(const Value& a, const Value& b) { return Compare(Direction::kGe, a, b); }

Value Abs(const Value& x) { return Apply(Opcode::kAbs, {x}); }
Value Ceil(const Value& x) { return Apply(Opcode::kCeil, {x}); }
Value Cos(const Value& x) { return Apply(Opcode::kCos, {x}); }
Value Exp(const Value& x) { return Apply(Opcode::kExp, {x}); }
Value Floor(const Value& x) { return Apply(Opcode::kFloor, {x}); }
Value Log(const Value& x) { return Apply(Opcode::kLog, {x}); }
Value Rsqrt(const Value& x) { return Apply(Opcode::kRsqrt, {x}); }
Value Sign(const Value& x) { return Apply(Opcode::kSign, {x}); }
Value Sin(const Value& x) { return Apply(Opcode::kSin, {x}); }
Value Sqrt(const Value& x) { return Apply(Opcode::kSqrt, {x}); }
Value Tanh(const Value& x) { return Apply(Opcode::kTanh, {x}); }
Value Max(const Value& a, const Value& b) { return Elementwise(Opcode::kMaximum, {a, b}); }
Value Min(const Value& a, const Value& b) { return Elementwise(Opcode::kMinimum, {a, b}); }
Value Pow(const Value& a, const Value& b) { return Elementwise(Opcode::kPower, {a, b}); }
Value Complex(const Value& a, const Value& b) { return Elementwise(Opcode::kComplex, {a, b}); }

Value operator>>(const Value& a, const Value& b) {
  const bool is_signed = IsSigned((a.is_number() ? b : a).type());
  return Elementwise(is_signed ? Opcode::kShiftRightArithmetic : Opcode::kShiftRightLogical,
                     {a, b});
}

Value Compare(Direction direction, const Value& a, const Value& b, ComparisonType type) {
  return Elementwise(
      Opcode::kCompare, {a, b},
      Attributes().With(attr::kDirection, direction).With(attr::kComparisonType, type));
}

Value IsNan(const Value& x) { return Compare(Direction::kNe, x, x); }

Value Select(const Value& predicate, const Value& if_true, const Value& if_false) {
  return Elementwise(Opcode::kSelect, {predicate, if_true, if_false});
}

Value SelectEach(const Value& predicate, const Value& if_true, const Value& if_false) {
  if (Value error = FirstError({if_true, if_false}); !error.is_null()) return error;
  const Values chosen = Unpack(if_true);
  Values arrays = Unpack(if_false);
  if (chosen.size() != arrays.size()) return Invalid("select needs two tuples of one length");
  for (size_t k = 0; k < arrays.size(); ++k) {
    arrays[k] = Select(predicate, Convert(chosen[k], arrays[k].type()), arrays[k]);
  }
  return PackLike(if_false.shape(), std::move(arrays));
}

Value Real(const Value& x) { return IsComplex(x.type()) ? Apply(Opcode::kReal, {x}) : x; }
Value Imag(const Value& x) {
  return IsComplex(x.type()) ? Apply(Opcode::kImag, {x}) : ZerosLike(x);
}
Value Conj(const Value& x) { return IsComplex(x.type()) ? Complex(Real(x), -Imag(x)) : x; }

Value Convert(const Value& x, ElementType type) {
  if (x.is_number()) return Scalar(type, x);
  if (!x.ok() || x.type() == type) return x;
  if (!x.shape().is_array() || !IsArrayType(type)) {
    return Invalid("cannot convert ", x.shape().ToStringWithoutLayout(), " to ", type);
  }
  return Apply(Opcode::kConvert, {x}, {}, Shape::Array(type, x.sizes(), x.shape().dynamic_mask()));
}

Value BitcastConvert(const Value& x, ElementType type) {
  if (!x.ok() || x.type() == type) return x;
  if (!x.shape().is_array() || !IsArrayType(type)) {
    return Invalid("cannot read ", x.shape().ToStringWithoutLayout(), " as ", type);
  }
  Dimensions sizes(x.sizes().begin(), x.sizes().end());
  const int from = StoredBits(x.type());
  const int to = StoredBits(type);
  if (from > to) sizes.push_back(from / to);
  if (from < to && !sizes.empty()) sizes.pop_back();
  if (std::ssize(sizes) > kMaxRank) return Unsupported("that takes too many dimensions");
  // XLA's evaluator copies the buffer, and so needs the layouts to agree.
  return Apply(Opcode::kBitcastConvert, {x}, {},
               from == to ? x.shape().WithElementType(type) : Shape::Array(type, sizes));
}

}  // namespace hlo
