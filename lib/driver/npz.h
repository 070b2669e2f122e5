// NumPy's .npz files, as savez and savez_compressed write them: zip archives of .npy files.

#pragma once

#include <string>
#include <vector>

#include "lib/ir/module.h"
#include "lib/support/status.h"
#include "lib/types/literal.h"

namespace hlo {

// A value for each parameter of `entry`. An array's key is its parameter's name, with or without a
// final `.N`, or that parameter's op_name, or else a position such as `arr_0` or `arg00`. Positions
// count the arrays within tuples one by one. Each array must be given exactly once.
absl::StatusOr<std::vector<Literal>> ReadNpzArguments(const std::string& path,
                                                      const Computation& entry);

}  // namespace hlo
