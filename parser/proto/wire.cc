#include "parser/proto/wire.h"

#include <array>

#include "google/protobuf/io/coded_stream.h"

namespace hlo::proto {

void ParseInto(std::string_view bytes, google::protobuf::MessageLite& message) {
  google::protobuf::io::CodedInputStream in(reinterpret_cast<const uint8_t*>(bytes.data()),
                                            static_cast<int>(bytes.size()));
  in.SetRecursionLimit(kMaxMessageDepth);
  if (message.ParseFromCodedStream(&in) && in.ConsumedEntireMessage()) return;
  const std::string type(message.GetTypeName());
  Refuse("the bytes are not a well-formed ", type.substr(type.rfind('.') + 1),
         ", or nest deeper than the limit of ", kMaxMessageDepth, " messages");
}

void AppendField(int number, std::string_view bytes, std::string& message) {
  using google::protobuf::io::CodedOutputStream;
  if (message.size() + bytes.size() > kMaxMessageBytes) {
    Refuse("the module is larger than protobuf's limit of 2 GiB");
  }
  std::array<uint8_t, 10> head = {};
  uint8_t* end = CodedOutputStream::WriteTagToArray(BytesTag(number), head.data());
  end = CodedOutputStream::WriteVarint32ToArray(bytes.size(), end);
  message.append(head.data(), end).append(bytes);
}

}  // namespace hlo::proto
