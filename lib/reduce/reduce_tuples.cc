// The reduction that drops elements from tuples that pass between computations, such as the state
// of a loop. All who make or read such a tuple must change together.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "lib/reduce/reductions.h"
#include "lib/rewrite/builder.h"

namespace hlo {
namespace {

// A tuple that goes into a callee, comes out of one, or for a loop does both.
struct TupleFlow {
  Instruction* caller;
  int64_t operand;  // The one that brings the tuple, or -1.
  std::vector<Computation*> returned_by;
  std::vector<Instruction*> receivers;  // Those that have the tuple as their shape.
};

struct FlowElement {
  size_t flow;
  int64_t index;
};

bool OwnsItsCallees(const Instruction& caller) {
  const bool passes_values = caller.Is(Opcode::kWhile) || caller.Is(Opcode::kCall) ||
                             caller.Is(Opcode::kFusion) || caller.Is(Opcode::kConditional);
  return passes_values && caller.parent()->async_start() == nullptr &&
         std::all_of(caller.callees().begin(), caller.callees().end(),
                     [](const Computation* callee) { return callee->call_sites().size() == 1; });
}

void AddFlows(Instruction* caller, std::vector<TupleFlow>& flows) {
  if (caller->Is(Opcode::kWhile)) {
    Computation* body = caller->while_body();
    flows.push_back(
        {caller, 0, {body}, {caller, body->parameter(0), caller->while_condition()->parameter(0)}});
    return;
  }
  flows.push_back({caller, -1, {caller->callees().begin(), caller->callees().end()}, {caller}});
  int64_t operand = caller->Is(Opcode::kConditional) ? 1 : 0;
  for (const Computation* callee : caller->callees()) {
    for (Instruction* parameter : callee->parameters()) {
      flows.push_back({caller, operand++, {}, {parameter}});
    }
  }
}

class TupleNarrower {
 public:
  TupleNarrower(ModuleEditor& shrinker, const std::vector<bool>& dropped) : shrinker_(shrinker) {
    for (size_t i = 0; i < dropped.size(); ++i) {
      new_indices_.push_back(dropped[i] ? kDropped : static_cast<int64_t>(kept_.size()));
      if (!dropped[i]) kept_.push_back(static_cast<int64_t>(i));
    }
  }

  void Narrow(const TupleFlow& flow) {
    if (flow.operand >= 0) {
      shrinker_.SetOperand(*flow.caller, flow.operand,
                           KeptPart(flow.caller->operand(flow.operand)));
      flow.caller->set_attributes(
          flow.caller->attributes().Without(attr::kOutputToOperandAliasing));
    }
    for (const Computation* callee : flow.returned_by) shrinker_.SetRoot(KeptPart(callee->root()));
    for (Instruction* receiver : flow.receivers) NarrowReceiver(receiver);
  }

 private:
  static constexpr int64_t kDropped = -1;

  Instruction* KeptPart(Instruction* tuple) const {
    Builder builder(*tuple->parent());
    std::vector<Instruction*> elements;
    for (const int64_t i : kept_) {
      elements.push_back(tuple->Is(Opcode::kTuple) ? tuple->operand(i)
                                                   : builder.GetTupleElement(tuple, i));
    }
    return builder.Tuple(elements);
  }

  void NarrowReceiver(Instruction* receiver) {
    Computation& computation = *receiver->parent();
    const Shape wide = receiver->shape();
    std::vector<Shape> elements;
    for (const int64_t i : kept_) elements.push_back(wide.element(i));
    ChangeShape(*receiver, Shape::Tuple(elements));

    const std::vector<Instruction*> users(receiver->users().begin(), receiver->users().end());
    Instruction* widened = Widen(receiver, wide);
    shrinker_.Release(widened);
    if (receiver->is_root() && !computation.is_entry()) shrinker_.SetRoot(widened);
    for (Instruction* user : users) {
      if (!user->Is(Opcode::kGetTupleElement)) {
        user->ReplaceOperand(receiver, widened);
      } else if (const int64_t i = user->Get(attr::kIndex); new_indices_[i] == kDropped) {
        shrinker_.Replace(user, widened->operand(i));
      } else {
        user->Set(attr::kIndex, new_indices_[i]);
      }
    }
  }

  Instruction* Widen(Instruction* narrow, Shape wide) {
    Builder builder(*narrow->parent());
    std::vector<Instruction*> elements;
    for (int64_t i = 0; i < wide.tuple_size(); ++i) {
      elements.push_back(new_indices_[i] == kDropped
                             ? shrinker_.StandIn(*narrow->parent(), wide.element(i))
                             : builder.GetTupleElement(narrow, new_indices_[i]));
    }
    return builder.Tuple(elements);
  }

  ModuleEditor& shrinker_;
  std::vector<int64_t> kept_;         // The old index of each new element.
  std::vector<int64_t> new_indices_;  // By old index.
};

}  // namespace

void NarrowTuples(ModuleEditor& shrinker, Chunk& chunk) {
  std::vector<TupleFlow> flows;
  for (Instruction* caller : InstructionsWhere(shrinker.module(), OwnsItsCallees)) {
    AddFlows(caller, flows);
  }
  std::erase_if(flows, [](const TupleFlow& f) { return !f.receivers[0]->shape().is_tuple(); });
  std::vector<FlowElement> elements;
  for (size_t flow = 0; flow < flows.size(); ++flow) {
    for (int64_t i = 0; i < flows[flow].receivers[0]->shape().tuple_size(); ++i) {
      elements.push_back({flow, i});
    }
  }
  std::vector<std::vector<bool>> dropped(flows.size());
  for (const auto [flow, index] : chunk.Of(elements)) {
    dropped[flow].resize(flows[flow].receivers[0]->shape().tuple_size());
    dropped[flow][index] = true;
  }
  for (size_t flow = 0; flow < flows.size(); ++flow) {
    if (!dropped[flow].empty()) TupleNarrower(shrinker, dropped[flow]).Narrow(flows[flow]);
  }
}

}  // namespace hlo
