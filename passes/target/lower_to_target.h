// Brings a module to a target: what is behind --target.
//
//   HLO_ASSIGN_OR_RETURN(const Target chip, Target::Load("chip.txt"));
//   HLO_RETURN_IF_ERROR(LowerToTarget(module, chip, {.optimize = true}).status());

#pragma once

#include "lib/analysis/target.h"
#include "passes/pipeline.h"

namespace hlo {

struct TargetOptions {
  // Runs the standard pipeline before the lowerings and after them, within the target.
  bool optimize = false;
};

// Lowers what the target lacks, and fails as CheckTarget (lacks.h) does if anything is left. The
// patterns of the context in `pipeline_options` are tried first.
PassResult LowerToTarget(Module& module, const Target& target, const TargetOptions& options = {},
                         const PipelineOptions& pipeline_options = {});

// For a longer pipeline, there are its parts. Their passes hold a copy of `target`.

// Keeps the simplifiers and the patterns of `pipeline` from bringing in what the target lacks.
// Other passes still do what they are there for.
void KeepWithinTarget(Pipeline& pipeline, const Target& target);

// The lowerings and, if asked for, the optimization after them. They leave it to CheckTarget to say
// what they have declined.
Pipeline LoweringPipeline(const Target& target, const TargetOptions& options = {});

}  // namespace hlo
