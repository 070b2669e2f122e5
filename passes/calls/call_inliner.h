// `call-inliner`: replaces calls by copies of their callees. InlineCall (lib/rewrite/inline.h) does
// that for one call.

#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "lib/analysis/call_graph.h"
#include "lib/rewrite/growth.h"
#include "passes/pass.h"

namespace hlo {

struct CallInlinerOptions {
  // Inline only callees that are named once in the module, unless `inlineable` demands it.
  bool single_call_site = false;
  // Rebuild the sharding `domain`s around what is inlined.
  bool update_domain = false;
  // Keep the composite calls that have these names.
  std::vector<std::string> composites_to_preserve = {};
  // Renumber the channels of each computation that has a call inlined.
  bool uniquify_channel_ids = false;
  // Regular expressions (RE2), searched for in the callee's name. An empty one does not apply.
  std::string only = {};
  std::string except = {};
  // The pass fails, before it changes anything, if it would create more instructions than this.
  int64_t max_instructions = kDefaultMaxInstructions;
  // If given, it is asked once about each call that all else allows, before any is inlined.
  std::function<bool(const CallGraph&, const Instruction& call)> should_inline = nullptr;
  // Inline only to optimize: keep the calls that a backend has left, those that are pinned
  // (lib/analysis/conventions.h), and those whose copies would repeat large constants or configs.
  bool conservative = false;
  // Also inline the calls that ask to be kept: by `inlineable`, by a backend config, or as the body
  // of a `shard_map`. For a target without calls.
  bool force = false;
};

// Whether `instruction` is a call that its attributes, its place and `options` allow to be inlined.
// Does not ask `should_inline`, nor look at the rest of the module for `conservative`. False if one
// of the regular expressions is malformed.
bool MayInline(const Instruction& instruction, const CallInlinerOptions& options = {});

// If it inlines anything, it ends by running `dce`.
PassResult RunCallInliner(Module& module, const PassContext& context = {},
                          const CallInlinerOptions& options = {});

}  // namespace hlo
