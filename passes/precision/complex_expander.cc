// Computes with pairs of real arrays in the place of complex ones. Each operation becomes a
// `complex` of its two parts, which its users then look through. What is left of `complex`, `real`
// and `imag` stands where the entry's signature or a custom call has complex numbers.

#include "passes/precision/complex_expander.h"

#include <algorithm>

#include "lib/analysis/reducers.h"
#include "lib/build/complex_parts.h"
#include "passes/cleanup/dce.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"
#include "passes/precision/recoder.h"

namespace hlo {
namespace {

Value FromParts(const Parts& z) { return Complex(z.re, z.im); }

Shape PartShape(const Shape& array) {
  return array.WithElementType(ComponentType(array.element_type()));
}

Value SplitConstant(const Literal& literal) {
  const Shape& shape = literal.shape();
  if (shape.is_tuple()) {
    Values elements;
    for (const Literal& element : literal.elements()) elements.push_back(SplitConstant(element));
    return Tuple(elements);
  }
  if (!IsComplex(shape.element_type())) return Constant(literal);
  if (!literal.is_known()) return Unsupported("its values are left out");
  Literal re = Literal::Zeros(PartShape(shape));
  Literal im = Literal::Zeros(PartShape(shape));
  for (int64_t i = 0; i < shape.element_count(); ++i) {
    re.SetBits(i, literal.GetBits(2 * i));
    im.SetBits(i, literal.GetBits(2 * i + 1));
  }
  return Complex(Constant(re), Constant(im));
}

// For what moves or adds up its elements, and so treats both parts alike.
Value OnEachPart(const Instruction& instruction) {
  if (!instruction.shape().is_array()) return Unsupported("it has several complex arrays");
  const auto part = [&](Value Parts::*which) {
    Values operands = OperandsOf(instruction);
    for (Value& x : operands) x = IsComplex(x.type()) ? Parts::Of(x).*which : x;
    std::vector<Callee> callees;
    if (!instruction.callees().empty()) {
      callees.push_back(Combiner(Opcode::kAdd).ToCalleeFor({operands[0]}));
    }
    return Apply(instruction.opcode(), operands, instruction.attributes(),
                 PartShape(instruction.shape()), callees);
  };
  return Complex(part(&Parts::re), part(&Parts::im));
}

Value SplitProducts(const Instruction& product) {
  const Parts a = Parts::Of(product.operand(0));
  const Parts b = Parts::Of(product.operand(1));
  const auto times = [&](const Value& x, const Value& y) {
    return ApplyLike(product, {x, y}, PartShape(product.shape()));
  };
  return Complex(times(a.re, b.re) - times(a.im, b.im), times(a.re, b.im) + times(a.im, b.re));
}

// The new reducer puts its arguments together again, and is lowered in its turn.
Value SplitReduce(const Instruction& reduce) {
  const auto split = [](const Values& values) {
    Values parts;
    for (const Value& x : values) {
      const Parts z = IsComplex(x.type()) ? Parts::Of(x) : Parts{x, {}};
      parts = Joined(parts, z.im.is_null() ? Values{x} : Values{z.re, z.im});
    }
    return Tuple(parts);
  };
  const Values operands = OperandsOf(reduce);
  const Values arrays(operands.begin(), operands.begin() + reduce.operand_count() / 2);
  const auto join = [&](const Value& parts) {
    Values values;
    int64_t next = 0;
    for (const Value& array : arrays) {
      values.push_back(parts[next++]);
      if (IsComplex(array.type())) values.back() = Complex(values.back(), parts[next++]);
    }
    return Pack(values);
  };
  const Combiner reducer = reduce.callee();
  return join(Reduce(split(arrays), split({operands.begin() + std::ssize(arrays), operands.end()}),
                     reduce.Get(attr::kDimensions),
                     [&](Value a, Value b) { return split(Unpack(reducer(join(a), join(b)))); }));
}

Value SplitElementwise(const Instruction& instruction) {
  using enum Opcode;
  const Parts z = Parts::Of(instruction.operand(0));
  const Parts w = Parts::Of(instruction.operands().back());
  const Parts one = {SplatLike(z.re, 1), ZerosLike(z.re)};
  const ElementType type = instruction.element_type();
  // clang-format off
  switch (instruction.opcode()) {
    case kReal: return z.re;
    case kImag: return z.im;
    case kAbs: return Magnitude(z);
    case kNegate: return FromParts(-z);
    case kAdd: return FromParts(z + w);
    case kSubtract: return FromParts(z - w);
    case kMultiply: return FromParts(z * w);
    case kDivide: return FromParts(z / w);
    case kPower: return FromParts(ComplexPow(z, w));
    case kSign: return FromParts(ComplexSign(z));
    case kSqrt: return FromParts(ComplexSqrt(z));
    case kRsqrt: return FromParts(one / ComplexSqrt(z));
    case kExp: return FromParts(ComplexExp(z));
    case kExpm1: return FromParts(ComplexExpm1(z));
    case kLog: return FromParts(ComplexLog(z));
    case kLog1p: return FromParts(ComplexLog1p(z));
    case kLogistic: return FromParts(one / (one + ComplexExp(-z)));
    case kSin: return FromParts(ComplexSin(z));
    case kCos: return FromParts(ComplexCos(z));
    case kTan: return FromParts(ComplexTan(z));
    case kSinh: return FromParts(ComplexSinh(z));
    case kCosh: return FromParts(ComplexCosh(z));
    case kTanh: return FromParts(ComplexTanh(z));
    // clang-format on
    case kCompare:
      return instruction.Get(attr::kDirection) == Direction::kEq ? (z.re == w.re) & (z.im == w.im)
                                                                 : (z.re != w.re) | (z.im != w.im);
    case kConvert:
      if (!IsComplex(type)) return Convert(z.re, type);
      return Complex(Convert(z.re, ComponentType(type)), Convert(z.im, ComponentType(type)));
    default:
      return Unsupported("there is no formula for it on complex numbers");
  }
}

Value SplitComplex(Instruction& instruction) {
  using enum Opcode;
  if (IsComplex(instruction.element_type()) && instruction.shape().is_dynamic()) {
    return Unsupported("it has a size that is only known at run time");
  }
  switch (instruction.opcode()) {
    case kCall:
    case kComplex:
    case kConditional:
    case kCustomCall:
    case kParameter:
    case kTuple:
    case kWhile:
      return {};
    case kGetTupleElement: {
      const Instruction& tuple = *instruction.operand(0);
      if (!tuple.Is(kTuple) || tuple.has_control_edges()) return {};
      return tuple.operand(instruction.Get(attr::kIndex));
    }
    case kImag:
    case kReal:
      return instruction.operand(0)->Is(kComplex) ? SplitElementwise(instruction) : Value();
    case kConstant:
      return SplitConstant(instruction.literal());
    case kIota: {
      const Value re = ApplyLike(instruction, {}, PartShape(instruction.shape()));
      return Complex(re, ZerosLike(re));
    }
    case kConvolution:
    case kDot:
      return SplitProducts(instruction);
    case kAllReduce:
    case kReduce:
    case kReduceScatter:
    case kReduceWindow:
    case kScatter:
      if (ReducerOpcode(*instruction.callee()) == kAdd && !instruction.Has(attr::kChannelId)) {
        return OnEachPart(instruction);
      }
      return instruction.Is(kReduce) ? SplitReduce(instruction)
                                     : Unsupported("it does more than add up complex numbers");
    case kBroadcast:
    case kConcatenate:
    case kCopy:
    case kDynamicSlice:
    case kDynamicUpdateSlice:
    case kGather:
    case kPad:
    case kReshape:
    case kReverse:
    case kSelect:
    case kSlice:
    case kTranspose:
      return OnEachPart(instruction);
    default:
      return IsElementwise(instruction.opcode()) ? SplitElementwise(instruction)
                                                 : Unsupported("it has no form on pairs of reals");
  }
}

Coding PairsOfReals() {
  return {
      .shape_of =
          [](const Shape& array) {
            if (!IsComplex(array.element_type())) return array;
            return Shape::Tuple({PartShape(array), PartShape(array)});
          },
      .encode =
          [](const Value& z) {
            const Shape part = PartShape(z.shape());
            return Tuple(
                {Apply(Opcode::kReal, {z}, {}, part), Apply(Opcode::kImag, {z}, {}, part)});
          },
      .decode = [](const Value& pair,
                   const Shape& shape) { return Apply(Opcode::kComplex, Unpack(pair), {}, shape); },
      .carries =
          [](const Instruction& i) {
            return i.parent()->async_start() == nullptr &&
                   (i.Is(Opcode::kWhile) || i.Is(Opcode::kConditional) || i.Is(Opcode::kCall));
          }};
}

PassResult RunComplexExpander(Module& module, const PassContext& context) {
  const auto has_complex = [](const Computation* computation) {
    return std::ranges::any_of(computation->instructions(),
                               [](const Instruction* i) { return HandlesComplexNumbers(*i); });
  };
  if (std::ranges::none_of(module.computations(), has_complex)) return false;
  // On the way there are `complex`es, also where the target has the operation that they replace.
  PassContext unbound = context;
  unbound.target = nullptr;
  Editor editor(module, unbound);
  Recode(editor, PairsOfReals());
  const auto is_wanted = [](const Instruction& i) {
    return i.Is(Opcode::kGetTupleElement) || HandlesComplexNumbers(i);
  };
  // The second walk is for the reducers that the first has made.
  for (int walk = 0; walk < 2; ++walk) {
    editor.ForEach({}, is_wanted, [&](Instruction& i) { editor.Replace(i, SplitComplex(i)); });
  }
  if (editor.changed()) EliminateDeadCode(editor);
  return editor.Finish();
}

}  // namespace

bool HandlesComplexNumbers(const Instruction& instruction) {
  bool found = false;
  const auto look_at = [&](const Shape& leaf, const ShapeIndex& /*index*/) {
    found |= IsComplex(leaf.element_type());
  };
  instruction.shape().ForEachLeaf(look_at);
  if (instruction.Is(Opcode::kGetTupleElement)) return found;
  for (const Instruction* operand : instruction.operands()) operand->shape().ForEachLeaf(look_at);
  return found;
}

PassInfo DescribeComplexExpander() {
  return DescribePass("complex-expander", "Lowers complex arithmetic to pairs of real arrays.",
                      RunComplexExpander);
}

}  // namespace hlo
