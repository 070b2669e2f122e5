#include "parser/proto/wire.h"

#include <cstdint>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "parser/proto/id_index.h"

namespace hlo::proto {
namespace {

std::string VarintBytes(uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

TEST(Varint, ReadsEachLengthWithAndWithoutBytesAfterIt) {
  for (int shift = 0; shift < 64; ++shift) {
    const uint64_t value = uint64_t{0xB5A693C7D1E2F48B} >> shift;
    const size_t length = VarintBytes(value).size();
    const std::string bytes = VarintBytes(value) + std::string(8, '\x7F');
    for (const size_t limit : {length, bytes.size()}) {
      const Varint read = ReadVarint(bytes.data(), bytes.data() + limit);
      EXPECT_EQ(read.value, value);
      EXPECT_EQ(read.end, bytes.data() + length);
    }
    EXPECT_EQ(ReadVarint(bytes.data(), bytes.data() + length - 1).end, nullptr);
  }
}

TEST(FieldReader, RefusesAListWhoseLastNumberRunsIntoTheNextField) {
  FieldReader field("\x0A\x02\x01\x81\x10\x01");
  ASSERT_TRUE(field.Next());
  EXPECT_THROW(field.ForEachInteger([](int64_t /*number*/) {}), SyntaxError);
}

TEST(IdIndex, FindsIdsThatAreNearAndFar) {
  const std::vector<int64_t> ids = {1000, 999, 1001, 0, INT32_MAX, 5000};
  IdIndex index;
  index.Reset(ids.size() + 1);
  for (const int64_t id : ids) index.Add(id);
  for (uint32_t i = 0; i < ids.size(); ++i) {
    EXPECT_EQ(index.Find(ids[i]), i);
    EXPECT_THROW(index.Add(ids[i]), SyntaxError);
  }
  for (const int64_t id : {1, 1002, -1}) EXPECT_EQ(index.Find(id), IdIndex::kAbsent);

  index.Reset(1);
  for (const int64_t id : ids) EXPECT_EQ(index.Find(id), IdIndex::kAbsent);
}

}  // namespace
}  // namespace hlo::proto
