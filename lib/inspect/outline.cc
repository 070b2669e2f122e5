#include "lib/inspect/outline.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "lib/inspect/sites.h"
#include "lib/inspect/traffic.h"
#include "lib/ir/walk.h"

namespace hlo {
namespace {

constexpr size_t kMaxBoxes = 40;
constexpr size_t kMinBoxes = 4;
constexpr size_t kMaxLoops = 12;
constexpr size_t kMaxFlowsIntoBox = 2;

class Outliner {
 public:
  explicit Outliner(const Module& module)
      : module_(module), costs_(module), sources_(module), values_(module.id_bound()) {}

  Outline Run() && {
    outline_.module_name = module_.name();
    outline_.view = costs_.view();
    outline_.instructions = module_.instruction_count();
    outline_.total = costs_.total();
    Flatten();
    FillBoxes(ChooseGroups());
    AddFlows();
    return std::move(outline_);
  }

 private:
  struct Step {
    const Instruction* instruction;
    Provenance provenance;
    Cost cost;
    int32_t loop;
    int32_t box = 0;
  };

  struct Value {
    const Instruction* maker = nullptr;  // Seen through tuples, and through opened callees.
    int32_t step = -1;
  };

  struct Cursor {
    std::vector<Instruction*> order;
    const Instruction* caller;
    int32_t loop;
    size_t next = 0;
  };

  Value& ValueOf(const Instruction* instruction) {
    return values_[instruction->parent()->id()][instruction->id()];
  }

  // A function with several callers stays inside each call.
  static bool IsOpened(const Instruction& caller) {
    const ComputationSpan callees = caller.callees();
    return (caller.Is(Opcode::kWhile) || caller.Is(Opcode::kCall)) &&
           callees[0]->call_sites().size() == 1;
  }

  void Flatten() {
    std::vector<Cursor> stack;
    const auto open = [&](const Computation& computation, const Instruction* caller, int32_t loop) {
      values_[computation.id()].resize(computation.id_bound());
      stack.push_back({ExecutionOrder(computation), caller, loop});
    };
    open(*module_.entry(), nullptr, -1);
    while (!stack.empty()) {
      Cursor& cursor = stack.back();
      if (cursor.next == cursor.order.size()) {
        if (cursor.caller != nullptr)
          ValueOf(cursor.caller) = ValueOf(cursor.caller->callee()->root());
        stack.pop_back();
        continue;
      }
      const Instruction* instruction = cursor.order[cursor.next++];
      if (IsOpened(*instruction)) {
        open(*instruction->callee(), instruction, LoopInside(*instruction, cursor.loop));
      } else {
        ValueOf(instruction) = Follow(*instruction, cursor);
      }
    }
  }

  int32_t LoopInside(const Instruction& caller, int32_t outer) {
    if (!caller.Is(Opcode::kWhile) || outline_.loops.size() == kMaxLoops) return outer;
    const Cost cost = costs_.Whole(caller) * costs_.WeightOf(*caller.parent()).factor;
    if (cost.flops < 0.02 * outline_.total.flops && cost.bytes < 0.02 * outline_.total.bytes)
      return outer;
    outline_.loops.push_back({std::string(caller.name()),
                              costs_.WeightOf(*caller.while_body()).runs,
                              Place(sources_.Of(caller))});
    return static_cast<int32_t>(outline_.loops.size()) - 1;
  }

  Value Follow(const Instruction& instruction, const Cursor& cursor) {
    if (instruction.Is(Opcode::kParameter) && cursor.caller != nullptr) {
      return ValueOf(cursor.caller->operand(instruction.parameter_number()));
    }
    if (instruction.Is(Opcode::kGetTupleElement)) {
      const Value tuple = ValueOf(instruction.operand(0));
      const int64_t index = instruction.Get(attr::kIndex);
      const bool is_open = tuple.maker->Is(Opcode::kTuple) && index < tuple.maker->operand_count();
      return is_open ? ValueOf(tuple.maker->operand(index)) : tuple;
    }
    if (instruction.callees().empty() && MovesNoData(instruction)) {
      const bool passes_on = instruction.operand_count() > 0 && !instruction.Is(Opcode::kTuple);
      return passes_on ? ValueOf(instruction.operand(0)) : Value{&instruction};
    }
    steps_.push_back({&instruction, sources_.Of(instruction),
                      costs_.Whole(instruction) * costs_.WeightOf(*instruction.parent()).factor,
                      cursor.loop});
    return {&instruction, static_cast<int32_t>(steps_.size()) - 1};
  }

