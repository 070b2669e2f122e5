// The .proto files at run time, for text format and for finding unknown fields.
//
// The generated classes are protobuf's lite kind, which costs nothing when a program starts. What
// needs the names of fields gets them from here, on first use.

#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "google/protobuf/descriptor.h"
#include "google/protobuf/message.h"

namespace hlo::proto {

// `name` is that of one of our messages, such as "HloProto".
const google::protobuf::Descriptor& DescriptorOf(std::string_view name);
std::unique_ptr<google::protobuf::Message> NewMessage(std::string_view name);

// What an HloModuleProto holds that will not be in a proto written from it, as parts of a sentence.
// With `names_needed`, that includes the unknown fields that a binary proto would keep.
std::vector<std::string> FindUnreadFields(std::string_view module, bool names_needed);

}  // namespace hlo::proto
