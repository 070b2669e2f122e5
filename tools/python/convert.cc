#include "tools/python/convert.h"

#include <string>
#include <vector>

#include "lib/eval/npy.h"
#include "lib/support/spelling.h"

namespace hlo::python {

nb::object ErrorClass(const char* name) {
  return nb::module_::import_("hlo_opt._errors").attr(name);
}

void Raise(const absl::Status& status, const char* error_class) {
  PyErr_SetObject(ErrorClass(error_class).ptr(), Text(MessageOf(status)).ptr());
  throw nb::python_error();
}

nb::str Text(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

size_t Choose(std::string_view what, std::string_view word, SpellingList choices) {
  const auto* const found = std::ranges::find(choices, word);
  if (found == choices.end()) {
    Raise(Error(what, " must be one of ", StrJoin(choices, ", "), ", but is ", Quoted{word}));
  }
  return found - choices.begin();
}

Opcode OpcodeNamed(std::string_view name) {
  if (const std::optional<Opcode> opcode = FindOpcode(name)) return *opcode;
  std::vector<std::string_view> names;
  for (const OpcodeInfo& info : kOpcodeTable) names.push_back(info.name);
  Raise(Error("there is no opcode ", Quoted{name}, DidYouMean(name, names)));
}

ElementType ArrayTypeNamed(std::string_view name) {
  const std::optional<ElementType> type = FindElementType(name);
  if (!type || !IsArrayType(*type)) {
    Raise(Error(Quoted{name}, " is not an element type such as 'f32', 's32' or 'pred'"));
  }
  return *type;
}

nb::object ToArrays(const Literal& literal) {
  if (!literal.is_known()) Raise(Error("the values of this constant were left out as {...}"));
  if (literal.shape().is_array()) {
    const std::string npy = EncodeNpy(literal);
    return nb::module_::import_("hlo_opt._arrays")
        .attr("decode")(nb::bytes(npy.data(), npy.size()));
  }
  if (!literal.shape().is_tuple()) return nb::none();
  nb::list elements;
  for (const Literal& element : literal.elements()) elements.append(ToArrays(element));
  return nb::tuple(elements);
}

Literal FromEncoded(nb::handle encoded, const Shape& shape) {
  if (shape.is_token()) return Literal::Zeros(shape);
  if (!shape.is_tuple()) return ValueOrRaise(DecodeNpy(View(nb::cast<nb::bytes>(encoded)), shape));
  std::vector<Literal> elements;
  for (const Shape& element : shape.elements()) {
    elements.push_back(FromEncoded(encoded[nb::int_(elements.size())], element));
  }
  return Literal::Tuple(std::move(elements));
}

}  // namespace hlo::python
