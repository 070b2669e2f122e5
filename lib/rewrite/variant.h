// Adds an altered copy of an instruction, named as XLA names a clone.

#pragma once

#include "lib/rewrite/builder.h"

namespace hlo {

// Adds `operation` with the metadata and annotations of `original`. The variant of `x` is named
// `x.clone`, that of `x.clone` is `x.clone2`, and so on.
Instruction* AddVariant(Builder& builder, const Instruction& original, const Operation& operation);

}  // namespace hlo
