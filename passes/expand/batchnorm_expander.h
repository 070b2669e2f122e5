// `batchnorm_expander`: lowers the three batch-norm operations to arithmetic and reductions.

#pragma once

#include "passes/pass.h"

namespace hlo {

struct BatchNormExpanderOptions {
  bool rewrite_training_op = true;
  bool rewrite_inference_op = true;
  bool rewrite_grad_op = true;
  // Subtract the mean first, and compute narrow floats in f32. False gives XLA's E[x²] - E[x]²,
  // which cancels when the mean is large, and can go negative.
  bool stable_variance = true;
  // Wrap each expansion in one loop fusion.
  bool use_fusion = false;
};

PassResult RunBatchNormExpander(Module& module, const PassContext& context = {},
                                const BatchNormExpanderOptions& options = {});

}  // namespace hlo
