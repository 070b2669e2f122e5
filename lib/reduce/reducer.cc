// Delta debugging: each reduction is tried on all of its places at once, then on halves, and so on.
// All reductions get their turn at one coarseness before any goes finer, since a cut by one saves
// the others most of their tests.

#include "lib/reduce/reducer.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "lib/print/printer.h"
#include "lib/reduce/reductions.h"
#include "lib/verify/verifier.h"

namespace hlo {
namespace {

struct Reduction {
  std::string_view name;
  void (*apply)(ModuleEditor&, Chunk&);
};

constexpr Reduction kReductions[] = {
    {"drop metadata", DropMetadata},
    {"remove uncalled computations", RemoveUncalledComputations},
    {"remove from the entry", RemoveFromEntry},
    {"inline callees", InlineCallees},
    {"make a callee the entry", PromoteCallee},
    {"remove from callees", RemoveFromCallees},
    {"narrow tuples", NarrowTuples},
    {"bypass tuples", BypassTuples},
    {"bypass instructions", BypassInstructions},
    {"return early", ReturnEarly},
    {"drop control dependencies", DropControlDependencies},
    {"drop shardings", DropShardings},
    {"drop frontend attributes", DropFrontendAttributes},
    {"drop backend configs", DropBackendConfigs},
    {"drop header attributes", DropHeaderAttributes},
};

// Every accepted step lowers this, so the search ends. Operations come first because removing one
// may take several instructions to fill the gap.
struct ModuleSize {
  int64_t operations = 0;
  int64_t instructions = 0;
  size_t text_bytes = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): the 0 that an ordering is compared with is no pointer.
  friend auto operator<=>(const ModuleSize&, const ModuleSize&) = default;
};

bool IsFiller(const Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::kConstant:
    case Opcode::kGetTupleElement:
    case Opcode::kParameter:
    case Opcode::kTuple:
      return true;
    case Opcode::kAfterAll:
      return instruction.operands().empty();
    case Opcode::kBroadcast:
      return instruction.operand(0)->Is(Opcode::kConstant);
    default:
      return false;
  }
}

ModuleSize SizeWithoutText(const Module& module) {
  const int64_t instructions = module.instruction_count();
  return {instructions - static_cast<int64_t>(InstructionsWhere(module, IsFiller).size()),
          instructions};
}

class Reducer {
 public:
  Reducer(const Module& module, ReductionJudge& judge)
      : judge_(judge), best_(module.Clone()), best_size_(SizeWithoutText(module)) {
    best_size_.text_bytes = ToString(module).size();
  }

  absl::StatusOr<std::unique_ptr<Module>> Run() && {
    for (size_t parts = 1; !judge_.ShouldStop();) {
      const ModuleSize before = best_size_;
      size_t largest_chunk = 0;
      for (const Reduction& reduction : kReductions) {
        Chunk chunk(parts);
        HLO_RETURN_IF_ERROR(TryEachChunk(reduction, chunk));
        largest_chunk = std::max(largest_chunk, chunk.size());
      }
      if (best_size_ < before) continue;
      if (largest_chunk <= 1) break;
      parts *= 2;
    }
    return std::move(best_);
  }

 private:
  absl::Status TryEachChunk(const Reduction& reduction, Chunk& chunk) {
    while (!judge_.ShouldStop()) {
      std::unique_ptr<Module> candidate = best_->Clone();
      ModuleEditor shrinker(*candidate);
      reduction.apply(shrinker, chunk);
      if (chunk.is_past_end()) break;
      shrinker.Finish();
      HLO_ASSIGN_OR_RETURN(const bool accepted, Offer(std::move(candidate), reduction.name));
      // After a success, the places that follow have moved up into the chunk.
      if (accepted) continue;
      chunk.Advance();
      if (chunk.is_past_end()) break;
    }
    return absl::OkStatus();
  }

  absl::StatusOr<bool> Offer(std::unique_ptr<Module> candidate, std::string_view step) {
    ModuleSize size = SizeWithoutText(*candidate);
    if (size > best_size_ || !Verify(*candidate, {.max_errors = 1}).ok()) return false;
    const std::string text = ToString(*candidate);
    size.text_bytes = text.size();
    if (size >= best_size_ || !offered_.insert(absl::HashOf(text)).second) return false;
    HLO_ASSIGN_OR_RETURN(const bool interesting, judge_.IsInteresting({*candidate, text, step}));
    if (interesting) {
      best_ = std::move(candidate);
      best_size_ = size;
    }
    return interesting;
  }

  ReductionJudge& judge_;
  std::unique_ptr<Module> best_;
  ModuleSize best_size_;
  absl::flat_hash_set<size_t> offered_;  // Hashes of texts.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Module>> ReduceModule(const Module& module, ReductionJudge& judge) {
  return Reducer(module, judge).Run();
}

}  // namespace hlo
