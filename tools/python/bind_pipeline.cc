// Running passes: built-in ones by name, and Python functions.

#include <nanobind/stl/variant.h>

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "lib/driver/decline_warnings.h"
#include "lib/driver/replay.h"
#include "passes/expand/expander.h"
#include "passes/pipeline.h"
#include "passes/standard_pipeline.h"
#include "passes/validate/pass_validator.h"
#include "tools/python/bindings.h"
#include "tools/python/rewriting.h"
#include "tools/python/unlocked.h"

namespace hlo::python {
namespace {

constexpr std::string_view kKeepsNames[] = {"value", "rounding", "ordinary", "distribution",
                                            "validity"};

// A name, the opcodes to visit, whether in fusions too, what it keeps, and the function.
using PythonPass = std::tuple<std::string, std::vector<std::string>, bool, std::string, nb::object>;
using Step = std::variant<std::string, PythonPass>;

// Whether the module changed, the warnings, the validator's log, and whether it checked everything.
using Outcome = std::tuple<bool, nb::str, nb::str, bool>;

class SignalObserver : public PassObserver {
 public:
  explicit SignalObserver(Unlocked& unlocked) : unlocked_(unlocked) {}

  absl::Status BeforePass(const Pass& /*pass*/, const Module& /*module*/) override {
    unlocked_.AnswerSignals();
    return absl::OkStatus();
  }

 private:
  Unlocked& unlocked_;
};

// One run of `steps`, which must outlive it. Making it checks them.
class PipelineRun {
 public:
  PipelineRun(const std::vector<Step>& steps, std::string_view math) {
    options_.context.math = static_cast<MathMode>(Choose("math", math, Spellings(MathMode())));
    options_.context.on_declined = std::ref(declines_);
    for (const Step& step : steps) std::visit([this](const auto& pass) { Add(pass); }, step);
  }

  Outcome Run(const SharedModulePtr& shared, const std::optional<ValidationOptions>& validation) {
    shared_ = shared;
    SharedModule::Editing module(*shared);
    std::optional<PassValidator> validator;
    if (validation) {
      options_.context.rules = &rules_;
      options_.observers.push_back(&validator.emplace(*validation, options_.context, log_));
      validator->set_arguments(ValueOrRaise(RecordedArguments(*module)));
    }
    const bool changed = ValueOrRaise(RunUnlocked(*module));
    module.Commit();
    return {changed, Text(warnings_.text()), Text(log_.text()),
            !validator || validator->checked_everything()};
  }

 private:
  void Add(const std::string& text) {
    const bool is_standard = text == "-O";
    pipeline_.Append(ValueOrRaise(Pipeline::Parse(is_standard ? kStandardPipeline : text)));
    // The user of -O asked for a better module, and not for a fixed point.
    if (!is_standard) return;
    options_.warn_unsettled = [this](std::string_view message) { warnings_ << message << '\n'; };
  }

  void Add(const PythonPass& pass) {
    const auto& [name, opcodes, fusions, keeps_name, function] = pass;
    Expander expander = {.enter_fusions = fusions};
    for (const std::string& opcode : opcodes) expander.opcodes.push_back(OpcodeNamed(opcode));
    expander.lower = [this, lower = nb::handle(function)](Instruction& instruction) {
      Value value = Rewriting::Call(lower, {shared_, &instruction});
      if (!value.is_null()) shared_->ForgetAnalyses();
      return value;
    };
    const auto keeps = static_cast<Keeps>(Choose("keeps", keeps_name, kKeepsNames));
    pipeline_.Add({name,
                   [this, expander](Module& module, const PassContext& context) {
                     return unlocked_->WithGil([&] { return Expand(expander, module, context); });
                   },
                   [keeps](const PassContext& /*context*/) { return keeps; }});
  }

  PassResult Expand(const Expander& expander, Module& module, const PassContext& context) {
    // The validator may try a pass again on a copy, which handles cannot keep alive.
    if (&module != &shared_->Peek()) return Error("a Python pass cannot run on a copy");
    shared_->ForgetAnalyses();
    return expander.Run(module, context);
  }

  PassResult RunUnlocked(Module& module) {
    Unlocked unlocked;
    unlocked_ = &unlocked;
    SignalObserver signals(unlocked);
    PipelineOptions options = options_;
    options.observers.push_back(&signals);
    return pipeline_.Run(module, options);
  }

  Pipeline pipeline_;
  PipelineOptions options_;
  RuleLog rules_;
  Output warnings_;
  Output log_;
  DeclineWarnings declines_{warnings_};
  SharedModulePtr shared_;
  Unlocked* unlocked_ = nullptr;  // While the pipeline runs.
};

Outcome RunSteps(const SharedModulePtr& shared, const std::vector<Step>& steps,
                 std::string_view math, bool validate, std::optional<double> rtol,
                 std::optional<double> atol) {
  const ValidationOptions validation = {.rtol = rtol, .atol = atol};
  return PipelineRun(steps, math).Run(shared, validate ? std::optional(validation) : std::nullopt);
}

}  // namespace

void BindPipeline(nb::module_& native) {
  native.def("run", &RunSteps, "module"_a, "steps"_a, "math"_a, "validate"_a, "rtol"_a.none(),
             "atol"_a.none());
  native.def("check_steps", [](const std::vector<Step>& steps, std::string_view math) {
    const PipelineRun unused(steps, math);
  });
  native.def("pass_summaries", [] {
    std::vector<std::pair<std::string_view, std::string_view>> summaries;
    for (const PassInfo& pass : BuiltInPasses()) summaries.emplace_back(pass.name, pass.summary);
    return summaries;
  });
}

}  // namespace hlo::python
