// Recipes for elementwise operations.

#include "lib/generate/draft.h"

namespace hlo::generate {
namespace {

const char* AnyUnaryOpcode(Draft& d, ElementType type) {
  if (type == ElementType::kPred) return "not";
  if (IsUnsigned(type)) return d.AnyOf({"not", "popcnt"});
  if (IsSigned(type)) return d.AnyOf({"negate", "negate", "abs", "not", "sign"});
  if (IsComplex(type)) return d.AnyOf({"negate", "exponential", "logistic"});
  return d.AnyOf({"negate", "negate", "abs", "abs", "exponential", "logistic", "logistic", "tanh",
                  "sqrt", "rsqrt", "log", "cosine", "floor", "sign"});
}

const char* AnyBinaryOpcode(Draft& d, ElementType type) {
  if (type == ElementType::kPred) return d.AnyOf({"and", "or", "and", "or", "xor"});
  if (IsComplex(type) || !d.OneIn(3)) {
    return d.AnyOf({"add", "add", "subtract", "multiply", "multiply", "divide"});
  }
  if (IsFloat(type)) return d.AnyOf({"maximum", "minimum", "power"});
  return d.AnyOf({"maximum", "minimum", "remainder", "remainder", "and", "or", "xor", "shift-left",
                  "shift-right-logical", "shift-right-arithmetic"});
}

Name MakeOrConstant(Draft& d, const Form& form) {
  return d.OneIn(3) ? d.AnyConstant(form) : d.Make(form);
}

Name Unary(Draft& d, const Form& form) {
  const char* opcode = AnyUnaryOpcode(d, form.type);
  return d.Emit(form, opcode, {d.Make(form)});
}

Name Binary(Draft& d, const Form& form) {
  const char* opcode = AnyBinaryOpcode(d, form.type);
  Names operands = {d.Make(form), MakeOrConstant(d, form)};
  if (d.OneIn(4)) std::swap(operands[0], operands[1]);
  return d.Emit(form, opcode, operands);
}

// Two operations that share an operand, or are the same.
Name Related(Draft& d, const Form& form) {
  const Names inputs = {d.Make(form), MakeOrConstant(d, form)};
  const char* inner = AnyBinaryOpcode(d, form.type);
  const char* outer = d.OneIn(2) ? inner : AnyBinaryOpcode(d, form.type);
  return d.Emit(
      form, outer,
      {d.Emit(form, inner, inputs), d.OneIn(3) ? d.Emit(form, inner, inputs) : inputs[d.Below(2)]});
}

Name CompareValues(Draft& d, const Form& form, const Names& operands) {
  return d.Emit(form.With(ElementType::kPred), "compare", operands,
                StrCat(", direction=", d.AnyOf({"EQ", "NE", "LT", "LE", "GT", "GE"})));
}

Name Comparison(Draft& d, const Form& form) {
  const Form operand = form.With(d.AnyType());
  if (form.type != ElementType::kPred || IsComplex(operand.type)) return {};
  return CompareValues(d, form, {d.Make(operand), MakeOrConstant(d, operand)});
}

Name Selection(Draft& d, const Form& form) {
  const Names choices = {MakeOrConstant(d, form), MakeOrConstant(d, form)};
  const Name predicate = !IsComplex(form.type) && d.OneIn(3)
                             ? CompareValues(d, form, choices)
                             : d.Make(form.With(ElementType::kPred));
  return d.Emit(form, "select", {predicate, choices[0], choices[1]});
}

Name Clamp(Draft& d, const Form& form) {
  if (IsComplex(form.type) || form.type == ElementType::kPred) return {};
  return d.Emit(form, "clamp", {d.AnyConstant(form), d.Make(form), MakeOrConstant(d, form)});
}

Name Conversion(Draft& d, const Form& form) {
  const Form operand = form.With(d.AnyType());
  if (!IsComplex(operand.type) || IsComplex(form.type)) {
    return d.Emit(form, "convert", {d.Make(operand)});
  }
  if (ComponentType(operand.type) != form.type) return {};
  const char* opcode = d.AnyOf({"real", "imag", "abs"});
  return d.Emit(form, opcode, {d.Make(operand)});
}

Name FromParts(Draft& d, const Form& form) {
  const Form part = form.With(ComponentType(form.type));
  if (IsComplex(form.type)) return d.Emit(form, "complex", {d.Make(part), d.Make(part)});
  if (form.type != ElementType::kF32 || !d.OneIn(3)) return {};
  return d.Emit(form, "reduce-precision", {d.Make(form)}, ", exponent_bits=8, mantissa_bits=7");
}

Name Mapped(Draft& d, const Form& form) {
  if (form.is_dynamic || !d.OneIn(2)) return {};
  const Name function = d.Combiner(form.type, AnyBinaryOpcode(d, form.type));
  Sizes all;
  for (int64_t i = 0; i < form.rank(); ++i) all.push_back(i);
  return d.Emit(form, "map", {d.Make(form), d.Make(form)},
                StrCat(", dimensions=", Braced(all), ", to_apply=", function));
}

}  // namespace

Recipe AnyArithmetic(Draft& draft) {
  return draft.AnyOf<Recipe>({Unary, Unary, Unary, Binary, Binary, Binary, Related, Comparison,
                              Comparison, Selection, Clamp, Conversion, FromParts, Mapped});
}

}  // namespace hlo::generate
