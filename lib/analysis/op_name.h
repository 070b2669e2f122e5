// Reads the `op_name` of metadata, in which JAX mixes the user's scopes with its own machinery:
//
//   jit(step)/transpose(jvp(decoder))/while/body/checkpoint/mlp/dot_general
//
// is the scope `decoder/mlp`, in the backward pass.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hlo {

// The part of a training step. What is not differentiated, such as the optimizer, is forward.
enum class Phase : uint8_t { kForward, kBackward, kRecomputed };
inline constexpr size_t kPhaseCount = 3;

std::string_view NameOf(Phase phase);

struct ScopePath {
  std::string scope;  // Names joined by `/`.
  Phase phase = Phase::kForward;
};

// `path` is an op_name without its primitive. Transformations are unwrapped, and control flow and
// JAX's private functions are dropped.
ScopePath ReadScopePath(std::string_view path);

// `op_name` up to the `/` before its primitive; empty if it has no other part.
std::string_view WithoutPrimitive(std::string_view op_name);

// The `jit(step)` that `op_name` starts with, or nothing.
std::string_view OutermostJit(std::string_view op_name);

// The first `depth` names of `scope`.
std::string_view ScopePrefix(std::string_view scope, int64_t depth);

// Whether the names of `part`, such as `mlp/norm`, follow each other somewhere in `scope`.
bool ScopeContains(std::string_view scope, std::string_view part);

}  // namespace hlo
