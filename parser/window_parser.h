// The grammar of the values that are written as patterns: `3x3`, `0_1x2_2`, `b01f_01io->b01f`.

#pragma once

#include "lib/ir/attribute_values.h"
#include "parser/scanner.h"

namespace hlo {

Window ReadWindow(Scanner& in);
Padding ReadPadding(Scanner& in);
ConvolutionDimensions ReadDimensionLabels(Scanner& in);
SparsityConfig ReadSparsityConfig(Scanner& in);

}  // namespace hlo
