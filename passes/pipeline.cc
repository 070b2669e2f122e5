#include "passes/pipeline.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <set>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"
#include "lib/ir/walk.h"
#include "lib/support/diagnostic.h"
#include "lib/verify/verifier.h"

namespace hlo {
namespace {

// Real programs settle sooner than this, and so never pay for a fingerprint.
constexpr int kRoundsBeforeCycleCheck = 8;
// Ends a loop that goes on without ever repeating a module.
constexpr int kMaxFixedPointRounds = 100;

template <typename... Values>
uint64_t HashAll(const Values&... values) {
  return absl::Hash<std::tuple<Values...>>()({values...});
}

// A hash of the graph that ignores names and order, which differ each time that an instruction is
// made again.
uint64_t GraphFingerprint(const Module& module) {
  std::vector<uint64_t> by_computation(module.id_bound());
  uint64_t total = 0;
  for (const Computation* computation : CalleesFirstOrder(module)) {
    std::vector<uint64_t> by_instruction(computation->id_bound());
    uint64_t sum = 0;
    for (const Instruction* instruction : PostOrder(*computation)) {
      uint64_t hash =
          HashAll(instruction->opcode(), instruction->shape(), instruction->attributes(),
                  instruction->is_root(), instruction->control_predecessors().size());
      if (instruction->Is(Opcode::kConstant)) hash = HashAll(hash, instruction->literal().Hash());
      if (instruction->Is(Opcode::kParameter)) {
        hash = HashAll(hash, instruction->parameter_number());
      }
      for (const Instruction* operand : instruction->operands()) {
        hash = HashAll(hash, by_instruction[operand->id()]);
      }
      for (const Computation* callee : instruction->callees()) {
        hash = HashAll(hash, by_computation[callee->id()]);
      }
      by_instruction[instruction->id()] = hash;
      sum += hash;
    }
    by_computation[computation->id()] = sum;
    total += HashAll(sum);
  }
  return total;
}

template <typename Value>
bool IsListed(const std::vector<Value>& list, const Value& value) {
  return std::find(list.begin(), list.end(), value) != list.end();
}

// A name that the module lacks is harmless only if it cannot have been meant for another thread.
absl::Status CheckThreadNames(const Module& module, const std::vector<std::string>& names) {
  if (names.empty()) return absl::OkStatus();
  std::set<std::string_view> threads;
  for (const Computation* computation : module.computations()) {
    threads.insert(computation->execution_thread());
  }
  const auto is_named = [&](std::string_view thread) {
    return IsListed(names, std::string(thread));
  };
  if (std::ranges::all_of(threads, is_named)) return absl::OkStatus();
  for (const std::string& name : names) {
    if (threads.contains(name)) continue;
    return Error("the module '", module.name(), "' has no execution thread '", name,
                 "'; its threads are ", StrJoin(threads, ", "));
  }
  return absl::OkStatus();
}

}  // namespace

// One run of a pipeline on one module.
class Pipeline::Runner {
 public:
  Runner(Module& module, const PipelineOptions& options) : module_(module), options_(options) {}

  PassResult Run(const std::vector<Step>& steps) {
    if (options_.verify_input) HLO_RETURN_IF_ERROR(VerifyInput());
    HLO_RETURN_IF_ERROR(CheckThreadNames(module_, options_.context.execution_threads));
    // A pass is not to blame for a fault that was there before it.
    may_blame_ = options_.verify_input || (IsAnyVerified(steps) && VerifyInput().ok());
    HLO_RETURN_IF_ERROR(Notify(&PassObserver::BeforePipeline, module_));
    for (const Step& step : steps) HLO_RETURN_IF_ERROR(RunStep(step));
    HLO_RETURN_IF_ERROR(Notify(&PassObserver::AfterPipeline, module_));
    return !changes_.empty();
  }

 private:
  absl::Status VerifyInput() const {
    absl::Status valid = Verify(module_, {.check_structure = false, .threads = options_.threads});
    if (valid.ok() || options_.invalid_input_note.empty()) return valid;
    return WithLine(valid, options_.invalid_input_note);
  }

  bool IsVerified(const Pass& pass) const { return options_.verify_each || !pass.is_built_in; }

  bool IsAnyVerified(const std::vector<Step>& steps) const {
    return std::ranges::any_of(steps, [this](const Step& step) {
      return step.repeated.empty() ? IsVerified(step.pass) : IsAnyVerified(step.repeated);
    });
  }

  absl::Status RunStep(const Step& step) {
    return step.repeated.empty() ? RunPass(step.pass)
                                 : RunToFixedPoint(step.repeated, step.most_rounds);
  }

