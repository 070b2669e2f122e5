// Prints all the computations of a module, on several threads if that pays.

#pragma once

#include "absl/functional/function_ref.h"
#include "lib/print/printer.h"

namespace hlo {

// `print_header` writes what comes before them, while other threads make a start.
PrintSummary PrintBodies(const Module& module, const PrintOptions& options, Output& out,
                         absl::FunctionRef<void(Output&)> print_header);

}  // namespace hlo
