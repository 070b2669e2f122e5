#include "parser/proto/wire.h"

#include <array>
#include <bit>

#include "google/protobuf/io/coded_stream.h"

namespace hlo::proto {

Varint ReadLongVarint(const char* start, const char* limit) {
  static_assert(std::endian::native == std::endian::little);
  const std::string_view bytes(start, limit);
  // A 64-bit id takes five to eight bytes, which one word holds.
  uint64_t word = bytes.size() >= 8 ? LoadWord<uint64_t>(bytes, 0) : UINT64_MAX;
  if (const uint64_t stops = ~word & 0x8080808080808080; stops != 0) {
    word &= stops ^ (stops - 1);
    word = (word & 0x007F007F007F007F) | (word & 0x7F007F007F007F00) >> 1;
    word = (word & 0x00003FFF00003FFF) | (word & 0x3FFF00003FFF0000) >> 2;
    word = (word & 0x000000000FFFFFFF) | (word & 0x0FFFFFFF00000000) >> 4;
    return {word, start + std::countr_zero(stops) / 8 + 1};
  }
  uint64_t value = 0;
  for (size_t i = 0; i < bytes.size() && i < kMaxVarintBytes; ++i) {
    const uint64_t byte = static_cast<uint8_t>(bytes[i]);
    value |= (byte & 0x7F) << (7 * i);
    if (byte < 0x80) return {value, start + i + 1};
  }
  return {};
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
