#include "parser/proto/wire.h"

#include <array>

namespace hlo::proto {

[[gnu::always_inline]] inline bool FieldReader::TakeBytes(uint64_t count) {
  bytes_ = message_.substr(in_.CurrentPosition(), count);
  if (bytes_.size() != count) return Stop(Damage::kCutOff);
  return in_.Skip(static_cast<int>(count));
}

bool FieldReader::TryNext() {
  enum WireType : uint32_t { kVarint = 0, kFixed64 = 1, kLengthDelimited = 2, kFixed32 = 5 };
  if (at_end()) return false;
  start_ = in_.CurrentPosition();
  tag_ = in_.ReadTagWithCutoffNoLastTag(UINT16_MAX).first;
  bytes_ = {};
  const uint32_t type = number() != 0 ? tag_ & 7 : UINT32_MAX;
  if (type == kFixed32 || type == kFixed64) return TakeBytes(type == kFixed32 ? 4 : 8);
  if ((type != kVarint && type != kLengthDelimited) || !in_.ReadVarint64(&integer_)) {
    return Stop(at_end() ? Damage::kCutOff : Damage::kMalformed);
  }
  return type == kVarint || TakeBytes(integer_);
}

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
