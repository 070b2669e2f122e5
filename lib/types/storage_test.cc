#include "lib/types/storage.h"

#include <gtest/gtest.h>

namespace hlo {
namespace {

Shape LaidOut(ElementType type, IntSpan sizes, const Layout& layout) {
  return Shape::Array(type, sizes, 0, layout);
}

TEST(StorageTest, CountsAsMuchOfTheLayoutAsAsked) {
  const Shape shape = LaidOut(ElementType::kS4, {3, 5},
                              {.minor_to_major = {1, 0}, .tiles = {{2, 4}}, .element_bits = 4});
  EXPECT_EQ(ByteSize(shape), 15);
  EXPECT_EQ(ByteSize(shape, Storage::kPacked), 8);
  EXPECT_EQ(ByteSize(shape, Storage::kTiled), 16);
  EXPECT_EQ(ByteSize(Shape::Tuple({shape, Shape::Token(), shape}), Storage::kPacked), 16);
}

TEST(StorageTest, PadsScalarsAndTails) {
  EXPECT_EQ(ByteSize(LaidOut(ElementType::kF32, {}, {.minor_to_major = {}, .tiles = {{256}}}),
                     Storage::kTiled),
            1024);
  EXPECT_EQ(ByteSize(LaidOut(ElementType::kU8, {9}, {.minor_to_major = {0}, .tail_padding = 8}),
                     Storage::kTiled),
            16);
}

TEST(StorageTest, Saturates) {
  const Shape huge = LaidOut(ElementType::kS4, {INT64_MAX, 4},
                             {.minor_to_major = {1, 0}, .tiles = {{8, 8}}, .element_bits = 4});
  for (const Storage storage : {Storage::kWholeBytes, Storage::kPacked, Storage::kTiled}) {
    EXPECT_EQ(ByteSize(Shape::Tuple({huge, huge}), storage), INT64_MAX);
  }
}

TEST(StorageTest, FindsAnElementWithinTiles) {
  const auto position = [](std::vector<Dimensions> tiles, IntSpan index) {
    const Layout layout = {.minor_to_major = {1, 0}, .tiles = std::move(tiles)};
    return StoredPosition(LaidOut(ElementType::kF32, {3, 5}, layout), index);
  };
  EXPECT_EQ(position({}, {2, 3}), 13);
  EXPECT_EQ(position({{2, 2}}, {2, 3}), 17);
  // The second tile puts the elements of two rows side by side.
  EXPECT_EQ(position({{2, 4}, {2, 1}}, {1, 2}), 5);
  EXPECT_EQ(position({{Layout::kCombineDimension, 4}}, {2, 3}), 13);
}

}  // namespace
}  // namespace hlo
