// Reading, writing, walking and evaluating a module.

#include <memory>
#include <string>
#include <vector>

#include "lib/driver/run.h"
#include "lib/ir/walk.h"
#include "lib/print/printer.h"
#include "lib/verify/verifier.h"
#include "parser/parser.h"
#include "parser/proto/writer.h"
#include "tools/python/bindings.h"
#include "tools/python/shared_module.h"
#include "tools/python/unlocked.h"

namespace hlo::python {
namespace {

using Parsed = absl::StatusOr<std::unique_ptr<Module>>;

// Shardings are left to the passes, as the dumps between XLA's own need not have them right.
SharedModulePtr ShareIfValid(absl::FunctionRef<Parsed()> parse) {
  return std::make_shared<SharedModule>(ValueOrRaise(WithoutGil([&]() -> Parsed {
    HLO_ASSIGN_OR_RETURN(std::unique_ptr<Module> module, parse());
    HLO_RETURN_IF_ERROR(Verify(*module, {.check_structure = false, .check_shardings = false}));
    return module;
  })));
}

// A proto does not say for how many devices it is.
SharedModulePtr ParseBytes(const nb::bytes& data, bool allow_unknown,
                           std::optional<std::pair<uint32_t, uint32_t>> devices) {
  const std::string_view text = View(data);
  return ShareIfValid([&] {
    Parsed module = ParseModule(text, {.allow_unknown = allow_unknown});
    if (module.ok() && devices) {
      (*module)->mutable_config().replica_count = std::max(devices->first, 1U);
      (*module)->mutable_config().num_partitions = std::max(devices->second, 1U);
    }
    return module;
  });
}

SharedModulePtr ParsePath(const nb::bytes& path, bool allow_unknown) {
  const std::string name(View(path));
  return ShareIfValid([&] { return ParseModuleFile(name, {.allow_unknown = allow_unknown}); });
}

SharedModulePtr CopyModule(SharedModule& shared) {
  const SharedModule::Reading module(shared);
  return std::make_shared<SharedModule>(WithoutGil([&] { return module->Clone(); }));
}

nb::str ModuleText(SharedModule& shared, bool metadata, bool long_text) {
  const SharedModule::Reading module(shared);
  return Text(WithoutGil(
      [&] { return ToString(*module, {.metadata = metadata, .long_text = long_text}); }));
}

std::pair<nb::bytes, std::vector<std::string>> ProtoAndLosses(SharedModule& shared) {
  const SharedModule::Reading module(shared);
  std::vector<std::string> losses;
  const std::string proto =
      ValueOrRaise(WithoutGil([&] { return SerializeModule(*module, {.losses = &losses}); }));
  return {nb::bytes(proto.data(), proto.size()), std::move(losses)};
}

nb::object EvaluateEncoded(SharedModule& shared, const std::vector<nb::object>& encoded,
                           uint64_t seed, bool one_device, bool stop_on_nan, bool stop_on_inf,
                           std::optional<int64_t> max_memory, std::optional<int64_t> max_work) {
  const SharedModule::Reading module(shared);
  std::vector<Literal> arguments;
  for (const Instruction* parameter : module->entry()->parameters()) {
    arguments.push_back(FromEncoded(encoded.at(arguments.size()), parameter->shape()));
  }
  RunOptions options = {.one_device = one_device, .stop_on = {stop_on_nan, stop_on_inf}};
  options.evaluator.rng_seed = seed;
  options.evaluator.max_memory = max_memory.value_or(options.evaluator.max_memory);
  options.evaluator.max_work = max_work.value_or(options.evaluator.max_work);
  return ToArrays(ValueOrRaise(WithoutGil([&] { return RunModule(*module, arguments, options); })));
}

}  // namespace

void BindModule(nb::module_& native) {
  using Self = const SharedModulePtr&;
  nb::class_<SharedModule>(native, "Module")
      .def_prop_ro("name", [](Self self) { return Text(self->Peek().name()); })
      .def_prop_ro("entry", [](Self self) { return ComputationHandle(self, self->Peek().entry()); })
      .def_prop_ro("computations",
                   [](Self self) { return HandlesTo<Computation>(self, PrintOrder(self->Peek())); })
      .def_prop_ro("instruction_count", [](Self self) { return self->Peek().instruction_count(); })
      .def("find_instruction",
           [](Self self, std::string_view name) -> std::optional<InstructionHandle> {
             Instruction* found = self->Peek().FindInstruction(name);
             if (found == nullptr) return std::nullopt;
             return InstructionHandle(self, found);
           })
      .def("copy", &CopyModule)
      .def("text", &ModuleText, "metadata"_a, "long_text"_a)
      .def("proto_and_losses", &ProtoAndLosses)
      .def("evaluate", &EvaluateEncoded, "encoded"_a, "seed"_a, "one_device"_a, "stop_on_nan"_a,
           "stop_on_inf"_a, "max_memory"_a.none(), "max_work"_a.none());
  native.def("parse", &ParseBytes, "data"_a, "allow_unknown"_a, "devices"_a = nb::none());
  native.def("parse_file", &ParsePath, "path"_a, "allow_unknown"_a);
  native.def("interned_value_count", &InternedValueCount);
  native.def("check_opcode", [](std::string_view name) { OpcodeNamed(name); });
}

}  // namespace hlo::python
