// `batch-dot-simplification`: removes the batch dimensions of size 1 from dots.

#pragma once

#include "passes/pass.h"

namespace hlo {

struct BatchDotOptions {
  // Take batch dimensions in any position and order, and any number of contracting dimensions.
  // XLA takes only leading batch dimensions with one contracting dimension.
  bool general = false;
};

PassResult RunBatchDotSimplification(Module& module, const PassContext& context = {},
                                     const BatchDotOptions& options = {});

}  // namespace hlo
