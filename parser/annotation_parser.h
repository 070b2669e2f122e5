// The grammar of the attributes that all opcodes have.

#pragma once

#include "absl/functional/function_ref.h"
#include "lib/ir/annotations.h"
#include "parser/scanner.h"

namespace hlo {

// From `{` to `}`. The strings are views of the source; one that had escapes goes through `save`.
Metadata ReadMetadata(Scanner& in, absl::FunctionRef<std::string_view(std::string_view)> save);

// Null if the attribute is empty.
Interned<FrontendAttributes> ReadFrontendAttributes(Scanner& in);
Interned<Statistics> ReadStatistics(Scanner& in);

Interned<Origin> ReadOrigin(Scanner& in);
// `{"name" {index}}`.
Origin ReadOriginLeaf(Scanner& in);

ShapeIndex ReadShapeIndex(Scanner& in);

}  // namespace hlo
