// The grammar of a whole module, with or without its header.

#pragma once

#include <memory>

#include "lib/ir/module.h"
#include "parser/header_parser.h"
#include "parser/scanner.h"

namespace hlo {

// Reads up to the end of the text, or to the next `HloModule`.
std::unique_ptr<Module> ReadModule(Scanner& in, const std::shared_ptr<const Source>& source,
                                   ReprintModule reprint, int threads = 1);

}  // namespace hlo
