// Tells inlined instructions which call they came through: in op_name, stack frame and origin.

#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "lib/ir/module.h"

namespace hlo {

// Remembers its results, so use one for all the calls of a module.
class CallContext {
 public:
  explicit CallContext(Module& module) : module_(module) {}

  // `copy` was cloned from the callee of `call`. If it is a loop, a conditional or an async start,
  // the metadata in its computations changes too, in place, even if others share them.
  void Apply(const Instruction& call, Instruction& copy);

 private:
  void ApplyToCallees(const Metadata& call, const Instruction& copy);
  const Metadata* Nested(const Metadata& call, const Metadata* own);
  std::string_view NestedName(std::string_view call, std::string_view own);
  int32_t NestedFrame(int32_t call, int32_t own);

  Module& module_;
  absl::flat_hash_map<std::pair<const Metadata*, const Metadata*>, const Metadata*> nested_;
  absl::flat_hash_map<std::pair<int32_t, int32_t>, int32_t> nested_frames_;
  std::string name_buffer_;
};

}  // namespace hlo
