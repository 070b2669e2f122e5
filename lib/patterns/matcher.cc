// A match has two stages. The graph is laid over the skeleton, which binds the variables. The
// instance for those bindings is then compared with it in every detail.

#include "lib/patterns/matcher.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "lib/analysis/conventions.h"
#include "lib/analysis/numbering.h"
#include "lib/ir/walk.h"
#include "lib/types/literal_text.h"

namespace hlo::patterns {
namespace {

constexpr int kMaxOrders = 1024;
constexpr size_t kMaxRememberedInstances = 256;

bool TakesEitherOrder(const Instruction& i) {
  if (!i.Is(Opcode::kCompare)) return IsCommutative(i.opcode());
  return i.Get(attr::kDirection) == Direction::kEq || i.Get(attr::kDirection) == Direction::kNe;
}

// Equal for computations that are the same expression. One that calls others equals nothing.
uint32_t NumberOfExpression(const Computation& computation, Numbering& numbering) {
  if (computation.instruction_count() > kMaxInstructions) return numbering.Unique();
  std::vector<uint32_t> numbers(computation.id_bound());
  for (const Instruction* i : PostOrder(computation)) {
    if (!i->callees().empty() || i->HasOwnSideEffect()) return numbering.Unique();
    Words words;
    numbering.Describe(*i, words);
    words.AddHandle(i->shape().Plain());
    if (i->Is(Opcode::kConstant)) words.Add(numbering.Of(i->literal()));
    std::vector<uint32_t> operands;
    for (const Instruction* operand : i->operands()) operands.push_back(numbers[operand->id()]);
    if (TakesEitherOrder(*i)) std::ranges::sort(operands);
    for (const uint32_t operand : operands) words.Add(operand);
    numbers[i->id()] = numbering.Of(words);
  }
  return numbers[computation.root()->id()];
}

bool AreSameExpression(const Computation* a, const Computation* b) {
  Numbering numbering;
  const uint32_t first = NumberOfExpression(*a, numbering);
  return first == NumberOfExpression(*b, numbering);
}

// The first attribute in which the two differ, as `a` has it.
std::string DifferingAttribute(const Instruction& a, const Instruction& b) {
  Output out;
  for (const Field& field : Info(a.opcode()).fields) {
    const Attributes::Entry* ours = a.attributes().Find(field.id);
    const Attributes::Entry* theirs = b.attributes().Find(field.id);
    const bool is_same = ours != nullptr && theirs != nullptr ? *ours == *theirs : ours == theirs;
    if (field.kind != Field::Kind::kAttribute || is_same) continue;
    out << field.name << '=';
    a.attributes().PrintValue(field.id, out);
    break;
  }
  return out.Take();
}

}  // namespace

// Tries the orders of commutative operands in turn, each from the start.
class Matcher::Search {
 public:
  Search(Matcher& matcher, const Pattern& pattern, Side side, std::string* why)
      : matcher_(matcher), pattern_(pattern), side_(side), why_(why) {}

  std::optional<Match> Run(Instruction& root) {
    for (int orders = 0; orders < kMaxOrders; ++orders) {
      if (LayOver(root) && MeetsConditions() && EqualsInstance() && IsReplaceable()) {
        return std::move(match_);
      }
      swaps_.resize(choices_made_);
      while (!swaps_.empty() && swaps_.back()) swaps_.pop_back();
      if (swaps_.empty()) return std::nullopt;
      swaps_.back() = true;
    }
    if (why_ != nullptr)
      *why_ = StrCat("none of the first ", kMaxOrders, " orders of operands fits");
    return std::nullopt;
  }

 private:
  using Step = Match::Step;

  // The reason is worked out only if someone wants it.
  template <typename Reason>
  bool Fail(Reason reason) {
    if (why_ != nullptr && progress_ > furthest_) {
      furthest_ = progress_;
      *why_ = reason();
    }
    return false;
  }
  template <typename Describe>
  bool Differs(Step step, Describe describe) {
    return Fail([&] {
      return StrCat("'", step.found->name(), "' ", describe(*step.found, *step.written),
                    ", but the pattern's '", step.written->name(), "' ",
                    describe(*step.written, *step.found));
    });
  }
  bool Refuse(const Instruction& found, std::string_view why) {
    return Fail([&] { return StrCat("'", found.name(), "' ", why); });
  }

