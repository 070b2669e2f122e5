// Literals, from and to LiteralProto, and from the stream that follows a snapshot.

#pragma once

#include <string_view>

#include "lib/types/literal.h"
#include "parser/proto/values.pb.h"

namespace hlo::proto {

// Nothing is allocated for a shape whose data is not there.
Literal FromProto(const pb::LiteralProto& proto);
// The elements are written in the order of `shape`, which is compatible with the literal's.
void ToProto(const Literal& literal, const Shape& shape, pb::LiteralProto& proto);

// One argument of a streamed snapshot: a length, a shape of that length, and the arrays' data.
Literal ReadStreamedLiteral(std::string_view bytes);

}  // namespace hlo::proto
