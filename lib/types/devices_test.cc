#include "lib/types/devices.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

namespace hlo {
namespace {

std::vector<int64_t> DeviceIds(const DeviceList& list) {
  std::vector<int64_t> ids(list.size());
  for (int64_t i = 0; i < list.size(); ++i) ids[i] = list[i];
  return ids;
}

TEST(DeviceListTest, AnIotaIsReduced) {
  EXPECT_EQ(ToString(DeviceList::Iota({2, 2}, {0, 1})), "[4]");
  EXPECT_EQ(ToString(DeviceList::Iota({1, 1}, {1, 0})), "[1]");
  EXPECT_EQ(ToString(DeviceList::Iota({2, 3, 4}, {1, 2, 0})), "[2,12]T(1,0)");
  EXPECT_EQ(ToString(DeviceList::Iota({2, 1, 3, 4}, {3, 1, 0, 2})), "[6,4]T(1,0)");
}

TEST(DeviceListTest, AnIotaEqualsItsList) {
  const DeviceList iota = DeviceList::Iota({2, 3}, {1, 0});
  EXPECT_THAT(DeviceIds(iota), testing::ElementsAre(0, 3, 1, 4, 2, 5));
  EXPECT_TRUE(iota == DeviceList::Listed({0, 3, 1, 4, 2, 5}));
  EXPECT_FALSE(iota == DeviceList::Listed({0, 3, 1, 4, 5, 2}));
  EXPECT_FALSE(iota == DeviceList::Iota({3, 2}, {1, 0}));
}

TEST(DeviceListTest, IotasAndListsAreRearrangedAlike) {
  std::vector<int64_t> order = {0, 1, 2};
  do {
    const DeviceList iota = DeviceList::Iota({4, 3, 2}, order);
    const DeviceList list = DeviceList::Listed(DeviceIds(iota));
    for (const int64_t run : {1, 2, 3, 4, 6, 12}) {
      EXPECT_TRUE(iota.WithSortedRuns(run) == list.WithSortedRuns(run)) << run;
      const std::vector<int64_t> sizes = {2, 12 / run, run};
      EXPECT_TRUE(iota.Transposed(sizes, {2, 0, 1}) == list.Transposed(sizes, {2, 0, 1})) << run;
    }
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST(DeviceListTest, AHugeIotaIsNeverSpelledOut) {
  const DeviceList iota = DeviceList::Iota({2, 999999999}, {1, 0});
  EXPECT_EQ(iota[iota.size() - 2], 999999998);
  EXPECT_TRUE(iota.WithSortedRuns(6).has_value());
  EXPECT_FALSE(iota.WithSortedRuns(3).has_value());
}

TEST(ReplicaGroupsTest, AMeshGroupSpansItsAxes) {
  const ReplicaGroups groups = {.form = ReplicaGroups::Form::kMesh,
                                .mesh = {.axes = {{"x", 3}, {"y", 4}}},
                                .axes = {{.axis = 1, .is_part = true, .size = 2}}};
  EXPECT_EQ(groups.group_count(), 6);
  EXPECT_EQ(groups.group_size(0), 2);
}

}  // namespace
}  // namespace hlo