  bool LayOver(Instruction& root) {
    const Computation& skeleton = *pattern_.skeleton[side_]->entry();
    match_ = {nullptr, std::vector<Instruction*>(skeleton.parameter_count()), {}};
    bindings_ = {};
    choices_made_ = 0;
    progress_ = 0;
    // A value that the pattern uses twice may be there twice, and the other way round.
    absl::flat_hash_set<std::pair<const Instruction*, const Instruction*>> seen;
    std::vector<Step> pending = {{skeleton.root(), &root}};
    while (!pending.empty()) {
      const Step step = pending.back();
      pending.pop_back();
      if (!seen.emplace(step.written, step.found).second) continue;
      if (++progress_ > 4 * kMaxInstructions) return Refuse(root, "has too much below it");
      const bool is_parameter = step.written->Is(Opcode::kParameter);
      if (!(is_parameter ? BindArgument(step) : HasSameOperation(step))) return false;
      if (!BindShape(step)) return false;
      match_.steps.push_back(step);
      const int64_t swap = !is_parameter && ChooseToSwap(*step.found) ? 1 : 0;
      for (int64_t i = step.written->operand_count() - 1; i >= 0; --i) {
        pending.push_back({step.written->operand(i), step.found->operand(i ^ swap)});
      }
    }
    return true;
  }

  bool ChooseToSwap(const Instruction& found) {
    if (!TakesEitherOrder(found) || found.operand(0) == found.operand(1)) return false;
    if (choices_made_ == swaps_.size()) swaps_.push_back(false);
    return swaps_[choices_made_++];
  }

  bool BindArgument(Step step) {
    Instruction*& argument = match_.arguments[step.written->parameter_number()];
    if (argument == nullptr) argument = step.found;
    return argument == step.found || Fail([&] {
             return StrCat("the pattern's '", step.written->name(), "' would be both '",
                           argument->name(), "' and '", step.found->name(), "'");
           });
  }

  bool HasSameOperation(Step step) {
    if (step.found->is_opaque()) return Refuse(*step.found, "has unknown syntax");
    if (step.found->opcode() != step.written->opcode()) {
      return Differs(step, [](auto& i, auto&) { return StrCat("is ", i.opcode()); });
    }
    if (step.found->operand_count() != step.written->operand_count()) {
      return Differs(step,
                     [](auto& i, auto&) { return StrCat("has ", i.operand_count(), " operands"); });
    }
    return step.found->Get(attr::kCustomCallTarget) == step.written->Get(attr::kCustomCallTarget) ||
           HasSameAttributes(step);
  }

  bool HasSameAttributes(Step step) {
    return step.found->attributes() == step.written->attributes() ||
           Differs(step, [](auto& a, auto& b) { return "has " + DifferingAttribute(a, b); });
  }

  bool HasSameShape(Step step) {
    return Compatible(step.found->shape(), step.written->shape()) ||
           Differs(step, [](auto& i, auto&) { return "is " + i.shape().ToStringWithoutLayout(); });
  }

  // Only binds, and leaves it to the instance to find most misfits.
  bool BindShape(Step step) {
    const Shape shape = step.found->shape();
    if (shape.is_dynamic()) return Refuse(*step.found, "has a size that is only known at run time");
    const absl::Span<const WrittenArray> arrays = pattern_.WrittenShape(side_, *step.written);
    if (arrays.empty()) return true;
    bool fits = shape.leaf_count() == std::ssize(arrays);
    const WrittenArray* array = arrays.data();
    const auto bind_leaf = [&](Shape leaf, const ShapeIndex& /*index*/) {
      fits = fits && leaf.rank() == std::ssize(array->sizes);
      if (!fits) return;
      if (array->type_variable) bindings_.types.emplace(*array->type_variable, leaf.element_type());
      for (int64_t d = 0; d < leaf.rank(); ++d) {
        if (const std::optional<char> letter = array->sizes[d].AsVariable()) {
          fits &= bindings_.sizes.emplace(*letter, leaf.dimension(d)).first->second ==
                  leaf.dimension(d);
        }
      }
      ++array;
    };
    if (fits) shape.ForEachLeaf(bind_leaf);
    return fits || Fail([&] {
             return StrCat("'", step.found->name(), "' is ", shape.ToStringWithoutLayout(),
                           ", which does not fit the pattern's '", step.written->name(), "'",
                           bindings_.sizes.empty() ? "" : StrCat(" with ", bindings_));
           });
  }

