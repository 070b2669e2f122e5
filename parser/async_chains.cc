#include "parser/async_chains.h"

#include "lib/ir/async_chain.h"
#include "parser/scanner.h"

namespace hlo {
namespace {

void RequireStateShape(Shape shape, Location location) {
  if (!IsAsyncState(shape)) {
    FailAt(location,
           "an asynchronous start or update needs a shape of the form ((operands), result, ...)");
  }
}

std::string_view ThreadIn(Attributes attributes) {
  if (!attributes.Has(attr::kAsyncExecutionThread)) return kMainThread;
  return attributes.Get(attr::kAsyncExecutionThread);
}

void SetStartThread(Instruction& start, std::string_view thread) {
  const Attributes others = start.attributes().Without(attr::kAsyncExecutionThread);
  start.set_attributes(thread == kMainThread
                           ? others
                           : others.With(attr::kAsyncExecutionThread, std::string(thread)));
}

void CopyWrittenAnnotations(const Instruction& member, const Draft& draft, Instruction& root) {
  if (draft.Wrote(CommonKey::kMetadata)) root.set_metadata(member.metadata());
  const Annotations& written = member.annotations();
  Annotations merged = root.annotations();
  if (draft.Wrote(CommonKey::kOrigin)) merged.origin = written.origin;
  if (draft.Wrote(CommonKey::kBackendConfig)) merged.backend_config = written.backend_config;
  if (draft.Wrote(CommonKey::kStatistics)) merged.statistics = written.statistics;
  if (draft.Wrote(CommonKey::kFrontendAttributes)) {
    merged.frontend_attributes = written.frontend_attributes;
  }
  root.set_annotations(merged);
}

Instruction* AddWrapperParameter(Computation& wrapper, Shape shape) {
  Instruction* parameter = wrapper.Add(
      {.opcode = Opcode::kParameter, .shape = shape, .parameter_number = wrapper.parameter_count()},
      "async_param");
  parameter->set_location(wrapper.location());
  return parameter;
}

// What a start does not bind comes from the callee, or else is filled in for now.
void AddLateParameters(Draft& draft, Computation& wrapper) {
  Operation& operation = draft.operation;
  const Computation* callee = draft.single_callees[0];
  if (callee != nullptr &&
      (operation.opcode == Opcode::kCall || operation.opcode == Opcode::kFusion)) {
    while (wrapper.parameter_count() < callee->parameter_count()) {
      AddWrapperParameter(wrapper, callee->parameter(wrapper.parameter_count())->shape());
    }
    const Shape result = callee->root()->shape();
    if (!Compatible(operation.shape, result) && IsPrefixOf(operation.shape, result)) {
      operation.shape = result;
    }
  }
  const int count =
      operation.opcode == Opcode::kConvolution ? 2 : Info(operation.opcode).operand_count;
  while (wrapper.parameter_count() < count) {
    AddWrapperParameter(wrapper, Shape::Array(ElementType::kF32, {1}));
  }
}

// Makes the root take all parameters. A new one does, since a schedule follows the order of
// creation.
void RemakeRoot(Computation& wrapper) {
  Instruction* old_root = wrapper.root();
  Operation operation = old_root->operation();
  operation.operands = wrapper.parameters();
  Instruction* root = wrapper.Add(operation, "#");  // Uses up no name that text can have.
  root->set_name(old_root->name());
  root->set_location(old_root->location());
  root->set_metadata(old_root->metadata());
  root->set_annotations(old_root->annotations());
  wrapper.set_root(root);
  wrapper.Remove(old_root);
  wrapper.Compact();
}

// What an update or done says of its chain must be so.
void CheckAgainstStart(const Instruction& member, const Instruction& start, const Draft& draft,
                       Attributes written) {
  const auto fail = [&](const auto&... pieces) {
    FailWithNote(start.location(), "the start is here", draft.opcode_location, member.opcode(), ' ',
                 pieces...);
  };
  const Computation* wrapped = start.callee();
  if (draft.wrapped_opcode && !wrapped->root()->Is(*draft.wrapped_opcode)) {
    fail("is written for ", *draft.wrapped_opcode, ", but its chain wraps ",
         wrapped->root()->opcode());
  }
  if (draft.single_callees[0] != nullptr && draft.single_callees[0] != wrapped) {
    fail("must call what its start calls, ", Mention{wrapped->name()});
  }
  if (written.Has(attr::kAsyncExecutionThread) &&
      ThreadIn(written) != ThreadIn(start.attributes())) {
    fail("must be on the thread of its start, ", Mention{ThreadIn(start.attributes())});
  }
}

}  // namespace

bool MatchAsyncShorthand(std::string_view word, Draft& draft) {
  const size_t dash = word.rfind('-');
  if (dash == std::string_view::npos) return false;
  const std::optional<Opcode> wrapped = FindOpcode(word.substr(0, dash));
  const std::optional<Opcode> member = FindOpcode(StrCat("async", word.substr(dash)));
  if (!wrapped || !member || !HasAsyncShorthand(*wrapped)) return false;
  draft.wrapped_opcode = wrapped;
  draft.operation.opcode = *member == Opcode::kAsyncStart ? *wrapped : *member;
  return true;
}

Computation* WrapShorthandStart(Draft& draft, Module& module) {
  const Operation written = draft.operation;
  RequireStateShape(written.shape, draft.opcode_location);
  Computation* wrapper = module.NewComputation("async_wrapped");
  wrapper->set_location(draft.location);
  for (const Instruction* operand : written.operands)
    AddWrapperParameter(*wrapper, operand->shape());
  draft.operation.shape = written.shape.element(1);
  AddLateParameters(draft, *wrapper);
  draft.operation.operands = wrapper->parameters();
  CompleteOperation(draft);
  wrapper->set_root(wrapper->Add(draft.operation));
  wrapper->root()->set_location(draft.location);

  Draft::Extras& extras = draft.EnsureExtras();
  // What is unknown belongs to the wrapped operation, like its other attributes.
  if (!extras.unknown.attributes.empty()) {
    wrapper->root()->mutable_annotations().unknown = Interned(std::exchange(extras.unknown, {}));
  }
  draft.single_callees = {wrapper};
  draft.operation = {.opcode = Opcode::kAsyncStart,
                     .shape = written.shape,
                     .operands = written.operands,
                     .attributes = extras.async_attributes,
                     .callees = {draft.single_callees.data(), 1}};
  return wrapper;
}

void AsyncChains::Add(Instruction& member, const Draft& draft, Attributes written) {
  if (!member.Is(Opcode::kAsyncDone)) RequireStateShape(member.shape(), draft.opcode_location);
  const Instruction* start = &member;
  if (member.Is(Opcode::kAsyncStart)) {
    AddStart(member, draft);
  } else {
    start = FindStart(member, draft.opcode_location, /*may_wait=*/true);
    if (start == nullptr) return;
    CheckAgainstStart(member, *start, draft, written);
    BindLate(member, *start->callee());
  }
  CopyWrittenAnnotations(member, draft, *start->callee()->root());
}

void AsyncChains::Finish() {
  for (const auto& [member, location] : waiting_) {
    const Instruction* start = FindStart(*member, location, /*may_wait=*/false);
    if (start != nullptr) BindLate(*member, *start->callee());
  }
}

void AsyncChains::AddStart(Instruction& start, const Draft& draft) {
  if (draft.wrapped_opcode) implied_wrappers_[start.callee()] = start.operand_count();
  const std::string_view thread = ThreadIn(start.attributes());
  SetStartThread(start, thread);
  SetThread(start.callee(), thread);
}

// Null if the way back ends at a parameter of a computation that nothing calls so far.
const Instruction* AsyncChains::FindStart(const Instruction& member, Location location,
                                          bool may_wait) {
  const Instruction* previous = &PreviousInChain(member);
  const Instruction* start = nullptr;
  if (previous->Is(Opcode::kAsyncStart)) {
    start = previous;
  } else if (previous->Is(Opcode::kAsyncUpdate)) {
    const auto known = start_of_update_.find(previous);
    if (known != start_of_update_.end()) {
      start = known->second;
    } else if (previous->parent() != member.parent()) {
      start = previous->AsyncStart();
    }
  } else if (!previous->Is(Opcode::kParameter) || previous->parent()->is_entry() ||
             !previous->parent()->call_sites().empty()) {
    FailWithNote(previous->location(), "its operand comes from here", location, member.opcode(),
                 " needs an async-start or async-update as its operand, but got ",
                 previous->opcode());
  }
  if (start == nullptr && may_wait) waiting_.emplace_back(&member, location);
  if (start != nullptr && member.Is(Opcode::kAsyncUpdate)) start_of_update_[&member] = start;
  return start;
}

// Gives the wrapper of a shorthand the parameters and the result that only `member` tells.
void AsyncChains::BindLate(const Instruction& member, Computation& wrapper) {
  const auto implied = implied_wrappers_.find(&wrapper);
  const bool is_done = member.Is(Opcode::kAsyncDone);
  const Shape state = (is_done ? *member.operand(0) : member).shape();
  if (implied == implied_wrappers_.end() || !IsAsyncState(state)) return;
  for (int64_t& bound = implied->second; bound < state.element(0).tuple_size(); ++bound) {
    const Shape shape = state.element(0).element(bound);
    if (bound < wrapper.parameter_count()) {
      wrapper.parameter(bound)->set_shape(shape);
    } else {
      AddWrapperParameter(wrapper, shape);
    }
  }
  const bool is_variadic = Info(wrapper.root()->opcode()).operand_count == OpcodeInfo::kVariadic;
  if (is_variadic && wrapper.root()->operand_count() < wrapper.parameter_count())
    RemakeRoot(wrapper);
  const Shape known = wrapper.root()->shape();
  const Shape result = is_done ? member.shape() : state.element(1);
  if (!Compatible(known, result) && IsPrefixOf(known, result)) wrapper.root()->set_shape(result);
}

void AsyncChains::SetThread(Computation* wrapped, std::string_view thread) {
  if (std::exchange(thread_, thread) != thread) on_thread_.clear();
  for (std::vector<Computation*> pending = {wrapped}; !pending.empty();) {
    Computation* computation = pending.back();
    pending.pop_back();
    if (!on_thread_.insert(computation).second) continue;
    computation->set_execution_thread(thread);
    for (Instruction* instruction : computation->instructions()) {
      if (instruction->Is(Opcode::kAsyncStart)) SetStartThread(*instruction, thread);
      pending.insert(pending.end(), instruction->callees().begin(), instruction->callees().end());
    }
  }
}

}  // namespace hlo
