// Tells inlined instructions which call they came through: in op_name, stack frame and origin.

#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "lib/ir/module.h"
#include "lib/rewrite/nested_names.h"

namespace hlo {

// When instructions get their new metadata.
enum class MetadataTiming : uint8_t {
  kAtOnce,
  // When the inlining ends, which saves making metadata for each level of nested calls. Until then
  // nothing else may read or set metadata, or renumber instructions.
  kAtEnd,
};

// Remembers its results, so use one for all the calls of a module.
class CallContext {
 public:
  CallContext(Module& module, MetadataTiming timing);
  CallContext(const CallContext&) = delete;
  CallContext& operator=(const CallContext&) = delete;
  ~CallContext();

  // What follows is for the instructions that take the place of `call`.
  void Enter(const Instruction& call);
  // `copy` was cloned from `original`.
  void NestOrigin(const Instruction& original, Instruction& copy) const;
  // `instruction` was cloned or moved from the one with `original_id` in the callee. In a loop, a
  // conditional or an async start, the metadata in its computations changes too, in place, even if
  // others share them.
  void NestMetadata(uint32_t original_id, Instruction& instruction);
  // Brings the metadata of `instruction` up to date, so that it may be read and set.
  void Settle(Instruction& instruction);

 private:
  // The parts of metadata that nest.
  struct Scope {
    friend bool operator==(Scope, Scope) = default;

    int32_t name = -1;  // Of `names_`. The default stands for what the metadata says.
    int32_t frame = 0;
  };
  struct Body {
    Computation* computation = nullptr;
    std::vector<Scope> scopes;  // By instruction id.
    bool settles_at_once = false;
    bool is_visited = false;
  };
  struct MadeMetadata {
    const Metadata* model = nullptr;
    Scope scope;
    const Metadata* result = nullptr;
  };
  struct NestedFrameId {
    int32_t call = 0;
    int32_t result = 0;
  };

  Body& BodyOf(Computation& computation);
  Scope& Slot(Body& body, uint32_t id);
  Scope ScopeOf(Body& body, uint32_t id, const Instruction& instruction);
  void SetScope(Body& body, Instruction& instruction, Scope scope);
  void WriteMetadata(Instruction& instruction, Scope scope);

  void NestCallees(const Instruction& caller);
  bool MayVisit(Body& body);
  Scope Nested(Scope own);
  int32_t NestedFrame(int32_t own);

  Module& module_;
  const bool defers_;
  NestedNames names_;
  absl::node_hash_map<const Computation*, Body> bodies_;
  int64_t revisits_left_ = 1'000'000;

  const Instruction* call_ = nullptr;
  Scope call_scope_;
  Body* caller_ = nullptr;
  Body* callee_ = nullptr;

  // Results repeat within a call and its neighbours, so these two keep only recent ones.
  std::array<MadeMetadata, 512> recent_metadata_;
  std::vector<NestedFrameId> recent_frames_;  // By the id of the frame that was nested.
  std::vector<int32_t> frame_chain_;
};

}  // namespace hlo
