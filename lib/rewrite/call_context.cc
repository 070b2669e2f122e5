// Tells inlined instructions which call they came through: in op_name, stack frame and origin.

#include "lib/rewrite/call_context.h"

#include <string_view>
#include <utility>
#include <vector>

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

void CallContext::Enter(const Instruction& call) {
  call_ = &call;
  const Metadata* metadata = call.metadata();
  scope_ = {Canonical(call.op_name()), metadata != nullptr ? metadata->stack_frame_id : 0};
}

void CallContext::NestOrigin(const Instruction& original, Instruction& copy) const {
  if (const Interned<Origin> own = OriginOf(original)) {
    copy.mutable_annotations().origin = NestedOrigin(call_->annotations().origin, own);
  }
}

void CallContext::NestMetadata(Instruction& instruction) {
  if (scope_ == Scope()) return;
  if (PassesContextOn(instruction)) NestCallees(instruction);
  instruction.set_metadata(Nested(instruction.metadata()));
}

// Depth first, because the order decides the numbers of new stack frames.
void CallContext::NestCallees(const Instruction& caller) {
  using Iterator = LiveRange<Instruction>::Iterator;
  std::vector<std::pair<Iterator, Iterator>> pending;
  const auto enter = [&](ComputationSpan callees) {
    for (auto it = callees.rbegin(); it != callees.rend(); ++it) {
      const LiveRange<Instruction> all = (*it)->instructions();
      if (MayVisit(**it)) pending.emplace_back(all.begin(), all.end());
    }
  };
  enter(caller.callees());
  while (!pending.empty()) {
    auto& [next, end] = pending.back();
    if (next == end) {
      pending.pop_back();
      continue;
    }
    Instruction& instruction = **next;
    ++next;
    instruction.set_metadata(Nested(instruction.metadata()));
    if (PassesContextOn(instruction)) enter(instruction.callees());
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

const Metadata* CallContext::Nested(const Metadata* own) {
  const size_t slot = reinterpret_cast<uintptr_t>(own) / sizeof(Metadata) % recent_metadata_.size();
  NestedMetadata& recent = recent_metadata_[slot];
  if (recent.own == own && recent.scope == scope_) return recent.result;
  recent = {scope_, own, own};

  static constinit const Metadata kNone = {};
  const Metadata& old = own != nullptr ? *own : kNone;
  const std::string_view name = NestedName(old.op_name);
  const int32_t frame = NestedFrame(old.stack_frame_id);
  if (name.data() == old.op_name.data() && frame == old.stack_frame_id) return own;
  Metadata* nested = module_.Save(old);
  nested->op_name = name;
  nested->stack_frame_id = frame;
  return recent.result = nested;
}

std::string_view CallContext::NestedName(std::string_view own) {
  const uint64_t hash = MixWords(reinterpret_cast<uintptr_t>(own.data()),
                                 reinterpret_cast<uintptr_t>(scope_.name.data()));
  JoinedName& recent = recent_names_[hash % recent_names_.size()];
  if (recent.call != scope_.name.data() || recent.own.data() != own.data() ||
      recent.own.size() != own.size()) {
    recent = {scope_.name.data(), own, JoinNames(own)};
  }
  return recent.result;
}

std::string_view CallContext::JoinNames(std::string_view own) {
  std::string_view call = scope_.name;
  std::string_view name = own;
  if (call.ends_with('/')) call.remove_suffix(1);
  if (name.starts_with('/')) name.remove_prefix(1);
  if (name.ends_with('/')) name.remove_suffix(1);
  if (name.starts_with(call) || call.size() + name.size() >= kMaxNestedNameBytes) return own;
  if (name.empty()) return call;

  // `call` is known by its address, so only `name` is read, which is mostly the shorter.
  const uint32_t position = joined_index_.FindOrAdd(
      HashText(name, reinterpret_cast<uintptr_t>(call.data())),
      [&](uint32_t i) { return joined_[i].call == call.data() && SameText(joined_[i].own, name); });
  if (position == joined_.size()) {
    name_buffer_.assign(call).append(1, '/').append(name);
    joined_.push_back({call.data(), name, module_.Save(name_buffer_)});
  }
  return joined_[position].result;
}

// Always a copy of its own, since a text that the module has may share its address with a prefix.
std::string_view CallContext::Canonical(std::string_view name) {
  if (name.empty()) return {};
  const auto save = [&](const auto& emplace) { emplace(module_.Save(std::string(name))); };
  return *call_names_.lazy_emplace(name, save);
}

int32_t CallContext::NestedFrame(int32_t own) {
  StackFrames::FrameTable& frames = module_.mutable_stack_frames().frames;
  const int32_t call = scope_.frame;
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
