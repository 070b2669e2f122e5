// The element types on which each elementwise opcode is defined.

#pragma once

#include <cstdint>
#include <string_view>

#include "lib/ir/opcode.h"
#include "lib/types/element_type.h"

namespace hlo {

class ElementDomain {
 public:
  template <typename... Classes>
  constexpr explicit ElementDomain(std::string_view name, Classes... classes)
      : name_(name), classes_((Bit(classes) | ...)) {}

  constexpr bool contains(ElementType type) const { return (classes_ & Bit(ClassOf(type))) != 0; }
  constexpr std::string_view name() const { return name_; }

 private:
  static constexpr unsigned Bit(TypeClass type_class) { return 1U << static_cast<int>(type_class); }

  std::string_view name_;
  unsigned classes_;
};

constexpr ElementDomain DomainOf(Opcode opcode) {
  using enum TypeClass;
  switch (opcode) {
    case Opcode::kCbrt:
    case Opcode::kCeil:
    case Opcode::kErf:
    case Opcode::kFloor:
    case Opcode::kIsFinite:
    case Opcode::kReducePrecision:
    case Opcode::kRoundNearestAfz:
    case Opcode::kRoundNearestEven:
    case Opcode::kStochasticConvert:
      return ElementDomain("floating-point", kFloat);
    case Opcode::kAbs:
    case Opcode::kSign:
      return ElementDomain("signed integer, floating-point or complex", kSigned, kFloat, kComplex);
    case Opcode::kClz:
    case Opcode::kPopulationCount:
      return ElementDomain("integer", kSigned, kUnsigned);
    case Opcode::kAnd:
    case Opcode::kNot:
    case Opcode::kOr:
    case Opcode::kXor:
      return ElementDomain("pred or integer", kBoolean, kSigned, kUnsigned);
    case Opcode::kDivide:
    case Opcode::kNegate:
    case Opcode::kPower:
    case Opcode::kRemainder:
    case Opcode::kShiftLeft:
    case Opcode::kShiftRightArithmetic:
    case Opcode::kShiftRightLogical:
    case Opcode::kSubtract:
      return ElementDomain("integer, floating-point or complex", kSigned, kUnsigned, kFloat,
                           kComplex);
    case Opcode::kAdd:
    case Opcode::kMaximum:
    case Opcode::kMinimum:
    case Opcode::kMulhi:
    case Opcode::kMultiply:
      return ElementDomain("any", kBoolean, kSigned, kUnsigned, kFloat, kComplex);
    default:  // Roots, exponentials, trigonometry, and the parts of a complex number.
      return ElementDomain("floating-point or complex", kFloat, kComplex);
  }
}

}  // namespace hlo
