#include "lib/validate/entry_run.h"

#include <string_view>
#include <utility>
#include <vector>

#include "lib/eval/budget.h"
#include "lib/ir/walk.h"

namespace hlo::validate {

absl::Status CheckRunnable(const Module& module, const ValidationOptions& options) {
  double work = 0;
  double bytes = 0;
  for (const Instruction* parameter : module.entry()->parameters()) {
    work += DrawingWork(parameter->shape());
    bytes += static_cast<double>(ByteSize(parameter->shape()));
  }
  for (const Computation* computation : ReachableComputations(module.entry())) {
    for (const Instruction* instruction : computation->instructions()) {
      if (instruction->shape().is_unbounded()) return Error("it has a dimension without a bound");
      if (instruction->shape().is_array()) work += eval::ElementCount(instruction->shape());
    }
  }
  if (bytes > static_cast<double>(options.max_memory) ||
      work > static_cast<double>(EntryRunBudget(options))) {
    return absl::ResourceExhaustedError("");
  }
  return absl::OkStatus();
}

std::string ExcuseFor(const absl::Status& obstacle) {
  if (absl::IsResourceExhausted(obstacle)) return "it is too large for --max-work or --max-memory";
  const std::string_view message = MessageOf(obstacle);
  return std::string(message.substr(0, message.find('\n')));
}

Literal ArgumentFor(const Instruction& parameter, const ValidationOptions& options, int sample) {
  const int64_t number = parameter.parameter_number();
  if (sample == Sample::kGiven) return options.arguments[number];
  return Sample(options, sample).Input(parameter.shape(), number);
}

Outcome RunEntry(const Module& module, Comparison& comparison, int sample,
                 Trial::Settings settings) {
  const Computation& entry = *module.entry();
  Trial trial(comparison, Sample(comparison.options, sample), std::move(settings));
  if (sample == Sample::kGiven) {
    return trial.Finish(trial.evaluator().Evaluate(entry, comparison.options.arguments));
  }
  std::vector<Literal> arguments;
  for (const Instruction* parameter : entry.parameters()) {
    arguments.push_back(trial.Input(parameter->shape(), arguments.size()));
  }
  return trial.Finish(trial.evaluator().Evaluate(entry, arguments));
}

}  // namespace hlo::validate
