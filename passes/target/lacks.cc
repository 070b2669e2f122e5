#include "passes/target/lacks.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "lib/analysis/source_map.h"
#include "lib/support/diagnostic.h"
#include "passes/target/lowerings.h"

namespace hlo {
namespace {

// Says why an instruction stays, from what lowering does to a copy of its module.
class Explainer {
 public:
  Explainer(const Module& module, const Target& target)
      : target_(target), lowerings_(LoweringsFor(std::make_shared<const Target>(target))) {
    const std::unique_ptr<Module> copy = module.Clone();
    PipelineOptions options;
    options.verify_input = false;
    options.context.on_declined = [this](const Instruction& i, std::string_view reason) {
      declined_[KeyOf(i)] = reason;
    };
    lowered_ = LoweringRounds(std::make_shared<const Target>(target)).Run(*copy, options).ok();
    for (const Computation* computation : copy->computations()) {
      for (const Instruction* i : computation->instructions()) {
        if (!target.Allows(*i)) left_.insert(KeyOf(*i));
      }
    }
  }

  std::string OfOperation(const Instruction& instruction) const {
    const bool stays = left_.contains(KeyOf(instruction));
    const auto lowering = std::ranges::find_if(lowerings_, [&](const Lowering& candidate) {
      if (candidate.name == kWideningPass || (stays && candidate.name == "dce")) return false;
      return candidate.takes && candidate.takes(instruction);
    });
    if (lowering != lowerings_.end() && !stays) {
      return StrCat("the pass ", lowering->name, " lowers it");
    }
    if (const auto found = declined_.find(KeyOf(instruction)); found != declined_.end()) {
      return StrCat("it stays, because ", found->second);
    }
    if (instruction.is_opaque()) return "it stays, because it has syntax that is not known";
    if (instruction.Is(Opcode::kRng)) return "its lowering needs rng-get-and-update-state";
    if (lowering == lowerings_.end()) return "no pass lowers it";
    if (lowering->name == "complex-expander") {
      return "it stays, because the entry's signature or an operation that cannot be lowered has "
             "complex numbers";
    }
    return lowered_ ? StrCat("the pass ", lowering->name, " does not get rid of it")
                    : "lowering this module fails";
  }

  std::string OfType(const Instruction& instruction, ElementType type) const {
    const auto narrow = target_.narrow.find(type);
    if (narrow != target_.narrow.end()) return StrCat("the target narrows it to ", narrow->second);
    if (IsComplex(type)) return OfOperation(instruction);
    if (const std::optional<ElementType> wide = target_.Widened(type)) {
      return left_.contains(KeyOf(instruction))
                 ? StrCat("it stays, because this ", instruction.opcode(), " cannot be widened")
                 : StrCat("it can be widened to ", *wide);
    }
    if (type == ElementType::kPred) return "no other type can take its place";
    return "no type of the target holds its values; 'narrow:' would allow a narrower one";
  }

 private:
  // Copies and inlined instructions keep both.
  using Key = std::pair<Location, Opcode>;
  static Key KeyOf(const Instruction& i) { return {i.location(), i.opcode()}; }

  const Target& target_;
  std::vector<Lowering> lowerings_;
  bool lowered_ = false;
  std::map<Key, std::string> declined_;
  std::set<Key> left_;
};

std::string OperationOf(const Instruction& instruction, const Target& target) {
  if (!target.Has(instruction.opcode())) {
    return instruction.Is(Opcode::kUnknown) ? "an unknown opcode" : ToString(instruction.opcode());
  }
  return StrCat("the custom call ", Quoted{instruction.Get(attr::kCustomCallTarget)});
}

}  // namespace

std::vector<Lack> FindLacks(const Module& module, const Target& target) {
  std::map<std::string, Lack> operations;
  std::map<ElementType, Lack> types;
  const auto count = [](Lack& lack, const Instruction* i) {
    if (lack.count++ == 0 || i->location() < lack.first->location()) lack.first = i;
  };
  for (const Computation* computation : module.computations()) {
    for (const Instruction* i : computation->instructions()) {
      if (!target.HasOperation(*i)) count(operations[OperationOf(*i, target)], i);
      if (const std::optional<ElementType> type = target.LackedType(*i)) count(types[*type], i);
    }
  }
  if (operations.empty() && types.empty()) return {};

  const Explainer explainer(module, target);
  std::vector<Lack> lacks;
  lacks.reserve(operations.size());
  for (const auto& [what, lack] : operations) {
    lacks.push_back({what, lack.count, lack.first, explainer.OfOperation(*lack.first)});
  }
  for (const auto& [type, lack] : types) {
    lacks.push_back(
        {StrCat("the type ", type), lack.count, lack.first, explainer.OfType(*lack.first, type)});
  }
  std::ranges::stable_sort(lacks, {}, [](const Lack& lack) { return lack.first->location(); });
  return lacks;
}

absl::Status CheckTarget(const Module& module, const Target& target) {
  SourceMap sources(module);
  absl::Status report;
  for (const Lack& lack : FindLacks(module, target)) {
    const std::string users = lack.count == 1
                                  ? "1 instruction has: '"
                                  : StrCat(lack.count, " instructions have; the first is '");
    const absl::Status error = ErrorAt(*lack.first, "the target lacks ", lack.what, ", which ",
                                       users, lack.first->name(), "'");
    report = report.ok() ? error : WithLine(report, MessageOf(error));
    const std::string origin = SourceNote(*lack.first, sources.Of(*lack.first));
    if (!origin.empty()) report = WithLine(report, origin);
    report = WithLine(report, StrCat("note: ", lack.reason));
  }
  return report;
}

}  // namespace hlo