  // A custom call has its meaning at any size, whether or not the pattern would make one there.
  bool MeetsConditions() {
    ++progress_;
    for (const auto& binding : bindings_.types) {
      const std::vector<ElementType>& types = pattern_.types.at(binding.first);
      if (std::ranges::count(types, binding.second) > 0) continue;
      return Fail([&] {
        return StrCat(binding.first, " would be ", binding.second, ", which is not in ",
                      StrJoin(types, " "));
      });
    }
    for (const Condition& condition : pattern_.conditions) {
      if (side_ == kReplace || condition.Holds(bindings_)) continue;
      return Fail([&] { return StrCat("'", condition.text, "' does not hold for ", bindings_); });
    }
    return true;
  }

  bool EqualsInstance() {
    match_.instance = matcher_.InstanceFor(pattern_, bindings_);
    if (match_.instance == nullptr) {
      return Fail([&] { return StrCat("the pattern is not valid HLO for ", bindings_); });
    }
    const Computation& written = *(*match_.instance)[side_]->entry();
    for (Step& step : match_.steps) {
      ++progress_;
      step.written = written.instruction(step.written->id());
      if (!step.written->Is(Opcode::kParameter) && !HasSameDetails(step)) return false;
      if (!HasSameShape(step)) return false;
    }
    return true;
  }

  bool HasSameDetails(Step step) {
    const Instruction& found = *step.found;
    const Instruction& written = *step.written;
    if (found.Is(Opcode::kConstant) && !found.literal().IsIdentical(written.literal())) {
      if (!HasSameShape(step)) return false;
      if (!found.shape().is_scalar()) return Refuse(found, "has other values than the pattern's");
      return Differs(step, [](auto& i, auto&) { return StrCat("is ", i.literal()); });
    }
    if (found.Is(Opcode::kCustomCall) && found.backend_config() != written.backend_config()) {
      return Refuse(found, "has another backend_config than the pattern's");
    }
    if (!std::ranges::equal(found.callees(), written.callees(), AreSameExpression)) {
      return Refuse(found, "calls another computation than the pattern does");
    }
    return HasSameAttributes(step);
  }

  bool IsReplaceable() {
    if (side_ == kReplace) return true;
    ++progress_;
    absl::flat_hash_set<const Instruction*> inside;
    for (const Step& step : match_.steps) {
      if (!step.written->Is(Opcode::kParameter)) inside.insert(step.found);
    }
    for (const Step& step : match_.steps) {
      const Instruction& found = *step.found;
      if (!inside.contains(&found)) continue;
      if (IsPinned(found)) return Refuse(found, "is pinned by a frontend attribute");
      if (&step == match_.steps.data() || found.Is(Opcode::kConstant)) continue;
      if (found.has_control_edges()) return Refuse(found, "has control edges");
      if (found.Is(Opcode::kBroadcast)) continue;
      if (found.is_root()) return Refuse(found, "is also the result of its computation");
      if (step.written->Is(Opcode::kParameter))
        return Refuse(found, "is also an input of the match");
      for (const Instruction* user : found.users()) {
        if (inside.contains(user)) continue;
        return Fail(
            [&] { return StrCat("'", found.name(), "' is also used by '", user->name(), "'"); });
      }
    }
    return true;
  }

  Matcher& matcher_;
  const Pattern& pattern_;
  Side side_;
  std::string* why_;
  std::vector<bool> swaps_;  // For each commutative operation, in the order in which they are met.
  int64_t furthest_ = -1;

  // Of the order that is being tried.
  Match match_;
  Bindings bindings_;
  size_t choices_made_ = 0;
  int64_t progress_ = 0;
};

std::optional<Match> Matcher::Find(const Pattern& pattern, Side side, Instruction& root,
                                   std::string* why) {
  const bool may_match = root.Is(pattern.skeleton[side]->entry()->root()->opcode());
  if (!may_match && why == nullptr) return std::nullopt;
  return Search(*this, pattern, side, why).Run(root);
}

std::shared_ptr<const Instance> Matcher::InstanceFor(const Pattern& pattern,
                                                     const Bindings& bindings) {
  if (instances_.size() == kMaxRememberedInstances) instances_.clear();
  const auto [entry, is_new] = instances_.try_emplace({&pattern, ToString(bindings)});
  if (!is_new) return entry->second;
  if (absl::StatusOr<Instance> instance = pattern.Instantiate(bindings); instance.ok()) {
    entry->second = std::make_shared<const Instance>(*std::move(instance));
  }
  return entry->second;
}

}  // namespace hlo::patterns
