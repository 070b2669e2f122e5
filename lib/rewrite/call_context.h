// Tells inlined instructions which call they came through: in op_name, stack frame and origin.

#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/ir/module.h"
#include "lib/support/text_hash.h"

namespace hlo {

// Remembers its results, so use one for all the calls of a module.
class CallContext {
 public:
  explicit CallContext(Module& module) : module_(module) {}

  // `copy` was cloned from `original`, in the callee of `call`. If it is a loop, a conditional or
  // an async start, the metadata in its computations changes too, in place, even if others share
  // them.
  void Apply(const Instruction& call, const Instruction& original, Instruction& copy);

 private:
  struct NestedMetadata {
    const Metadata* call = nullptr;
    const Metadata* own = nullptr;
    const Metadata* result = nullptr;
  };
  struct JoinedName {
    std::string_view call;
    std::string_view own;
    std::string_view result;
  };
  struct NestedFrameId {
    int32_t call = 0;
    int32_t result = 0;
  };

  void ApplyToCallees(const Metadata& call, const Instruction& copy);
  bool MayVisit(const Computation& computation);
  const Metadata* Nested(const Metadata& call, const Metadata* own);
  std::string_view NestedName(std::string_view call, std::string_view own);
  int32_t NestedFrame(int32_t call, int32_t own);

  Module& module_;
  absl::flat_hash_set<const Computation*> visited_;
  int64_t revisits_left_ = 1'000'000;
  // Results repeat within a call and its neighbours, so these three keep only recent ones.
  std::array<NestedMetadata, 256> recent_metadata_;  // By the address of `own`.
  std::array<JoinedName, 512> recent_names_;         // Likewise.
  std::vector<NestedFrameId> recent_frames_;         // By the id of the frame that was nested.
  absl::flat_hash_set<std::string_view, ByText, ByText> names_;  // Saved in the module.
  std::string name_buffer_;
};

}  // namespace hlo
