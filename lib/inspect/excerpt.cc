#include "lib/inspect/excerpt.h"

#include <utility>
#include <vector>

#include "lib/ir/stack_frames.h"

namespace hlo {
namespace {

class StackFrameCopier {
 public:
  StackFrameCopier(const StackFrames& from, StackFrames& to)
      : from_(from), to_(to), new_ids_(from.frames.rows().size() + 1) {}

  int32_t Copy(int32_t id) {
    std::vector<int32_t> missing;
    for (int32_t i = id; i != 0 && new_ids_[i] == 0; i = from_.frames[i].parent_id) {
      missing.push_back(i);
    }
    for (auto i = missing.rbegin(); i != missing.rend(); ++i) {
      const StackFrames::Frame frame = from_.frames[*i];
      new_ids_[*i] = to_.frames.Add({CopyLocation(frame.location_id), new_ids_[frame.parent_id]});
    }
    return new_ids_[id];
  }

 private:
  int32_t CopyLocation(int32_t id) {
    StackFrames::FileLocation location = from_.locations[id];
    location.file_name_id = to_.file_names.Add(from_.file_names[location.file_name_id]);
    location.function_name_id =
        to_.function_names.Add(from_.function_names[location.function_name_id]);
    return to_.locations.Add(location);
  }

  const StackFrames& from_;
  StackFrames& to_;
  std::vector<int32_t> new_ids_;
};

}  // namespace

bool ContinuesAsyncChain(const Instruction& instruction) {
  return HasTrait(instruction.opcode(), kEndsChain) || instruction.Is(Opcode::kAsyncUpdate);
}

Instruction* NextInAsyncChain(const Instruction& instruction) {
  for (Instruction* user : instruction.users()) {
    if (ContinuesAsyncChain(*user)) return user;
  }
  return nullptr;
}

void DropUnusedStackFrames(Module& module) {
  if (module.stack_frames().frames.rows().empty()) return;
  const StackFrames all = std::exchange(module.mutable_stack_frames(), {});
  StackFrameCopier copier(all, module.mutable_stack_frames());
  for (const Computation* computation : module.computations()) {
    for (Instruction* instruction : computation->instructions()) {
      const Metadata* old = instruction->metadata();
      if (old == nullptr || old->stack_frame_id == 0) continue;
      Metadata metadata = *old;
      metadata.stack_frame_id = copier.Copy(old->stack_frame_id);
      if (metadata.stack_frame_id != old->stack_frame_id) {
        instruction->set_metadata(module.Save(metadata));
      }
    }
  }
}

}  // namespace hlo
