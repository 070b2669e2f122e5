// Tells inlined instructions which call they came through: in op_name, stack frame and origin.

#include "lib/rewrite/call_context.h"

#include <algorithm>
#include <bit>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/ir/stack_frames.h"
#include "lib/rewrite/clone.h"
#include "lib/rewrite/inherit.h"

namespace hlo {
namespace {

// A first visit to an instruction pays for this many later ones.
constexpr int64_t kRevisitsPerInstruction = 16;

bool PassesContextOn(const Instruction& instruction) {
  return instruction.Is(Opcode::kWhile) || instruction.Is(Opcode::kConditional) ||
         instruction.Is(Opcode::kAsyncStart);
}

bool HasOneThread(const Module& module) {
  return std::ranges::all_of(module.computations(), [&](const Computation* computation) {
    return computation->execution_thread() == module.entry()->execution_thread();
  });
}

bool IsClonedWithCaller(const Computation& computation) {
  return std::ranges::any_of(computation.call_sites(), [](CallSite site) {
    return site.slot < OwnedCallees(*site.instruction).size();
  });
}

// Null if there are only empty tuples.
const Origin* FirstLeaf(const Origin& origin) {
  if (origin.kind != Origin::Kind::kTuple) return &origin;
  for (const Origin& element : origin.elements) {
    if (const Origin* leaf = FirstLeaf(element)) return leaf;
  }
  return nullptr;
}

void PrefixKnownNames(std::string_view prefix, Origin& origin) {
  if (!origin.name.empty() && prefix.size() + origin.name.size() < kMaxNestedNameBytes) {
    origin.name = StrCat(prefix, '/', origin.name);
  }
  for (Origin& element : origin.elements) PrefixKnownNames(prefix, element);
}

Interned<Origin> NestedOrigin(Interned<Origin> call, Interned<Origin> own) {
  if (!call) return {};
  if (call->kind == Origin::Kind::kSyntheticCall) return own;
  const Origin* leaf = FirstLeaf(*call);
  if (leaf == nullptr || leaf->name.empty()) return {};
  Origin nested = *own;
  PrefixKnownNames(leaf->name, nested);
  return Interned<Origin>(std::move(nested));
}

}  // namespace

// A copy on another thread gets clones of what it calls, with the metadata that they have then.
CallContext::CallContext(Module& module, MetadataTiming timing)
    : module_(module),
      defers_(timing == MetadataTiming::kAtEnd && HasOneThread(module)),
      names_(module) {}

CallContext::~CallContext() {
  if (!defers_) return;
  for (Computation* computation : module_.computations()) {
    const auto body = bodies_.find(computation);
    if (body == bodies_.end()) continue;
    const std::vector<Scope>& scopes = body->second.scopes;
    for (uint32_t id = 0; id < std::min<size_t>(scopes.size(), computation->id_bound()); ++id) {
      Instruction* instruction = computation->instruction(id);
      if (instruction != nullptr && scopes[id] != Scope()) WriteMetadata(*instruction, scopes[id]);
    }
  }
}

[[gnu::always_inline]] inline CallContext::Scope& CallContext::Slot(Body& body, uint32_t id) {
  constexpr size_t kSpareSlots = 64;
  if (id >= body.scopes.size()) body.scopes.resize(body.computation->id_bound() + kSpareSlots);
  return body.scopes[id];
}

// `instruction` has the metadata of the one with `id` in `body`.
[[gnu::always_inline]] inline CallContext::Scope CallContext::ScopeOf(
    Body& body, uint32_t id, const Instruction& instruction) {
  if (id < body.scopes.size() && body.scopes[id] != Scope()) return body.scopes[id];
  const Metadata* metadata = instruction.metadata();
  if (metadata == nullptr) return {0, 0};
  const Scope scope = {names_.NumberOf(metadata->op_name), metadata->stack_frame_id};
  if (!body.settles_at_once) Slot(body, id) = scope;
  return scope;
}

[[gnu::always_inline]] inline void CallContext::SetScope(Body& body, Instruction& instruction,
                                                         Scope scope) {
  if (body.settles_at_once) {
    WriteMetadata(instruction, scope);
  } else if (scope != Scope{0, 0}) {
    Slot(body, instruction.id()) = scope;
  }
}

[[gnu::always_inline]] inline CallContext::Scope CallContext::Nested(Scope own) {
  const bool is_recent = call_scope_.frame != 0 &&
                         static_cast<size_t>(own.frame) < recent_frames_.size() &&
                         recent_frames_[own.frame].call == call_scope_.frame;
  return {names_.Nested(call_scope_.name, own.name),
          is_recent ? recent_frames_[own.frame].result : NestedFrame(own.frame)};
}

void CallContext::Enter(const Instruction& call) {
  call_ = &call;
  caller_ = &BodyOf(*call.parent());
  callee_ = &BodyOf(*call.callee());
  call_scope_ = ScopeOf(*caller_, call.id(), call);
}

void CallContext::NestOrigin(const Instruction& original, Instruction& copy) const {
  if (const Interned<Origin> own = OriginOf(original)) {
    copy.mutable_annotations().origin = NestedOrigin(call_->annotations().origin, own);
  }
}

void CallContext::NestMetadata(uint32_t original_id, Instruction& instruction) {
  if (PassesContextOn(instruction) && call_scope_ != Scope{0, 0}) NestCallees(instruction);
  SetScope(*caller_, instruction, Nested(ScopeOf(*callee_, original_id, instruction)));
}

void CallContext::Settle(Instruction& instruction) {
  std::vector<Scope>& scopes = BodyOf(*instruction.parent()).scopes;
  if (instruction.id() < scopes.size()) {
    WriteMetadata(instruction, std::exchange(scopes[instruction.id()], {}));
  }
}

CallContext::Body& CallContext::BodyOf(Computation& computation) {
  Body& body = bodies_[&computation];
  if (std::exchange(body.computation, &computation) == nullptr) {
    body.settles_at_once = !defers_ || IsClonedWithCaller(computation);
  }
  return body;
}

void CallContext::WriteMetadata(Instruction& instruction, Scope scope) {
  if (scope == Scope()) return;
  const Metadata* model = instruction.metadata();
  const uint64_t hash =
      MixWords(reinterpret_cast<uintptr_t>(model), std::bit_cast<uint64_t>(scope));
  MadeMetadata& recent = recent_metadata_[hash % recent_metadata_.size()];
  if (recent.model != model || recent.scope != scope) {
    recent = {model, scope, model};
    static constinit const Metadata kNone = {};
    const Metadata& old = model != nullptr ? *model : kNone;
    if (old.stack_frame_id != scope.frame || old.op_name != names_.text(scope.name)) {
      Metadata* made = module_.Save(old);
      made->op_name = names_.text(scope.name);
      made->stack_frame_id = scope.frame;
      recent.result = made;
    }
  }
  instruction.set_metadata(recent.result);
}

// Depth first, because the order decides the numbers of new stack frames.
void CallContext::NestCallees(const Instruction& caller) {
  struct Visit {
    Body* body;
    uint32_t next_id;
  };
  std::vector<Visit> pending;
  const auto enter = [&](ComputationSpan callees) {
    for (auto it = callees.rbegin(); it != callees.rend(); ++it) {
      if (Body& body = BodyOf(**it); MayVisit(body)) pending.push_back({&body, 0});
    }
  };
  enter(caller.callees());
  while (!pending.empty()) {
    Body& body = *pending.back().body;
    const uint32_t id = pending.back().next_id++;
    if (id == body.computation->id_bound()) {
      pending.pop_back();
    } else if (Instruction* instruction = body.computation->instruction(id)) {
      SetScope(body, *instruction, Nested(ScopeOf(body, id, *instruction)));
      if (PassesContextOn(*instruction)) enter(instruction->callees());
    }
  }
}

// XLA enters a shared computation for every call and along every path, which can take quadratic or
// exponential time. A budget that grows with the module keeps it linear.
bool CallContext::MayVisit(Body& body) {
  const int64_t size = body.computation->instruction_count();
  if (!std::exchange(body.is_visited, true)) {
    revisits_left_ += kRevisitsPerInstruction * size;
    return true;
  }
  if (revisits_left_ < size) return false;
  revisits_left_ -= size;
  return true;
}

int32_t CallContext::NestedFrame(int32_t own) {
  StackFrames::FrameTable& frames = module_.mutable_stack_frames().frames;
  const int32_t call = call_scope_.frame;
  if (own == 0) return call;
  if (call == 0 || own < 0 || own > frames.rows().size()) return own;
  if (own >= recent_frames_.size()) recent_frames_.resize(frames.rows().size() + 1);

  // The frames from `own` outwards that have no place below `call` yet. A parent precedes its
  // child. A frame that is below `call` already turns out to be its own result.
  int32_t parent = call;
  for (int32_t id = own; id > 0 && id != call;
       id = frames[id].parent_id < id ? frames[id].parent_id : 0) {
    if (recent_frames_[id].call == call) {
      parent = recent_frames_[id].result;
      break;
    }
    frame_chain_.push_back(id);
  }
  for (; !frame_chain_.empty(); frame_chain_.pop_back()) {
    const int32_t id = frame_chain_.back();
    parent = frames.Add({frames[id].location_id, parent});
    recent_frames_[id] = {call, parent};
  }
  return parent;
}

}  // namespace hlo
