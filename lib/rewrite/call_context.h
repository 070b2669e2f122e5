// Tells inlined instructions which call they came through: in op_name, stack frame and origin.

#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/ir/module.h"
#include "lib/support/position_index.h"
#include "lib/support/text_hash.h"

namespace hlo {

// Remembers its results, so use one for all the calls of a module.
class CallContext {
 public:
  explicit CallContext(Module& module) : module_(module) {}

  // What follows is for the instructions that take the place of `call`.
  void Enter(const Instruction& call);
  // `copy` was cloned from `original`.
  void NestOrigin(const Instruction& original, Instruction& copy) const;
  // In a loop, a conditional or an async start, the metadata in its computations changes too, in
  // place, even if others share them.
  void NestMetadata(Instruction& instruction);

 private:
  // What a call hands on. Equal names have one address.
  struct Scope {
    bool operator==(const Scope& other) const {
      return name.data() == other.name.data() && frame == other.frame;
    }

    std::string_view name;
    int32_t frame = 0;
  };
  struct NestedMetadata {
    Scope scope;
    const Metadata* own = nullptr;
    const Metadata* result = nullptr;
  };
  struct JoinedName {
    const char* call = nullptr;
    std::string_view own;
    std::string_view result;
  };
  struct NestedFrameId {
    int32_t call = 0;
    int32_t result = 0;
  };

  void NestCallees(const Instruction& caller);
  bool MayVisit(const Computation& computation);
  const Metadata* Nested(const Metadata* own);
  std::string_view NestedName(std::string_view own);
  std::string_view JoinNames(std::string_view own);
  std::string_view Canonical(std::string_view name);
  int32_t NestedFrame(int32_t own);

  Module& module_;
  const Instruction* call_ = nullptr;
  Scope scope_;
  absl::flat_hash_set<const Computation*> visited_;
  int64_t revisits_left_ = 1'000'000;
  // Results repeat within a call and its neighbours, so these three keep only recent ones.
  std::array<NestedMetadata, 256> recent_metadata_;  // By the address of `own`.
  std::array<JoinedName, 512> recent_names_;         // Likewise.
  std::vector<NestedFrameId> recent_frames_;         // By the id of the frame that was nested.
  absl::flat_hash_set<std::string_view, ByText, ByText> call_names_;  // Saved in the module.
  std::vector<JoinedName> joined_;
  PositionIndex joined_index_;
  std::string name_buffer_;
  std::vector<int32_t> frame_chain_;
};

}  // namespace hlo
