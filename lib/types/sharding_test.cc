#include "lib/types/sharding.h"

#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace hlo {
namespace {

Interned<Sharding> TiledOver(const DeviceList& devices, std::vector<std::string> metadata = {}) {
  return Interned<Sharding>(Sharding{.kind = Sharding::Kind::kTiled,
                                     .tiles = {devices.size()},
                                     .devices = devices,
                                     .metadata = std::move(metadata)});
}

// (f32[], (), (f32[], f32[])).
Shape TupleWithThreeLeaves() {
  const Shape leaf = Shape::Scalar(ElementType::kF32);
  return Shape::Tuple({leaf, Shape::Tuple({}), Shape::Tuple({leaf, leaf})});
}

TEST(ShardingTest, SamenessIgnoresMetadataAndTheFormOfTheDevices) {
  const Interned<Sharding> iota = TiledOver(DeviceList::Iota({2}, {0}));
  const Interned<Sharding> list = TiledOver(DeviceList::Listed({0, 1}), {"op_name=\"a\""});
  EXPECT_TRUE(SameSharding(iota, list));
  EXPECT_TRUE(SameSharding(Sharding::Tuple({iota}), Sharding::Tuple({list})));
  EXPECT_FALSE(SameSharding(iota, TiledOver(DeviceList::Listed({1, 0}))));
  EXPECT_FALSE(SameSharding(Sharding::OnDevice(0), Sharding::OnDevice(1)));
  EXPECT_FALSE(SameSharding(iota, {}));
  EXPECT_EQ(WithoutMetadata(Sharding::Tuple({list})).text(), "{{devices=[2]0,1}}");
}

TEST(ShardingTest, IsRepeatedForEachLeaf) {
  EXPECT_EQ(RepeatForLeaves(Sharding::Replicated(), TupleWithThreeLeaves())->leaves.size(), 3);
  EXPECT_EQ(RepeatForLeaves(Sharding::Replicated(), Shape::Tuple({})).text(), "{{replicated}}");
}

TEST(ShardingTest, SplitsIntoElementsAndJoinsAgain) {
  const Shape shape = TupleWithThreeLeaves();
  const Interned<Sharding> whole =
      Sharding::Tuple({Sharding::OnDevice(0), Sharding::OnDevice(1), Sharding::Replicated()});
  const std::vector<Interned<Sharding>> parts = {ElementSharding(whole, shape, 0),
                                                 ElementSharding(whole, shape, 1),
                                                 ElementSharding(whole, shape, 2)};
  EXPECT_EQ(StrJoin(parts, " "), "{maximal device=0} {} {{maximal device=1}, {replicated}}");
  EXPECT_EQ(JoinShardings(parts, shape).text(), whole.text());
  EXPECT_FALSE(JoinShardings({parts[0], {}, parts[2]}, shape));
  EXPECT_FALSE(ElementSharding(Sharding::Tuple({parts[0]}), shape, 2));
}

TEST(ShardingTest, AUniqueDeviceIsSharedByAllLeaves) {
  const Interned<Sharding> three = Sharding::OnDevice(3);
  EXPECT_EQ(Sharding::Tuple({three, three})->UniqueDevice(), 3);
  EXPECT_EQ(Sharding::Tuple({three, Sharding::Replicated()})->UniqueDevice(), std::nullopt);
}

}  // namespace
}  // namespace hlo
