// Brings a module's element types to those of a target.

#pragma once

#include "lib/analysis/target.h"
#include "passes/pass.h"

namespace hlo {

// Applies the target's `narrow:` list. The entry's signature, custom calls and transfers keep their
// types, between converts. It fails at an instruction that reads the bits of such a type.
PassResult NarrowTypes(Module& module, const PassContext& context, const Target& target);

// Computes each type that the target lacks in the one that Target::Widened gives, and converts each
// result back, so that integers wrap around and floats are rounded as before.
PassResult WidenTypes(Module& module, const PassContext& context, const Target& target);

}  // namespace hlo