  // Numbers the groups in the order of their first steps, and gives their titles.
  std::vector<std::string_view> GroupByScope(int64_t depth) {
    absl::flat_hash_map<std::tuple<int32_t, Phase, std::string_view>, int32_t> numbers;
    std::vector<std::string_view> titles;
    for (Step& step : steps_) {
      const std::string_view scope = ScopePrefix(step.provenance.scope, depth);
      const auto [entry, is_new] = numbers.try_emplace({step.loop, step.provenance.phase, scope},
                                                       static_cast<int32_t>(titles.size()));
      if (is_new) titles.push_back(scope.empty() ? "(no scope)" : scope);
      step.box = entry->second;
    }
    return titles;
  }

  // The deepest scopes that are few enough. If they are too few, each step is a group.
  std::vector<std::string_view> ChooseGroups() {
    constexpr int64_t kMaxDepth = 8;
    int64_t depth = 1;
    while (depth < kMaxDepth && GroupByScope(depth + 1).size() <= kMaxBoxes) ++depth;
    if (GroupByScope(depth).size() < kMinBoxes + outline_.loops.size()) ++depth;
    std::vector<std::string_view> titles = GroupByScope(depth);
    if (titles.size() >= kMinBoxes + outline_.loops.size()) return titles;
    titles.clear();
    for (Step& step : steps_) {
      step.box = static_cast<int32_t>(titles.size());
      titles.push_back(step.instruction->name());
    }
    return titles;
  }

  // Joins neighbouring groups until they are few enough.
  void FillBoxes(const std::vector<std::string_view>& titles) {
    struct Span {
      int32_t first_group;
      int32_t last_group;
      const Step* costliest;
    };
    const auto groups_in_box = static_cast<int32_t>((titles.size() + kMaxBoxes - 1) / kMaxBoxes);
    absl::flat_hash_map<std::pair<int32_t, int32_t>, int32_t> numbers;
    std::vector<Span> spans;
    for (Step& step : steps_) {
      const int32_t group = step.box;
      const auto [entry, is_new] = numbers.try_emplace({step.loop, group / groups_in_box},
                                                       static_cast<int32_t>(spans.size()));
      if (is_new) {
        spans.push_back({group, group, &step});
        outline_.boxes.push_back({std::string(titles[group]), step.loop});
      }
      step.box = entry->second;
      Span& span = spans[step.box];
      span.last_group = std::max(span.last_group, group);
      if (IsCostlier(step.cost, span.costliest->cost)) span.costliest = &step;
      ++outline_.boxes[step.box].instructions;
      outline_.boxes[step.box].cost += step.cost;
    }
    for (size_t i = 0; i < spans.size(); ++i) {
      Outline::Box& box = outline_.boxes[i];
      const auto& [first, last, costliest] = spans[i];
      if (titles[last] != titles[first]) box.title += StrCat(" to ", titles[last]);
      box.costliest =
          StrCat(OpcodeNameOf(*costliest->instruction), " %", costliest->instruction->name());
      box.place = Place(costliest->provenance);
    }
  }

  void AddFlows() {
    std::vector<std::map<int32_t, double>> inflows(outline_.boxes.size());
    for (const Step& step : steps_) {
      for (const Instruction* operand : step.instruction->operands()) {
        const Value value = ValueOf(operand);
        const bool is_tuple = value.maker->Is(Opcode::kTuple);
        for (const Instruction* part : is_tuple ? value.maker->operands() : InstructionSpan()) {
          AddFlow(*part, step.box, inflows[step.box]);
        }
        AddFlow(*operand, step.box, inflows[step.box]);
      }
    }
    for (int32_t to = 0; to < std::ssize(inflows); ++to) {
      std::vector<Outline::Flow> flows;
      for (const auto& [from, bytes] : inflows[to]) flows.push_back({from, to, bytes});
      // The one from the latest box before it keeps the picture in the order of the run.
      const auto earlier = inflows[to].lower_bound(to);
      const int32_t latest = earlier == inflows[to].begin() ? -1 : std::prev(earlier)->first;
      std::stable_sort(flows.begin(), flows.end(), [&](const auto& a, const auto& b) {
        return std::pair(a.from == latest, a.bytes) > std::pair(b.from == latest, b.bytes);
      });
      flows.resize(std::min(flows.size(), kMaxFlowsIntoBox));
      outline_.flows.insert(outline_.flows.end(), flows.begin(), flows.end());
    }
  }

  void AddFlow(const Instruction& value, int32_t to, std::map<int32_t, double>& inflows) {
    const int32_t step = ValueOf(&value).step;
    if (step >= 0 && steps_[step].box != to) inflows[steps_[step].box] += DataBytes(value.shape());
  }

  const Module& module_;
  CostModel costs_;
  SourceMap sources_;
  std::vector<std::vector<Value>> values_;  // By computation and instruction id.
  std::vector<Step> steps_;                 // In the order of the run.
  Outline outline_;
};

}  // namespace

Outline OutlineOf(const Module& module) { return Outliner(module).Run(); }

}  // namespace hlo
