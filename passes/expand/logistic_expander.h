// `logistic-expander`: lowers `logistic` to simpler operations.

#pragma once

#include <cstdint>

#include "passes/pass.h"

namespace hlo {

enum class LogisticExpansion : uint8_t {
  kExp,   // 1 / (1 + exp(-x))
  kTanh,  // 0.5 + 0.5 * tanh(0.5 * x)
};
SpellingList Spellings(LogisticExpansion);

struct LogisticExpanderOptions {
  LogisticExpansion expansion = LogisticExpansion::kExp;
};

PassResult RunLogisticExpander(Module& module, const PassContext& context = {},
                               const LogisticExpanderOptions& options = {});

}  // namespace hlo
