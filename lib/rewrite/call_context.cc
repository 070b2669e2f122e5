// Tells inlined instructions which call they came through: in op_name, stack frame and origin.

#include "lib/rewrite/call_context.h"

#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "lib/ir/stack_frames.h"
#include "lib/rewrite/inherit.h"

namespace hlo {
namespace {

// XLA stops prefixing an op_name here. Origins stop too, or deep nesting would make them quadratic.
constexpr size_t kMaxNestedNameBytes = 1024;

// A first visit to an instruction pays for this many later ones.
constexpr int64_t kRevisitsPerInstruction = 16;

bool PassesContextOn(const Instruction& instruction) {
  return instruction.Is(Opcode::kWhile) || instruction.Is(Opcode::kConditional) ||
         instruction.Is(Opcode::kAsyncStart);
}

bool GiveSameContext(const Metadata* a, const Metadata& b) {
  return a == &b ||
         (a != nullptr && a->stack_frame_id == b.stack_frame_id && a->op_name == b.op_name);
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

void CallContext::Apply(const Instruction& call, const Instruction& original, Instruction& copy) {
  if (const Interned<Origin> own = OriginOf(original)) {
    copy.mutable_annotations().origin = NestedOrigin(call.annotations().origin, own);
  }
  const Metadata* context = call.metadata();
  if (context == nullptr || (context->op_name.empty() && context->stack_frame_id == 0)) return;
  if (PassesContextOn(copy)) ApplyToCallees(*context, copy);
  copy.set_metadata(Nested(*context, copy.metadata()));
}

// Depth first, because the order decides the numbers of new stack frames.
void CallContext::ApplyToCallees(const Metadata& call, const Instruction& copy) {
  std::vector<Instruction*> pending;
  const auto enter = [&](const Instruction& caller) {
    for (auto it = caller.callees().rbegin(); it != caller.callees().rend(); ++it) {
      if (!MayVisit(**it)) continue;
      const std::vector<Instruction*> instructions = (*it)->instructions().ToVector();
      pending.insert(pending.end(), instructions.rbegin(), instructions.rend());
    }
  };
  enter(copy);
  while (!pending.empty()) {
    Instruction& instruction = *pending.back();
    pending.pop_back();
    instruction.set_metadata(Nested(call, instruction.metadata()));
    if (PassesContextOn(instruction)) enter(instruction);
  }
}

// XLA enters a shared computation for every call and along every path, which can take quadratic or
// exponential time. A budget that grows with the module keeps it linear.
bool CallContext::MayVisit(const Computation& computation) {
  const int64_t size = computation.instruction_count();
  if (visited_.insert(&computation).second) {
    revisits_left_ += kRevisitsPerInstruction * size;
    return true;
  }
  if (revisits_left_ < size) return false;
  revisits_left_ -= size;
  return true;
}

const Metadata* CallContext::Nested(const Metadata& call, const Metadata* own) {
  const size_t slot = reinterpret_cast<uintptr_t>(own) / sizeof(Metadata) % recent_metadata_.size();
  NestedMetadata& recent = recent_metadata_[slot];
  if (recent.own == own && GiveSameContext(recent.call, call)) return recent.result;
  recent = {&call, own, own};

  static constinit const Metadata kNone = {};
  const Metadata& old = own != nullptr ? *own : kNone;
  const std::string_view name = NestedName(call.op_name, old.op_name);
  const int32_t frame = NestedFrame(call.stack_frame_id, old.stack_frame_id);
  if (name.data() == old.op_name.data() && frame == old.stack_frame_id) return own;
  Metadata* nested = module_.Save(old);
  nested->op_name = name;
  nested->stack_frame_id = frame;
  return recent.result = nested;
}

std::string_view CallContext::NestedName(std::string_view call, std::string_view own) {
  std::string_view name = own;
  if (call.ends_with('/')) call.remove_suffix(1);
  if (name.starts_with('/')) name.remove_prefix(1);
  if (name.ends_with('/')) name.remove_suffix(1);
  if (name.starts_with(call) || call.size() + name.size() >= kMaxNestedNameBytes) return own;
  if (name.empty()) return call;

  const uint64_t hash = MixWords(reinterpret_cast<uintptr_t>(name.data()), 0);
  JoinedName& recent = recent_names_[hash % recent_names_.size()];
  if (recent.own.data() == name.data() && recent.own.size() == name.size() && recent.call == call) {
    return recent.result;
  }
  name_buffer_.assign(call).append(1, '/').append(name);
  const auto save = [&](const auto& emplace) { emplace(module_.Save(name_buffer_)); };
  recent = {call, name, *names_.lazy_emplace(name_buffer_, save)};
  return recent.result;
}

int32_t CallContext::NestedFrame(int32_t call, int32_t own) {
  StackFrames::Table<StackFrames::Frame>& frames = module_.mutable_stack_frames().frames;
  if (own == 0) return call;
  if (call == 0 || own < 0 || own > frames.rows().size()) return own;
  if (own >= recent_frames_.size()) recent_frames_.resize(frames.rows().size() + 1);

  // The frames from `own` outwards that have no place below `call` yet. A parent precedes its
  // child. A frame that is below `call` already turns out to be its own result.
  absl::InlinedVector<int32_t, 16> chain;
  int32_t parent = call;
  for (int32_t id = own; id > 0 && id != call;
       id = frames[id].parent_id < id ? frames[id].parent_id : 0) {
    if (recent_frames_[id].call == call) {
      parent = recent_frames_[id].result;
      break;
    }
    chain.push_back(id);
  }
  for (auto it = chain.rbegin(); it != chain.rend(); ++it) {
    parent = frames.Add({frames[*it].location_id, parent});
    recent_frames_[*it] = {call, parent};
  }
  return parent;
}

}  // namespace hlo
