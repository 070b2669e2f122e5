// The grammar of a module's header.

#pragma once

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "lib/ir/module.h"
#include "parser/scanner.h"
#include "parser/shape_parser.h"

namespace hlo {

// Gives `entry` the printed forms of the module `text`, which stands in an `origin_recovery_table`.
using ReprintModule = absl::Status (*)(std::string_view text, OriginRecovery& entry);

// The attributes after `HloModule name`.
ModuleConfig ReadHeaderAttributes(Scanner& in, ShapeReader& shapes, ReprintModule reprint);

// The rest serves protos too.

// Sorts aliases, donors and recoveries by their keys, and keeps one entry for each.
void SortHeaderLists(ModuleConfig& config);

// Gives `entry` the printed forms of `module`.
void SetRecoveryModule(const Module& module, OriginRecovery& entry);

// Checks and fills in what depends on the entry computation.
void CompleteHeader(Module& module, bool reset_layouts);

}  // namespace hlo
