// Replaces calls by copies of their callees, and then removes what is no longer used.

#include "passes/calls/call_inliner.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "lib/ir/walk.h"
#include "lib/rewrite/editor.h"
#include "lib/rewrite/inline.h"
#include "passes/calls/call_filter.h"
#include "passes/calls/channel_ids.h"
#include "passes/calls/inline_plan.h"
#include "passes/calls/sharding_domains.h"
#include "passes/cleanup/dce.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

absl::Status CheckInlinerOptions(const CallInlinerOptions& options) {
  if (options.max_instructions < 0) {
    return Error("option max_instructions of call-inliner: must not be negative");
  }
  return CallFilter::Create(options).status();
}

// Takes out of `calls` those whose callee holds too much data to be copied for each use.
void KeepLargeDataShared(const Module& module, std::vector<Instruction*>& calls) {
  std::vector<int64_t> bytes(module.id_bound());  // Once the callee's own calls are inlined.
  const auto may_copy = [&](const Computation& callee) {
    return MayRepeatData(bytes[callee.id()], std::ssize(callee.call_sites()));
  };
  for (const Computation* computation : CalleesFirstOrder(module)) {
    if (computation->call_sites().empty()) continue;
    int64_t total = DataBytes(*computation);
    for (const Instruction* call : computation->CallingInstructions()) {
      if (!call->Is(Opcode::kCall) || !may_copy(*call->callee())) continue;
      total = SaturatingAdd(total, bytes[call->callee()->id()]);
    }
    bytes[computation->id()] = total;
  }
  std::erase_if(calls, [&](const Instruction* call) { return !may_copy(*call->callee()); });
}

absl::StatusOr<std::vector<Instruction*>> SelectCalls(Editor& editor,
                                                      const CallInlinerOptions& options) {
  const Module& module = editor.module();
  HLO_ASSIGN_OR_RETURN(const CallFilter filter, CallFilter::Create(options));
  std::vector<Instruction*> calls;
  for (const Computation* computation : module.computations()) {
    if (!computation->MayHave(Opcode::kCall) || !editor.IsOnChosenThread(*computation)) continue;
    for (Instruction* instruction : computation->CallingInstructions()) {
      if (filter.Allows(*instruction)) calls.push_back(instruction);
    }
  }
  if (options.conservative && !calls.empty()) {
    if (editor.after_backend()) calls.clear();
    KeepLargeDataShared(module, calls);
  }
  if (options.should_inline && !calls.empty()) {
    const CallGraph graph(module);
    std::erase_if(calls,
                  [&](const Instruction* call) { return !options.should_inline(graph, *call); });
  }
  return calls;
}

class InlinerRun {
 public:
  InlinerRun(Editor& editor, const InlinePlan& plan, const CallInlinerOptions& options)
      : editor_(editor),
        plan_(plan),
        options_(options),
        inliner_(editor.module(), MetadataTiming::kAtEnd) {
    if (options.uniquify_channel_ids) channel_ids_.emplace(editor.module());
  }

  absl::Status Run() {
    for (Computation* caller : plan_.callers()) HLO_RETURN_IF_ERROR(InlineCallsIn(*caller));
    return absl::OkStatus();
  }

 private:
  absl::Status InlineCallsIn(Computation& computation) {
    Rewriter& rewriter = editor_.In(computation);
    editor_.NoteChange();
    counterparts_.clear();
    pending_ = CallsAmong(computation.CallingInstructions());
    if (pending_.size() > 1) pending_ = CallsAmong(ExecutionOrder(computation));
    std::ranges::reverse(pending_);
    while (!pending_.empty()) {
      Instruction& call = *pending_.back();
      pending_.pop_back();
      Inline(call, rewriter);
    }
    if (options_.update_domain) UpdateShardingDomains(counterparts_, rewriter);
    return channel_ids_ ? channel_ids_->Renumber(computation) : absl::OkStatus();
  }

  std::vector<Instruction*> CallsAmong(std::vector<Instruction*> instructions) const {
    std::erase_if(instructions, [&](const Instruction* i) { return !plan_.Inlines(*i); });
    return instructions;
  }

  // The callee still has calls of its own if the plan unfolds it from the outside.
  void Inline(Instruction& call, Rewriter& rewriter) {
    if (!options_.update_domain && CallsAmong(call.callee()->CallingInstructions()).empty()) {
      return inliner_.InlineAndConsume(call, rewriter);
    }
    const size_t outer_count = pending_.size();
    inliner_.Inline(call, rewriter, [&](const Instruction& original, Instruction* counterpart) {
      if (options_.update_domain) counterparts_.push_back(counterpart);
      if (plan_.Inlines(original)) {
        InheritFusionRequests(call, *counterpart);
        pending_.push_back(counterpart);
      }
    });
    std::reverse(pending_.begin() + outer_count, pending_.end());
  }

  Editor& editor_;
  const InlinePlan& plan_;
  const CallInlinerOptions& options_;
  Inliner inliner_;
  std::optional<ChannelIds> channel_ids_;
  std::vector<Instruction*> pending_;  // Calls, the next one last.
  std::vector<Instruction*> counterparts_;
};

}  // namespace

PassResult RunCallInliner(Module& module, const PassContext& context,
                          const CallInlinerOptions& options) {
  Editor editor(module, context);
  HLO_ASSIGN_OR_RETURN(const std::vector<Instruction*> calls, SelectCalls(editor, options));
  if (calls.empty()) return false;

  const InlinePlan plan(module, calls);
  if (const int64_t created = plan.instructions_created(); created > options.max_instructions) {
    return ErrorAt(*calls.back(), "inlining would create ", created == INT64_MAX ? "at least " : "",
                   created, " instructions, but the limit is ", options.max_instructions,
                   "; raise it with call-inliner{max_instructions=N}");
  }

  HLO_RETURN_IF_ERROR(InlinerRun(editor, plan, options).Run());
  EliminateDeadCode(editor);
  return editor.Finish();
}

PassInfo DescribeCallInliner() {
  using Options = CallInlinerOptions;
  PassInfo info =
      DescribePass<Options>(
          "call-inliner", "Replaces calls by copies of their callees, then runs dce.",
          RunCallInliner,
          {{"single_call_site", &Options::single_call_site,
            "Inline only callees that are used once."},
           {"update_domain", &Options::update_domain,
            "Rebuild sharding domains around inlined code."},
           {"composites_to_preserve", &Options::composites_to_preserve,
            "Keep the composite calls that have these names.", "kept"},
           {"uniquify_channel_ids", &Options::uniquify_channel_ids,
            "Renumber the channels wherever a call is inlined."},
           {"only", &Options::only,
            "Inline only callees whose name contains this regular expression.", "[0-4]$"},
           {"except", &Options::except, "Keep callees whose name contains this regular expression.",
            "[05]$"},
           {"conservative", &Options::conservative,
            "Keep calls that are pinned, left by a backend, or would repeat large data."},
           {"force", &Options::force,
            "Also inline calls that ask to be kept, and the bodies of shard_map."},
           {"max_instructions", &Options::max_instructions,
            "Refuse to create more instructions than this.", "100000"}},
          CheckInlinerOptions)
          .Keeping(Keeps::kValue);
  info.short_name = "call-inline";
  return info;
}

}  // namespace hlo
