#include "lib/analysis/op_name.h"

#include <algorithm>
#include <iterator>

namespace hlo {
namespace {

// The length of the first name of `path`. Brackets may hold slashes. XLA joins the names of merged
// instructions with `;`.
size_t FirstNameLength(std::string_view path) {
  int64_t depth = 0;
  for (size_t i = 0; i < path.size(); ++i) {
    const char c = path[i];
    if (c == '(' || c == '[') ++depth;
    if (c == ')' || c == ']') --depth;
    if ((c == '/' || c == ';') && depth <= 0) return i;
  }
  return path.size();
}

bool IsJit(std::string_view wrapper) {
  return wrapper == "jit" || wrapper == "pjit" || wrapper == "pmap";
}

bool IsTransformation(std::string_view wrapper) {
  return wrapper == "jvp" || wrapper == "transpose" || wrapper == "vmap" || wrapper == "remat";
}

bool IsMachinery(std::string_view name) {
  constexpr std::string_view kNames[] = {"checkpoint", "closed_call", "cond",  "core_call",
                                         "jit",        "pjit",        "remat", "remat2",
                                         "shard_map",  "shmap_body",  "while"};
  return std::find(std::begin(kNames), std::end(kNames), name) != std::end(kNames) ||
         name == "dynamic_index_in_dim" || name == "dynamic_update_index_in_dim" ||  // Of scan.
         name.starts_with("custom_jvp_call") || name.starts_with("custom_vjp_call") ||
         (name.starts_with("branch_") && name.ends_with("_fun"));
}

// What is left of `name` inside its transformations, which `phase` takes note of.
std::string_view Unwrapped(std::string_view name, Phase& phase) {
  while (name.ends_with(')')) {
    const std::string_view wrapper = name.substr(0, name.find('('));
    if (!IsJit(wrapper) && !IsTransformation(wrapper)) break;
    if (wrapper == "transpose") phase = std::max(phase, Phase::kBackward);
    name = name.substr(wrapper.size() + 1, name.size() - wrapper.size() - 2);
    if (IsJit(wrapper) && (name == "main" || name.starts_with('_'))) return {};
  }
  if (name != "rematted_computation") return name;
  phase = Phase::kRecomputed;
  return {};
}

}  // namespace

std::string_view NameOf(Phase phase) {
  constexpr std::string_view kNames[kPhaseCount] = {"forward", "backward", "recomputed"};
  return kNames[static_cast<size_t>(phase)];
}

ScopePath ReadScopePath(std::string_view path) {
  ScopePath result;
  for (std::string_view previous; !path.empty();) {
    const size_t length = FirstNameLength(path);
    const std::string_view name = Unwrapped(path.substr(0, length), result.phase);
    path.remove_prefix(std::min(length + 1, path.size()));
    if (!name.empty() && !IsMachinery(name) && !(name == "body" && previous == "while")) {
      result.scope.append(result.scope.empty() ? "" : "/").append(name);
    }
    previous = name;
  }
  return result;
}

std::string_view WithoutPrimitive(std::string_view op_name) {
  size_t last_slash = 0;
  for (size_t end = FirstNameLength(op_name); end < op_name.size() && op_name[end] == '/';
       end += 1 + FirstNameLength(op_name.substr(end + 1))) {
    last_slash = end;
  }
  return op_name.substr(0, last_slash);
}

std::string_view OutermostJit(std::string_view op_name) {
  const std::string_view first = op_name.substr(0, FirstNameLength(op_name));
  return first.ends_with(')') && IsJit(first.substr(0, first.find('('))) ? first : "";
}

std::string_view ScopePrefix(std::string_view scope, int64_t depth) {
  for (size_t i = 0; i < scope.size(); ++i) {
    if (scope[i] == '/' && --depth <= 0) return scope.substr(0, i);
  }
  return scope;
}

bool ScopeContains(std::string_view scope, std::string_view part) {
  for (size_t at = scope.find(part); at != scope.npos; at = scope.find(part, at + 1)) {
    const size_t end = at + part.size();
    if ((at == 0 || scope[at - 1] == '/') && (end == scope.size() || scope[end] == '/')) {
      return true;
    }
  }
  return false;
}

}  // namespace hlo
