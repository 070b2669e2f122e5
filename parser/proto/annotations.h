// What an instruction of any opcode can have, but for its sharding.

#pragma once

#include <string_view>
#include <vector>

#include "lib/ir/annotations.h"
#include "parser/proto/instruction.pb.h"

namespace hlo::proto {

// The module's table, to which a Payload may refer.
using Payloads = std::vector<std::string_view>;

std::string ReadPayload(std::string_view bytes, const Payloads& payloads);

// Its strings are views of `bytes`, an OpMetadata.
Metadata ReadMetadata(std::string_view bytes, const Payloads& payloads);
void ToProto(const Metadata& metadata, pb::OpMetadata& proto);

// These two give null for an empty message.
Interned<FrontendAttributes> FromProto(const pb::FrontendAttributes& proto);
void ToProto(const FrontendAttributes& attributes, pb::FrontendAttributes& proto);
Interned<Statistics> FromProto(const pb::StatisticsViz& proto);
void ToProto(const Statistics& statistics, pb::StatisticsViz& proto);

Origin FromProto(const pb::OriginalArrayProto& proto);
void ToProto(const Origin& leaf, pb::OriginalArrayProto& proto);
Interned<Origin> FromProto(const pb::OriginalValueProto& proto);
void ToProto(const Origin& origin, pb::OriginalValueProto& proto);

}  // namespace hlo::proto
