#include "lib/inspect/condition_fields.h"

#include <algorithm>

#include "lib/inspect/flops.h"
#include "lib/inspect/traffic.h"

namespace hlo {
namespace {

using Texts = ConditionField::Texts;

Texts OneText(std::string_view text) { return {std::string(text)}; }

// An `all-gather-start` is an `all-gather` too.
Texts OpcodeTexts(const Site& site) {
  constexpr std::string_view kStart = "-start";
  const std::string_view name = OpcodeNameOf(site.instruction);
  if (!name.ends_with(kStart)) return OneText(name);
  return {std::string(name), std::string(name.substr(0, name.size() - kStart.size()))};
}

Texts TypeTexts(const Site& site) {
  Texts types;
  site.instruction.shape().ForEachLeaf([&](Shape leaf, const ShapeIndex&) {
    const std::string_view type = NameOf(leaf.element_type());
    if (std::find(types.begin(), types.end(), type) == types.end()) types.emplace_back(type);
  });
  return types;
}

Texts OperandTypeTexts(const Site& site) {
  Texts types;
  for (const Instruction* operand : site.instruction.operands()) {
    types.emplace_back(NameOf(operand->element_type()));
  }
  return types;
}

Texts TargetTexts(const Site& site) {
  if (!site.instruction.Is(Opcode::kCustomCall)) return {};
  return OneText(site.instruction.Get(attr::kCustomCallTarget));
}

// These two also match as the text of a module spells them.

Texts ShapeTexts(const Site& site) {
  const Shape shape = site.instruction.shape();
  return {shape.ToStringWithoutLayout(), ToString(shape)};
}

Texts NameTexts(std::string_view name) { return {std::string(name), StrCat('%', name)}; }

// The path, and the file's name alone.
Texts FileTexts(const Site& site) {
  const std::string_view path = site.provenance.source.file;
  return {std::string(path), std::string(path.substr(path.find_last_of("/\\") + 1))};
}

std::vector<std::string_view> OpcodeChoices() {
  std::vector<std::string_view> names;
  for (size_t i = 0; i + 1 < kOpcodeCount; ++i) names.push_back(kOpcodeTable[i].name);
  return names;
}

std::vector<std::string_view> TypeChoices() {
  std::vector<std::string_view> names;
  for (const ElementTypeInfo& type : kElementTypes) names.push_back(type.name);
  return names;
}

std::vector<std::string_view> PhaseChoices() {
  return {NameOf(Phase::kForward), NameOf(Phase::kBackward), NameOf(Phase::kRecomputed)};
}

Shape ResultOf(const Facts& facts) { return facts.site->instruction.shape(); }

// clang-format off
constexpr ConditionField kConditionFields[] = {
    {"flops",            false, [](const Facts& f) { return f.cost.flops; }},
    {"bytes",            false, [](const Facts& f) { return f.cost.bytes; }},
    {"collective_bytes", false, [](const Facts& f) { return f.cost.collective_bytes; }},
    {"peak_bytes",       false, [](const Facts& f) { return f.peak_bytes; }},
    {"instructions",     false, [](const Facts& f) { return f.instructions; }},
    {"result_bytes",     true,  [](const Facts& f) { return DataBytes(ResultOf(f)); }},
    {"operand_bytes",    true,  [](const Facts& f) { return OperandBytes(f.site->instruction); }},
    {"elements",         true,  [](const Facts& f) { return ElementsOf(FirstArray(ResultOf(f))); }},
    {"rank",             true,  [](const Facts& f) -> double { return FirstArray(ResultOf(f)).rank(); }},
    {"runs",             true,  [](const Facts& f) { return f.site->weight.runs; }},
    {.name = "line",         .number = [](const Facts& f) -> double { return f.site->provenance.source.line; },
                             .needs_metadata = true},
    {.name = "opcode",       .texts = OpcodeTexts,      .choices = OpcodeChoices},
    {.name = "type",         .texts = TypeTexts,        .choices = TypeChoices},
    {.name = "operand_type", .texts = OperandTypeTexts, .choices = TypeChoices},
    {.name = "target",       .texts = TargetTexts},
    {.name = "file",         .texts = FileTexts,        .needs_metadata = true},
    {.name = "shape",        .texts = ShapeTexts},
    {.name = "name",         .texts = [](const Site& s) { return NameTexts(s.instruction.name()); }},
    {.name = "computation",  .texts = [](const Site& s) { return NameTexts(s.instruction.parent()->name()); }},
    {.name = "op_name",      .texts = [](const Site& s) { return OneText(s.instruction.op_name()); },
                             .needs_metadata = true},
    {.name = "scope",        .texts = [](const Site& s) { return OneText(s.provenance.scope); },
                             .needs_metadata = true},
    {.name = "phase",        .texts = [](const Site& s) { return OneText(NameOf(s.provenance.phase)); },
                             .choices = PhaseChoices,   .needs_metadata = true},
};
// clang-format on

}  // namespace

absl::Span<const ConditionField> ConditionFields() { return kConditionFields; }

}  // namespace hlo
