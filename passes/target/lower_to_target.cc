#include "passes/target/lower_to_target.h"

#include <memory>

#include "passes/standard_pipeline.h"
#include "passes/target/lacks.h"
#include "passes/target/lowerings.h"
#include "passes/target/types.h"

namespace hlo {
namespace {

Pipeline OptimizerWithin(const Target& target) {
  Pipeline optimizer = Pipeline::Parse(kStandardPipeline).value();
  KeepWithinTarget(optimizer, target);
  return optimizer;
}

Pass NarrowingPass(const std::shared_ptr<const Target>& target) {
  return {.name = "narrow-types",
          .function =
              [target](Module& module, const PassContext& context) {
                return NarrowTypes(module, context, *target);
              },
          .keeps = [](const PassContext& /*context*/) { return Keeps::kValidity; },
          .is_built_in = true};
}

}  // namespace

void KeepWithinTarget(Pipeline& pipeline, const Target& target) {
  const auto shared = std::make_shared<const Target>(target);
  const Pipeline simplifiers = Pipeline::Parse(kStandardPipeline).value();
  pipeline.ForEachPass([&](Pass& pass) {
    if (simplifiers.Has(pass.name) || pass.name == "rewrite") pass = WithTarget(pass, shared);
  });
}

Pipeline LoweringPipeline(const Target& target, const TargetOptions& options) {
  const auto shared = std::make_shared<const Target>(target);
  Pipeline lowerings = LoweringRounds(shared);
  lowerings.ForEachPass([](Pass& pass) {
    pass.function = [run = pass.function](Module& module, PassContext context) {
      context.on_declined = nullptr;
      return run(module, context);
    };
  });
  Pipeline pipeline;
  // Once only: the wide integers that a lowering makes are needed whole.
  if (!target.narrow.empty()) pipeline.Add(NarrowingPass(shared));
  pipeline.Append(lowerings);
  if (options.optimize) {
    pipeline.Append(OptimizerWithin(target));
    // It may have unfolded a loop or a conditional into a call that it does not inline.
    pipeline.Append(lowerings);
  }
  return pipeline;
}

PassResult LowerToTarget(Module& module, const Target& target, const TargetOptions& options,
                         const PipelineOptions& pipeline_options) {
  Pipeline pipeline = options.optimize ? OptimizerWithin(target) : Pipeline();
  pipeline.Append(LoweringPipeline(target, options));
  HLO_ASSIGN_OR_RETURN(const bool changed, pipeline.Run(module, pipeline_options));
  HLO_RETURN_IF_ERROR(CheckTarget(module, target));
  return changed;
}

}  // namespace hlo
