// `defuser`: replaces fusions by the instructions in them.

#pragma once

#include "passes/pass.h"

namespace hlo {

PassResult RunDefuser(Module& module, const PassContext& context = {});

}  // namespace hlo
