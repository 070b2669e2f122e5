// The grammar of a module's header.

#pragma once

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "lib/ir/module.h"
#include "parser/scanner.h"
#include "parser/shape_parser.h"

namespace hlo {

// Gives the printed form of a module that stands in a string, in an `origin_recovery_table`.
using ReprintModule = absl::FunctionRef<absl::StatusOr<std::string>(std::string_view)>;

// The attributes after `HloModule name`.
ModuleConfig ReadHeaderAttributes(Scanner& in, ShapeReader& shapes, ReprintModule reprint);

// Checks and fills in what depends on the entry computation.
void CompleteHeader(Module& module, bool reset_layouts);

}  // namespace hlo
