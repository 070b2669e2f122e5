// Checks what a module's header says about its entry computation.

#include <optional>
#include <string_view>
#include <utility>

#include "lib/infer/inference.h"
#include "lib/infer/layouts.h"
#include "lib/verify/checks.h"

namespace hlo {
namespace {

class HeaderChecker {
 public:
  HeaderChecker(const Module& module, Faults& faults)
      : module_(module), entry_(module.entry()), faults_(faults) {}

  void Check() {
    const ModuleConfig& config = module_.config();
    const int64_t promised = std::ssize(layout_.parameters);
    if (layout_.result && promised != entry_->parameter_count()) {
      return faults_.AddAt(module_.location(), "entry_computation_layout has {}, but {} has {}",
                           Counted(promised, "parameter"), entry_, entry_->parameter_count());
    }
    for (int64_t i = 0; i < entry_->parameter_count(); ++i) {
      CheckBoundary(*entry_->parameter(i), ParameterShape(i), "it");
    }
    if (faults_.empty() || !entry_->root()->Is(Opcode::kParameter)) {
      CheckBoundary(*entry_->root(), ResultShape(), "the result");
    }
    if (!faults_.empty()) return;
    for (const InputOutputAlias& alias : config.input_output_alias) CheckAlias(alias);
    for (const BufferDonor& donor : config.buffer_donors) CheckDonor(donor);
  }

 private:
  // As the caller of the program sees them.
  Shape ParameterShape(int64_t i) const {
    return layout_.result ? layout_.parameters[i] : entry_->parameter(i)->shape();
  }
  Shape ResultShape() const { return layout_.result ? layout_.result : entry_->root()->shape(); }

  void CheckBoundary(const Instruction& value, Shape outside, std::string_view role) {
    if (!Compatible(value.shape(), outside)) {
      return faults_.Add(value, "has the shape {}, but entry_computation_layout has {} for {}",
                         value.shape(), outside, role);
    }
    if (outside == outside.Plain()) return;
    outside.ForEachLeaf([&](Shape leaf, const ShapeIndex& /*index*/) {
      if (!leaf.is_array() || faults_.overflowed()) return;
      if (const std::optional<std::string_view> fault = FindLayoutFault(leaf)) {
        faults_.Add(value, "enters or leaves the program as {}, but that layout {}", ToString(leaf),
                    *fault);
      }
    });
  }

  bool HasArrayAt(const Instruction& value, const ShapeIndex& index, std::string_view attribute) {
    const Shape part = value.shape().Subshape(index);
    if (part && part.is_array()) return true;
    faults_.Add(value, "needs an array at index {} for {}, but has the shape {}", index, attribute,
                value.shape());
    return false;
  }

  bool HasParameterArrayAt(int64_t number, const ShapeIndex& index, std::string_view attribute) {
    if (InRange(number, entry_->parameter_count())) {
      return HasArrayAt(*entry_->parameter(number), index, attribute);
    }
    faults_.AddAt(module_.location(), "{} names parameter {}, but {} has {}", attribute, number,
                  entry_, Counted(entry_->parameter_count(), "parameter"));
    return false;
  }

  void CheckAlias(const InputOutputAlias& alias) {
    if (!HasArrayAt(*entry_->root(), alias.output_index, "input_output_alias") ||
        !HasParameterArrayAt(alias.parameter, alias.parameter_index, "input_output_alias")) {
      return;
    }
    const Instruction& parameter = *entry_->parameter(alias.parameter);
    if (!aliased_.emplace(alias.parameter, alias.parameter_index).second) {
      return faults_.Add(parameter,
                         "may alias one output, but input_output_alias has its index {} twice",
                         alias.parameter_index);
    }
    const Shape input = ParameterShape(alias.parameter).Subshape(alias.parameter_index);
    const Shape output = ResultShape().Subshape(alias.output_index);
    if (alias.must_alias && input != output) {
      faults_.Add(parameter, "must alias an output of its shape and layout {}, but that is {}",
                  ToString(input), ToString(output));
    }
  }

  void CheckDonor(const BufferDonor& donor) {
    if (HasParameterArrayAt(donor.parameter, donor.index, "buffer_donor") &&
        aliased_.contains({donor.parameter, donor.index})) {
      faults_.Add(*entry_->parameter(donor.parameter),
                  "cannot be a buffer_donor at index {}, since input_output_alias uses that",
                  donor.index);
    }
  }

  const Module& module_;
  const Computation* entry_;
  const ProgramShape& layout_ = module_.config().entry_computation_layout;
  Faults& faults_;
  absl::flat_hash_set<std::pair<int64_t, ShapeIndex>> aliased_;
};

// Whether the text has several computations, and marks none of them.
bool LacksEntryMark(const Module& module) {
  const Location location = module.entry()->location();
  if (module.source() == nullptr || module.source()->is_binary() || !location.known()) return false;
  const std::string_view before = module.source()->text().substr(0, location.offset);
  return before.substr(0, before.find_last_not_of(" \t\n") + 1).ends_with("\n}");
}

}  // namespace

void CheckHeader(const Module& module, Faults& faults) {
  HeaderChecker(module, faults).Check();
  if (!faults.empty() && module.config().entry_computation_layout.result &&
      LacksEntryMark(module)) {
    faults.AddAt(module.entry()->location(),
                 "{} is the entry only because none is marked ENTRY; was the dump cut off?",
                 module.entry());
  }
}

}  // namespace hlo
