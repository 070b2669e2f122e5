#include "parser/async_chains.h"

#include "parser/scanner.h"

namespace hlo {
namespace {

void RequireStartShape(Shape shape, Location location) {
  if (!shape || !shape.is_tuple() || shape.tuple_size() < 2 || !shape.element(0).is_tuple()) {
    FailAt(location, "an asynchronous start needs a shape of the form ((operands), result, ...)");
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
  RequireStartShape(written.shape, draft.opcode_location);
  Computation* wrapper = module.NewComputation("async_wrapped");
  wrapper->set_location(draft.location);
  for (const Instruction* operand : written.operands) {
    wrapper
        ->Add({.opcode = Opcode::kParameter,
               .shape = operand->shape(),
               .parameter_number = wrapper->parameter_count()},
              "async_param")
        ->set_location(draft.location);
  }
  draft.operation.shape = written.shape.element(1);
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
  const Instruction* start = &member;
  if (member.Is(Opcode::kAsyncStart)) {
    AddStart(member, draft);
  } else {
    start = &StartBefore(member, draft, written);
    if (member.Is(Opcode::kAsyncUpdate)) start_of_update_[&member] = start;
  }
  CopyWrittenAnnotations(member, draft, *start->callee()->root());
}

void AsyncChains::AddStart(Instruction& start, const Draft& draft) {
  RequireStartShape(start.shape(), draft.opcode_location);
  // The call sites are in the order of the text, so this gives an earlier start if there is one.
  if (const Instruction* first = start.callee()->async_start(); first != &start) {
    FailWithNote(first->location(), "the first one is here", draft.opcode_location,
                 "two starts cannot wrap ", Mention{start.callee()->name()});
  }
  const std::string_view thread = ThreadIn(start.attributes());
  SetStartThread(start, thread);
  SetThread(start.callee(), thread);
}

const Instruction& AsyncChains::StartBefore(const Instruction& member, const Draft& draft,
                                            Attributes written) {
  const Instruction* previous = member.operand(0);
  const auto fail = [&](const auto&... pieces) {
    FailWithNote(previous->location(), "its operand is defined here", draft.opcode_location,
                 member.opcode(), ' ', pieces...);
  };
  if (!previous->Is(Opcode::kAsyncStart) && !previous->Is(Opcode::kAsyncUpdate)) {
    fail("needs an async-start or async-update as its operand, but got ", previous->opcode());
  }
  if (member.Is(Opcode::kAsyncUpdate) && member.shape() != previous->shape()) {
    fail("needs the shape of its operand, ", previous->shape());
  }
  const Instruction& start =
      previous->Is(Opcode::kAsyncStart) ? *previous : *start_of_update_.at(previous);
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
  return start;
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
