// The grammar of the attributes that all opcodes have.

#pragma once

#include "absl/functional/function_ref.h"
#include "lib/ir/annotations.h"
#include "parser/scanner.h"

namespace hlo {

// Gives a lasting copy of a text that is not a view of the source, such as one that had escapes.
using SaveText = absl::FunctionRef<std::string_view(std::string_view)>;

// From `{` to `}`.
Metadata ReadMetadata(Scanner& in, SaveText save);
std::string_view ReadBackendConfig(Scanner& in, SaveText save);
// XLA deletes `"wait_on_operation_queues":[],` from a backend_config, to read dumps from before its
// removal. Nothing is returned if there is no such member.
std::optional<std::string> WithoutRetiredMember(std::string_view config);

// Null if the attribute is empty.
Interned<FrontendAttributes> ReadFrontendAttributes(Scanner& in);
Interned<Statistics> ReadStatistics(Scanner& in);

Interned<Origin> ReadOrigin(Scanner& in);
// `{"name" {index}}`.
Origin ReadOriginLeaf(Scanner& in);

ShapeIndex ReadShapeIndex(Scanner& in);

}  // namespace hlo
