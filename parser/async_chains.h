// What parsing does for async-start, async-update and async-done, in both of their spellings.

#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "lib/ir/module.h"
#include "parser/draft.h"

namespace hlo {

// Sets the opcodes of `draft` if `word` is `OP-start`, `OP-update` or `OP-done`.
bool MatchAsyncShorthand(std::string_view word, Draft& draft);

// Turns the draft of an `OP-start` into that of an async-start, and gives its new wrapped
// computation, which has yet to join the module.
[[gnu::noinline]] Computation* WrapShorthandStart(Draft& draft, Module& module);

class AsyncChains {
 public:
  // Checks a new member against its chain, and passes its thread and annotations on to the wrapped
  // computation. `written` has its attributes before any was dropped.
  [[gnu::noinline]] void Add(Instruction& member, const Draft& draft, Attributes written);
  // At the end of the module: sees to the members whose start was not in sight, as in a loop's
  // body.
  void Finish();

 private:
  void AddStart(Instruction& start, const Draft& draft);
  const Instruction* FindStart(const Instruction& member, Location location, bool may_wait);
  void BindLate(const Instruction& member, Computation& wrapper);
  void SetThread(Computation* wrapped, std::string_view thread);

  absl::flat_hash_map<const Instruction*, const Instruction*> start_of_update_;
  std::vector<std::pair<const Instruction*, Location>> waiting_;
  // The wrappers that a shorthand stands for, each with how many of its parameters are bound.
  absl::flat_hash_map<const Computation*, int64_t> implied_wrappers_;
  // The computations that are known to be on `thread_` with all that they call.
  std::string_view thread_;
  absl::flat_hash_set<const Computation*> on_thread_;
};

}  // namespace hlo
