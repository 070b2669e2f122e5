#include "lib/inspect/selection.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "lib/analysis/source_map.h"
#include "lib/inspect/excerpt.h"
#include "lib/ir/walk.h"

namespace hlo {
namespace {

using Fate = Selection::Fate;

// A buffer cannot be a parameter, and a constant says more than one.
bool StaysAtAnyHeight(const Instruction& instruction) {
  return instruction.shape().holds_buffer() ||
         (instruction.Is(Opcode::kConstant) && instruction.literal().is_known());
}

// An element makes a better input than the whole state of a loop.
bool IsElementOfParameter(const Instruction& instruction) {
  return instruction.Is(Opcode::kGetTupleElement) && instruction.operand(0)->Is(Opcode::kParameter);
}

// Appends `levels` levels of users to `kept`. A start always brings its done.
void KeepUsers(int64_t levels, std::vector<const Instruction*>& kept, std::vector<Fate>& fates) {
  for (size_t begin = 0; begin < kept.size(); --levels) {
    for (size_t i = begin; i < kept.size(); ++i) {
      const Instruction* next = NextInAsyncChain(*kept[i]);
      if (next == nullptr || fates[next->id()] != Fate::kLeftOut) continue;
      fates[next->id()] = Fate::kCopied;
      kept.push_back(next);
    }
    if (levels <= 0) return;
    for (const size_t end = kept.size(); begin < end; ++begin) {
      for (const Instruction* user : kept[begin]->users()) {
        if (std::exchange(fates[user->id()], Fate::kCopied) == Fate::kLeftOut) kept.push_back(user);
      }
    }
  }
}

// Each comes with the levels of operands that it may still keep. Breadth first, so that an
// instruction counts with its shortest distance.
void KeepOperands(std::deque<std::pair<const Instruction*, int64_t>> queue,
                  std::vector<Fate>& fates) {
  while (!queue.empty()) {
    const auto [user, levels] = queue.front();
    queue.pop_front();
    for (const Instruction* operand : user->operands()) {
      Fate& fate = fates[operand->id()];
      if (fate == Fate::kCopied) continue;
      if (ContinuesAsyncChain(*user)) {
        fate = Fate::kCopied;
        queue.emplace_front(operand, levels);
      } else if (operand->Is(Opcode::kParameter) || IsElementOfParameter(*operand) ||
                 (levels <= 0 && !StaysAtAnyHeight(*operand))) {
        fate = Fate::kInput;
      } else {
        fate = Fate::kCopied;
        queue.emplace_back(operand, levels - 1);
      }
    }
  }
}

Selection SelectSeeds(std::vector<const Instruction*> kept, int64_t height, int64_t users) {
  const Computation* computation = kept.front()->parent();
  Selection selection = {computation, std::vector(computation->id_bound(), Fate::kLeftOut), {}};
  std::vector<Fate>& fates = selection.fates;
  for (const Instruction* seed : kept) {
    fates[seed->id()] = seed->Is(Opcode::kParameter) ? Fate::kInput : Fate::kCopied;
  }
  const size_t seed_count = kept.size();
  KeepUsers(users, kept, fates);
  std::deque<std::pair<const Instruction*, int64_t>> queue;
  for (size_t i = 0; i < kept.size(); ++i) queue.emplace_back(kept[i], i < seed_count ? height : 0);
  KeepOperands(std::move(queue), fates);
  for (const Instruction* instruction : kept) {
    const InstructionSpan all = instruction->users();
    const bool leaves = std::any_of(all.begin(), all.end(), [&](const Instruction* user) {
      return fates[user->id()] != Fate::kCopied;
    });
    const bool is_result = leaves || all.empty() || instruction->is_root();
    if (is_result && NextInAsyncChain(*instruction) == nullptr)
      selection.results.push_back(instruction);
  }
  return selection;
}

// These only borrow a scope from their neighbours.
bool IsPlumbing(const Instruction& instruction) {
  return instruction.Is(Opcode::kParameter) || instruction.Is(Opcode::kConstant) ||
         instruction.Is(Opcode::kTuple) || IsElementOfParameter(instruction);
}

}  // namespace

Selection SelectWhole(const Computation& computation) {
  return {&computation, std::vector(computation.id_bound(), Fate::kCopied), {computation.root()}};
}

Selection SelectAround(const Instruction& target, int64_t height, int64_t users) {
  return SelectSeeds({&target}, height, users);
}

std::vector<Selection> SelectScope(const Module& module, std::string_view scope, int64_t height,
                                   int64_t users) {
  SourceMap sources(module);
  std::vector<Selection> selections;
  std::vector<bool> is_searched(module.id_bound());
  std::deque<std::pair<const Computation*, SourceMap::Context>> pending = {{module.entry(), {}}};
  for (; !pending.empty(); pending.pop_front()) {
    const auto& [computation, context] = pending.front();
    std::vector<const Instruction*> seeds;
    for (const Instruction* instruction : ExecutionOrder(*computation)) {
      if (IsPlumbing(*instruction)) continue;
      if (ScopeContains(sources.Of(*instruction, context).scope, scope)) {
        seeds.push_back(instruction);
      } else if (instruction->Is(Opcode::kCall) || instruction->Is(Opcode::kWhile) ||
                 instruction->Is(Opcode::kConditional)) {
        for (const Computation* callee : instruction->callees()) {
          if (!is_searched[callee->id()])
            pending.emplace_back(callee, sources.Enter(*instruction, context));
          is_searched[callee->id()] = true;
        }
      }
    }
    if (!seeds.empty()) selections.push_back(SelectSeeds(std::move(seeds), height, users));
  }
  return selections;
}

}  // namespace hlo
