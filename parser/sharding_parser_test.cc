#include "parser/sharding_parser.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "parser/reprint_for_tests.h"

namespace hlo {
namespace {

using ::testing::HasSubstr;

std::string ReprintSharding(std::string_view text) {
  return Reprint(text, [](Scanner& in, Output& out) { out << ReadSharding(in); });
}

std::string ReprintGroups(std::string_view text) {
  return Reprint(text, [](Scanner& in, Output& out) { out << ReadReplicaGroups(in); });
}

TEST(ShardingParserTest, BillionsOfDevicesCostNoMemory) {
  EXPECT_EQ(ReprintSharding("{devices=[1000000,1000000,2]<=[2000000000000] "
                            "last_tile_dims={replicated,manual}}"),
            "{devices=[1000000,2,1000000]<=[1000000,1000000,2]T(0,2,1) "
            "last_tile_dims={manual, replicated}}");
  constexpr std::string_view kMesh = "mesh['x'=1000000,'y'=1000000] {'y'}";
  EXPECT_EQ(ReprintGroups(kMesh), kMesh);
  EXPECT_THAT(
      ReprintSharding("{devices=[666666666,3]<=[2,999999999]T(1,0) last_tile_dim_replicate}"),
      HasSubstr("limit"));
}

TEST(ShardingParserTest, AnAxisNameIsEscapedOnlyIfItWouldNotReadBack) {
  constexpr std::string_view kText = R"({mesh['a"b'=2,'c\'d\\'=2], [{'c\'d\\'}]})";
  EXPECT_EQ(ReprintSharding(kText), kText);
}

TEST(ShardingParserTest, AnUnknownAxisIsNamedWithTheNearestOne) {
  EXPECT_EQ(ReprintSharding("{mesh['data'=2,'model'=2], [{'modle'}]}"),
            "error at 29: 'modle' is not an axis of the mesh ('data', 'model'); "
            "did you mean 'model'?");
}

struct Refusal {
  std::string_view text;
  std::string message;
};

TEST(ShardingParserTest, RefusesBadShardings) {
  const Refusal cases[] = {
      {"{replicatd}", "did you mean 'replicated'?"},
      {"{replicated, manual}", "expected a part of a sharding"},
      {"{{{replicated}}}", "is flat"},
      {"{maximal}", "exactly one device"},
      {"{manual device=1}", "cannot name devices"},
      {"{shard_as 1}", "needs 'devices=[...]'"},
      {"{devices=[1]0}", "more than one device"},
      {"{devices=[3,2]<=[4]}", "this iota has 4 devices, but the number of tiles is 6"},
      {"{devices=[2]0,1,2}", "lists 3 devices, but the number of tiles is 2"},
      {"{devices=[1000000,1000000]0,1}", "the number of tiles is 1000000000000"},
      {"{unreduced=mean}", "'sum', 'max' or 'min'"},
      {"{devices=[0,2]0,1}", "must be positive"},
      {"{devices=[4294967296,4294967296]<=[4]}", "64 bits"},
      {"{devices=[4]<=[2,2]}", "expected 'T(...)'"},
      {"{devices=[4]<=[2,2]T(1,1)}", "each dimension from 0 to 1 once"},
      {"{devices=[4]<=[4] last_tile_dims={manual,manual}}", "has only 1"},
      {"{devices=[2,2]<=[4] last_tile_dims={manual} last_tile_dim_replicate}", "both"},
      {"{mesh['x'=2,'x'=2], replicated}", "two axes called 'x'"},
      {"{mesh['x'=0], replicated}", "must be positive"},
      {"{mesh[], manual}", "needs a mesh with axes"},
      {"{mesh['x'=2], [{'1'}]}", "'1' is not an axis"},
      {"{mesh['x'=2], [{'x'}, {'x'}]}", "overlaps"},
      {"{mesh['x'=2], [{?, 'x'}]}", "must come last"},
      {"{mesh['x'=8], [{'x':(1)4}], manual={'x':(2)4}}", "overlaps the earlier 'x':(1)4"},
      {"{mesh['x'=8], [{'x':(1)2, 'x':(2)2}]}", "as one, 'x':(1)4"},
      {"{mesh['x'=8], [{'x':(4)4}]}", "does not divide"},
      {"{mesh['x'=8], [{'x':(1)8}]}", "below that of the whole axis"},
      {"{mesh['x'=2,'y'=2], [], manual={'y', 'x'}}", "'x' comes before 'y'"},
      {"{mesh['x'=2], [], manual={}, manual={}}", "given twice"},
      {"{mesh['x'=2], device_ids=(1,1), replicated}", "each device from 0 to 1 once"},
      {"{mesh['x'=2], device_ids=(0,1), replicated}", "default order"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(ReprintSharding(text), HasSubstr(message)) << text;
  }
}

TEST(ShardingParserTest, RefusesBadReplicaGroups) {
  const Refusal cases[] = {
      {"{0,1}", "expected '{'"},
      {"[2,2,2]<=[8]", "found 3 numbers"},
      {"[2,1]0,1", "expected '<='"},
      {"mesh['x'=2] {}", "at least one axis"},
      {"[2,2]<=[2]", "this iota has 2 devices, but the number of places in the groups is 4"},
      {"mesh['x'=2,'y'=2], device_ids=([3,2]T(1,0)) {'x'}", "places in the mesh is 4"},
      {"mesh['x'=2] {'x','x'}", "overlaps"},
      {"maximal_mesh[device_id=0] {'x'}", "which has none"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(ReprintGroups(text), HasSubstr(message)) << text;
  }
}

}  // namespace
}  // namespace hlo
