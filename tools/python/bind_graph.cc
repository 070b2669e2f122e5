// Shapes, instructions and computations, to walk and to ask about.

#include <nanobind/stl/map.h>
#include <nanobind/stl/variant.h>

#include <map>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "lib/inspect/sites.h"
#include "lib/ir/walk.h"
#include "lib/print/printer.h"
#include "tools/python/bindings.h"
#include "tools/python/operators.h"
#include "tools/python/shared_module.h"

namespace hlo::python {
namespace {

using Integers = nb::typed<nb::tuple, int64_t, nb::ellipsis>;
using AttributeValue = std::variant<bool, int64_t, float, IntList, nb::str>;
using Texts = std::map<std::string, nb::str>;

template <typename T>
AttributeValue ReadAttribute(const Attributes& attributes, AttributeKey<T> key) {
  if constexpr (std::is_same_v<T, std::string>) {
    return Text(attributes.Get(key));
  } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, IntList>) {
    return attributes.Get(key);
  } else {
    Output text;
    attributes.PrintValue(key.id, text);
    return Text(text.text());
  }
}

AttributeValue ReadAttribute(const Attributes& attributes, AttributeId id) {
  using Reader = AttributeValue (*)(const Attributes&);
  static constexpr Reader kReaders[] = {
#define HLO_ATTRIBUTE(key, ...) [](const Attributes& all) { return ReadAttribute(all, attr::key); },
#include "lib/ir/attributes.def"
  };
  return kReaders[static_cast<size_t>(id)](attributes);
}

// Also the absent ones whose default is a plain value, such as `index=0` and `dimensions={}`.
std::map<std::string_view, AttributeValue> AttributesOf(const InstructionHandle& instruction) {
  const Attributes attributes = instruction->attributes();
  std::map<std::string_view, AttributeValue> values;
  for (const Field& field : Info(instruction->opcode()).fields) {
    if (field.kind != Field::Kind::kAttribute) continue;
    AttributeValue value = ReadAttribute(attributes, field.id);
    if (attributes.Find(field.id) != nullptr || field.required ||
        !std::holds_alternative<nb::str>(value)) {
      values.emplace(field.name, std::move(value));
    }
  }
  return values;
}

Texts FrontendAttributesOf(const InstructionHandle& instruction) {
  Texts texts;
  if (const auto attributes = instruction->annotations().frontend_attributes) {
    for (const auto& [key, value] : attributes->values) texts.emplace(key, Text(value));
  }
  return texts;
}

Provenance ProvenanceOf(const InstructionHandle& instruction) {
  return instruction.owner()->ProvenanceOf(*instruction);
}

template <typename T>
void AddIdentity(nb::class_<Handle<T>>& bound, const char* kind) {
  bound.def_prop_ro("name", [](const Handle<T>& self) { return Text(self->name()); })
      .def_prop_ro("is_removed", &Handle<T>::is_stale, "If so, all else raises StaleHandleError.")
      .def("__hash__", &Handle<T>::Hash)
      .def("__repr__", [kind](const Handle<T>& self) {
        return Text(StrCat('<', kind, ' ', self.is_stale() ? "(removed)" : self->name(), '>'));
      });
}

// Between instructions it tells whether they are the same, and otherwise it compares elements.
nb::object CompareInstruction(Direction direction, nb::handle self, nb::handle other) {
  if (nb::isinstance<InstructionHandle>(other)) {
    const bool same = nb::cast<InstructionHandle>(self) == nb::cast<InstructionHandle>(other);
    return nb::bool_(same == (direction == Direction::kEq));
  }
  const std::optional<Value> value = Rewriting::Import(other);
  if (!value) return nb::borrow(Py_NotImplemented);
  return Rewriting::Export(Compare(direction, Rewriting::ImportResult(self), *value));
}

void BindShape(nb::class_<Shape>& bound) {
  bound
      .def_prop_ro(
          "element_type", [](const Shape& shape) { return NameOf(shape.element_type()); },
          "As in HLO text, such as 'f32'; or 'tuple' or 'token'.")
      .def_prop_ro(
          "dimensions",
          [](const Shape& shape) {
            return Integers(nb::tuple(nb::cast(ToList(shape.dimensions()))));
          },
          "The bound, for a dynamic dimension.")
      .def_prop_ro("rank", &Shape::rank)
      .def_prop_ro("is_array", &Shape::is_array)
      .def_prop_ro("is_tuple", &Shape::is_tuple)
      .def_prop_ro("is_dynamic", &Shape::is_dynamic)
      .def_prop_ro("elements",
                   [](const Shape& shape) {
                     return std::vector(shape.elements().begin(), shape.elements().end());
                   })
      .def(
          "__eq__", [](const Shape& a, const Shape& b) { return a == b; }, nb::is_operator(),
          nb::sig("def __eq__(self, other: object, /) -> bool"))
      .def("__hash__", &Shape::identity)
      .def("__repr__", [](const Shape& shape) { return Text(ToString(shape)); });
}

void BindInstruction(nb::class_<InstructionHandle>& bound) {
  using Self = const InstructionHandle&;
  const auto add_list = [&](const char* name, InstructionSpan (Instruction::*list)() const) {
    bound.def_prop_ro(name, [list](Self self) { return HandlesTo(self.owner(), (*self.*list)()); });
  };
  AddIdentity(bound, "Instruction");
  AddOperators(bound);
  add_list("operands", &Instruction::operands);
  add_list("users", &Instruction::users);
  add_list("control_predecessors", &Instruction::control_predecessors);
  add_list("control_successors", &Instruction::control_successors);
  bound.def_prop_ro("opcode", [](Self self) { return Text(OpcodeNameOf(*self)); })
      .def_prop_ro("shape", [](Self self) { return Shape(self->shape()); })
      .def_prop_ro("computation", [](Self self) { return self.To(self->parent()); })
      .def_prop_ro("callees", [](Self self) { return HandlesTo(self.owner(), self->callees()); })
      .def_prop_ro("is_root", [](Self self) { return self->is_root(); })
      .def_prop_ro("attributes", &AttributesOf,
                   nb::sig("def attributes(self, /) -> dict[str, typing.Any]"),
                   "Numbers, bools, strings and lists of integers as such; all else as HLO text.")
      .def_prop_ro("frontend_attributes", &FrontendAttributesOf)
      .def_prop_ro("backend_config", [](Self self) { return Text(self->backend_config()); })
      .def_prop_ro("sharding",
                   [](Self self) -> std::optional<nb::str> {
                     if (!self->sharding()) return std::nullopt;
                     return Text(ToString(*self->sharding()));
                   })
      .def_prop_ro("parameter_number",
                   [](Self self) -> std::optional<int64_t> {
                     if (!self->Is(Opcode::kParameter)) return std::nullopt;
                     return self->parameter_number();
                   })
      .def_prop_ro(
          "literal",
          [](Self self) {
            return self->Is(Opcode::kConstant) ? ToArrays(Literal(self->literal())) : nb::none();
          },
          nb::sig("def literal(self, /) -> typing.Any"), "The array of a constant, or else None.")
      .def_prop_ro("op_name", [](Self self) { return Text(self->op_name()); })
      .def_prop_ro(
          "scope", [](Self self) { return Text(ProvenanceOf(self).scope); },
          "Such as 'decoder/mlp'.")
      .def_prop_ro(
          "source",
          [](Self self) -> std::optional<std::pair<nb::str, int32_t>> {
            const SourceLine source = ProvenanceOf(self).source;
            if (!source.known()) return std::nullopt;
            return std::pair(Text(source.file), source.line);
          },
          "The file and the line of the user's program, if they are known.")
      .def(
          "__eq__",
          [](nb::handle_t<InstructionHandle> self, nb::handle other) {
            return CompareInstruction(Direction::kEq, self, other);
          },
          nb::is_operator(), nb::sig("def __eq__(self, other: object, /) -> typing.Any"))
      .def(
          "__ne__",
          [](nb::handle_t<InstructionHandle> self, nb::handle other) {
            return CompareInstruction(Direction::kNe, self, other);
          },
          nb::is_operator(), nb::sig("def __ne__(self, other: object, /) -> typing.Any"))
      .def("__str__", [](Self self) { return Text(ToString(*self)); });
}

void BindComputation(nb::class_<ComputationHandle>& bound) {
  using Self = const ComputationHandle&;
  AddIdentity(bound, "Computation");
  bound.def_prop_ro("root", [](Self self) { return self.To(self->root()); })
      .def_prop_ro("parameters",
                   [](Self self) { return HandlesTo(self.owner(), self->parameters()); })
      .def_prop_ro(
          "instructions",
          [](Self self) {
            // During a pass, a schedule is out of date.
            const auto order = self.owner()->is_being_edited() ? PostOrder : ExecutionOrder;
            return HandlesTo<Instruction>(self.owner(), order(*self));
          },
          "In the order of the text, so operands come first.")
      .def_prop_ro("callers",
                   [](Self self) {
                     std::vector<InstructionHandle> callers;
                     for (const CallSite& site : self->call_sites()) {
                       callers.push_back(self.To(site.instruction));
                     }
                     return callers;
                   })
      .def_prop_ro("is_entry", [](Self self) { return self->is_entry(); })
      .def_prop_ro("is_fused", [](Self self) { return self->is_fused(); })
      .def(
          "__eq__", [](Self a, Self b) { return a == b; }, nb::is_operator(),
          nb::sig("def __eq__(self, other: object, /) -> bool"))
      .def("__str__", [](Self self) {
        const SharedModule::Reading reading(*self.owner());
        return Text(ToString(*self));
      });
}

}  // namespace

void BindGraph(nb::module_& native) {
  nb::class_<Shape> shape(native, "Shape", "The type of an array or a tuple, with its layout.");
  nb::class_<InstructionHandle> instruction(native, "Instruction",
                                            "One operation. It keeps its module alive.");
  nb::class_<ComputationHandle> computation(native, "Computation",
                                            "A function of a module, which it keeps alive.");
  BindShape(shape);
  BindInstruction(instruction);
  BindComputation(computation);
}

}  // namespace hlo::python