  absl::Status RunPass(const Pass& pass) {
    if (!IsEnabled(pass)) return absl::OkStatus();
    HLO_RETURN_IF_ERROR(Notify(&PassObserver::BeforePass, pass, module_));
    context_.last_run = pass.is_built_in ? &last_runs_[&pass] : nullptr;
    const PassResult changed = pass.Run(module_, context_);
    if (!changed.ok()) return WithLine(changed.status(), StrCat("note: in the pass ", pass.name));
    if (*changed) changes_.push_back(pass.name);
    absl::Status accepted = Judge(pass, *changed);
    // The rejection is the error to report, whatever else goes wrong.
    if (!accepted.ok()) Notify(&PassObserver::AfterRejection, module_).IgnoreError();
    return accepted;
  }

  absl::Status Judge(const Pass& pass, bool changed) const {
    for (auto it = options_.observers.rbegin(); it != options_.observers.rend(); ++it) {
      HLO_RETURN_IF_ERROR((*it)->AfterPass(pass, module_, changed));
    }
    const absl::Status valid = changed && may_blame_ && IsVerified(pass)
                                   ? Verify(module_, {.threads = options_.threads})
                                   : absl::OkStatus();
    if (valid.ok()) return absl::OkStatus();
    return WithLine(valid, StrCat("note: the pass ", pass.name, " broke the module"));
  }

  // Stops in the middle of a round if by then every step has seen the module as it is.
  absl::Status RunToFixedPoint(const std::vector<Step>& steps, int most_rounds) {
    std::vector<uint64_t> fingerprints;
    size_t idle_steps = 0;
    for (int round = 1;; ++round) {
      const size_t round_start = changes_.size();
      for (const Step& step : steps) {
        const size_t changes_before = changes_.size();
        HLO_RETURN_IF_ERROR(RunStep(step));
        idle_steps = changes_.size() == changes_before ? idle_steps + 1 : 0;
        if (idle_steps == steps.size()) return absl::OkStatus();
      }
      if (round == most_rounds) return absl::OkStatus();
      if (round < kRoundsBeforeCycleCheck || most_rounds != 0) continue;
      const uint64_t fingerprint = GraphFingerprint(module_);
      // Two returns, since a pass may make progress on something that the fingerprint ignores.
      if (std::count(fingerprints.begin(), fingerprints.end(), fingerprint) == 2) {
        return Unsettled("these passes undo each other: ", round_start);
      }
      if (round == kMaxFixedPointRounds) {
        return Unsettled(StrCat("after ", round, " rounds, these passes still change the module: "),
                         round_start);
      }
      fingerprints.push_back(fingerprint);
    }
  }

  // Names the passes of `changes_` from `first_change` on.
  absl::Status Unsettled(std::string_view reason, size_t first_change) const {
    std::vector<std::string_view> names;
    for (size_t i = first_change; i < changes_.size(); ++i) {
      if (!IsListed(names, changes_[i])) names.push_back(changes_[i]);
    }
    const std::string message = StrCat("fix(...) does not settle; ", reason, StrJoin(names, ", "));
    if (!options_.warn_unsettled) return Error(message);
    options_.warn_unsettled(message);
    return absl::OkStatus();
  }

  bool IsEnabled(const Pass& pass) const {
    return !IsListed(options_.disabled_passes, pass.name) &&
           (options_.only_passes.empty() || IsListed(options_.only_passes, pass.name));
  }

  template <typename Hook, typename... Arguments>
  absl::Status Notify(Hook hook, const Arguments&... arguments) const {
    for (PassObserver* observer : options_.observers) {
      HLO_RETURN_IF_ERROR((observer->*hook)(arguments...));
    }
    return absl::OkStatus();
  }

  Module& module_;
  const PipelineOptions& options_;
  PassContext context_ = options_.context;
  absl::flat_hash_map<const Pass*, LastRun> last_runs_;
  bool may_blame_ = false;
  std::vector<std::string_view> changes_;  // The name of each pass run that changed the module.
};

void Pipeline::Add(Pass pass) { steps_.push_back({std::move(pass), {}}); }

bool Pipeline::Has(const std::vector<Step>& steps, std::string_view pass) {
  return std::ranges::any_of(
      steps, [&](const Step& step) { return step.pass.name == pass || Has(step.repeated, pass); });
}

void Pipeline::Append(Pipeline passes) {
  std::move(passes.steps_.begin(), passes.steps_.end(), std::back_inserter(steps_));
}

void Pipeline::ForEachPass(absl::FunctionRef<void(Pass&)> change) {
  std::vector<std::vector<Step>*> pending = {&steps_};
  while (!pending.empty()) {
    std::vector<Step>& steps = *pending.back();
    pending.pop_back();
    for (Step& step : steps) {
      if (step.repeated.empty()) {
        change(step.pass);
      } else {
        pending.push_back(&step.repeated);
      }
    }
  }
}

void Pipeline::AddRounds(Pipeline passes, int most) {
  if (!passes.empty()) steps_.push_back({{}, std::move(passes.steps_), most});
}

void Pipeline::AddFixedPoint(Pipeline passes) { AddRounds(std::move(passes), /*most=*/0); }

PassResult Pipeline::Run(Module& module, const PipelineOptions& options) const {
  const InterningScope scope;
  return Runner(module, options).Run(steps_);
}

}  // namespace hlo
