// Checks what a module's header says about its entry computation.

#include <set>
#include <string_view>
#include <utility>

#include "lib/infer/inference.h"
#include "lib/verify/checks.h"

namespace hlo {
namespace {

void CheckEntryLayout(const Module& module, Faults& faults) {
  const ProgramShape& layout = module.config().entry_computation_layout;
  const Computation* entry = module.entry();
  if (!layout.result) return;
  if (std::ssize(layout.parameters) != entry->parameter_count()) {
    return faults.AddAt(module.location(), "entry_computation_layout has {}, but {} has {}",
                        Counted(std::ssize(layout.parameters), "parameter"), entry,
                        entry->parameter_count());
  }
  const auto compare = [&](const Instruction& value, Shape promised) {
    if (Compatible(value.shape(), promised)) return;
    faults.Add(value, "has the shape {}, but entry_computation_layout has {} for {}", value.shape(),
               promised, &value == entry->root() ? "the result" : "it");
  };
  for (const Instruction* parameter : entry->parameters()) {
    compare(*parameter, layout.parameters[parameter->parameter_number()]);
  }
  compare(*entry->root(), layout.result);
}

// The array at `index` in `value`, or else null and a fault.
Shape ArrayAt(const Instruction* value, const ShapeIndex& index, std::string_view attribute,
              Faults& faults) {
  const Shape part = value->shape().Subshape(index);
  if (part && part.is_array()) return part;
  faults.AddAt(value->module().location(), "{} needs an array at index {} of {}, but there is none",
               attribute, index, value);
  return {};
}

Shape ParameterArrayAt(const Module& module, int64_t number, const ShapeIndex& index,
                       std::string_view attribute, Faults& faults) {
  const Computation* entry = module.entry();
  if (InRange(number, entry->parameter_count())) {
    return ArrayAt(entry->parameter(number), index, attribute, faults);
  }
  faults.AddAt(module.location(), "{} names parameter {}, but {} has {}", attribute, number, entry,
               Counted(entry->parameter_count(), "parameter"));
  return {};
}

void CheckAliasesAndDonors(const Module& module, Faults& faults) {
  std::set<std::pair<int64_t, ShapeIndex>> aliased;
  for (const InputOutputAlias& alias : module.config().input_output_alias) {
    constexpr std::string_view kAttribute = "input_output_alias";
    const Shape output = ArrayAt(module.entry()->root(), alias.output_index, kAttribute, faults);
    const Shape input =
        ParameterArrayAt(module, alias.parameter, alias.parameter_index, kAttribute, faults);
    if (!output || !input) continue;
    if (!aliased.emplace(alias.parameter, alias.parameter_index).second) {
      faults.AddAt(module.location(), "{} uses index {} of parameter {} twice", kAttribute,
                   alias.parameter_index, alias.parameter);
    } else if (alias.must_alias && input != output) {
      faults.AddAt(module.location(),
                   "must-alias needs one shape and layout, but parameter {} has {} and the result "
                   "has {}",
                   alias.parameter, ToString(input), ToString(output));
    }
  }
  for (const BufferDonor& donor : module.config().buffer_donors) {
    if (ParameterArrayAt(module, donor.parameter, donor.index, "buffer_donor", faults) &&
        aliased.contains({donor.parameter, donor.index})) {
      faults.AddAt(module.location(),
                   "buffer_donor gives away index {} of parameter {}, but input_output_alias "
                   "already uses it",
                   donor.index, donor.parameter);
    }
  }
}

}  // namespace

void CheckHeader(const Module& module, Faults& faults) {
  CheckEntryLayout(module, faults);
  CheckAliasesAndDonors(module, faults);
}

}  // namespace hlo
