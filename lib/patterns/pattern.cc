#include "lib/patterns/pattern.h"

#include <utility>

#include "lib/support/diagnostic.h"
#include "lib/verify/verifier.h"

namespace hlo::patterns {
namespace {

absl::Status CheckOneSignature(const Instance& instance) {
  const Computation& match = *instance[kMatch]->entry();
  const Computation& replace = *instance[kReplace]->entry();
  if (match.parameter_count() != replace.parameter_count()) {
    return ToStatus(
        replace.module().source(),
        {{replace.location(),
          StrCat("both sides need the same parameters, but this has ", replace.parameter_count(),
                 " and the match ", match.parameter_count())}});
  }
  const auto check = [](const Instruction& ours, const Instruction& theirs) {
    if (Compatible(ours.shape(), theirs.shape())) return absl::OkStatus();
    return ErrorAt(ours, "this is ", ours.shape().ToStringWithoutLayout(), ", but '", theirs.name(),
                   "' in the match is ", theirs.shape().ToStringWithoutLayout());
  };
  for (int64_t i = 0; i < match.parameter_count(); ++i) {
    HLO_RETURN_IF_ERROR(check(*replace.parameter(i), *match.parameter(i)));
  }
  return check(*replace.root(), *match.root());
}

}  // namespace

bool Condition::Holds(const Bindings& bindings) const {
  const std::optional<int64_t> a = left.Evaluate(bindings);
  const std::optional<int64_t> b = right.Evaluate(bindings);
  if (!a || !b) return false;
  using enum Direction;
  if (*a == *b) return relation == kEq || relation == kLe || relation == kGe;
  if (*a < *b) return relation == kNe || relation == kLe || relation == kLt;
  return relation == kNe || relation == kGe || relation == kGt;
}

absl::StatusOr<std::unique_ptr<Module>> Pattern::Instantiate(Side side,
                                                             const Bindings& bindings) const {
  std::vector<Source::Piece> pieces = {{"HloModule pattern\n", PlaceOf(*source, name)}};
  const auto copy = [&](std::string_view part) {
    pieces.push_back({std::string(part), PlaceOf(*source, part)});
  };
  for (const Block& block : sides[side]) {
    const char* copied = block.text.data();
    for (const Hole& hole : block.holes) {
      copy({copied, hole.text.data()});
      copied = hole.text.data() + hole.text.size();
      const std::optional<int64_t> number = hole.expression.Evaluate(bindings);
      if (hole.kind != Hole::Kind::kType && !number) {
        return ErrorIn(*source, hole.text, "this overflows, or divides by zero");
      }
      pieces.push_back({number ? ToString(*number) : ToString(bindings.types.at(hole.text[0])),
                        PlaceOf(*source, hole.text)});
    }
    copy({copied, block.text.data() + block.text.size()});
  }
  HLO_ASSIGN_OR_RETURN(std::unique_ptr<Module> module, parse(Source::FromPieces(source, pieces)));
  HLO_RETURN_IF_ERROR(Verify(*module, {.max_errors = 1, .check_structure = false}));
  return module;
}

absl::StatusOr<Instance> Pattern::Instantiate(const Bindings& bindings) const {
  Instance instance;
  for (const Side side : {kMatch, kReplace}) {
    HLO_ASSIGN_OR_RETURN(instance[side], Instantiate(side, bindings));
  }
  HLO_RETURN_IF_ERROR(CheckOneSignature(instance));
  return instance;
}

absl::Span<const WrittenArray> Pattern::WrittenShape(Side side,
                                                     const Instruction& instruction) const {
  const auto& shapes = sides[side].back().shapes;
  const auto found = shapes.find(instruction.module().source()->Origin(instruction.location()));
  return found != shapes.end() ? absl::MakeConstSpan(found->second)
                               : absl::Span<const WrittenArray>();
}

const Hole* Pattern::FindHiddenVariable(Side side) const {
  std::set<std::optional<char>> shown;
  for (const auto& [place, arrays] : sides[side].back().shapes) {
    for (const WrittenArray& array : arrays) {
      shown.insert(array.type_variable);
      for (const Expression& size : array.sizes) shown.insert(size.AsVariable());
    }
  }
  for (const std::vector<Block>& blocks : sides) {
    for (const Block& block : blocks) {
      for (const Hole& hole : block.holes) {
        for (const char letter : hole.expression.variables()) {
          if (!shown.contains(letter)) return &hole;
        }
      }
    }
  }
  return nullptr;
}

Location PlaceOf(const Source& source, std::string_view part) {
  return {static_cast<uint32_t>(part.data() - source.text().data())};
}

absl::Status ErrorIn(const Source& source, std::string_view part, std::string message) {
  return ToStatus(&source, {{PlaceOf(source, part), std::move(message)}});
}

absl::Status WithBindings(const absl::Status& error, const Bindings& bindings) {
  if (error.ok() || (bindings.sizes.empty() && bindings.types.empty())) return error;
  return WithLine(error, StrCat("note: with ", bindings));
}

}  // namespace hlo::patterns
