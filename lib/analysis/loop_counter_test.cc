#include "lib/analysis/loop_counter.h"

#include <memory>
#include <optional>
#include <string_view>

#include "gtest/gtest.h"
#include "parser/parser.h"

namespace hlo {
namespace {

struct CountedLoop {
  std::string_view type = "s32";
  int64_t start = 0;
  std::string_view update = "add(i, step)";
  int64_t step = 1;
  std::string_view test = "compare(i, bound), direction=LT";
  int64_t bound = 10;
  std::string_view next_bound = "bound";
  std::string_view attributes = "";
};

// The bound travels in the state.
std::optional<int64_t> TripsOf(const CountedLoop& loop) {
  const std::string scalar = StrCat(loop.type, "[]");
  const std::string reads =
      StrCat("  s = (", scalar, ", ", scalar, ") parameter(0)\n",
             "  i = get-tuple-element(s), index=0\n", "  bound = get-tuple-element(s), index=1\n");
  const auto constant = [&](std::string_view name, int64_t value) {
    return StrCat("  ", name, " = ", scalar, " constant(", value, ")\n");
  };
  const std::string body =
      StrCat("body {\n", reads, constant("step", loop.step), "  next = ", loop.update,
             "\n  ROOT t = tuple(next, ", loop.next_bound, ")\n}\n");
  const std::string condition = StrCat("cond {\n", reads, "  ROOT more = ", loop.test, "\n}\n");
  const std::string entry =
      StrCat("ENTRY main {\n", constant("start", loop.start), constant("bound", loop.bound),
             "  init = tuple(start, bound)\n  ROOT w = while(init), condition=cond, body=body",
             loop.attributes, "\n}\n");
  const std::unique_ptr<Module> module =
      ParseModule(StrCat("HloModule m\n", body, condition, entry)).value();
  return TripCount(*module->entry()->root());
}

TEST(TripCount, CountsUp) {
  EXPECT_EQ(TripsOf({}), 10);
  EXPECT_EQ(TripsOf({.step = 3}), 4);
  EXPECT_EQ(TripsOf({.start = 10}), 0);
  EXPECT_EQ(TripsOf({.update = "add(step, i)", .test = "compare(i, bound), direction=LE"}), 11);
  EXPECT_EQ(TripsOf({.test = "compare(bound, i), direction=GT"}), 10);
  EXPECT_EQ(TripsOf({.step = 2, .test = "compare(i, bound), direction=NE"}), 5);
  EXPECT_EQ(TripsOf({.start = 10, .test = "compare(i, bound), direction=EQ"}), 1);
}

TEST(TripCount, CountsDown) {
  EXPECT_EQ(TripsOf({.start = 20, .step = -3, .test = "compare(i, bound), direction=GT"}), 4);
  EXPECT_EQ(
      TripsOf(
          {.start = 20, .update = "subtract(i, step)", .test = "compare(i, bound), direction=GE"}),
      11);
}

TEST(TripCount, IsUnknownIfTheCounterWrapsAround) {
  EXPECT_EQ(TripsOf({.type = "s8", .bound = 127}), 127);
  EXPECT_EQ(TripsOf({.type = "s8", .step = 2, .bound = 127}), std::nullopt);
  EXPECT_EQ(TripsOf({.step = 3, .test = "compare(i, bound), direction=NE"}), std::nullopt);
  EXPECT_EQ(TripsOf({.step = -1}), std::nullopt);
  EXPECT_EQ(TripsOf({.type = "s64", .start = INT64_MIN, .bound = INT64_MAX}), std::nullopt);
  EXPECT_EQ(TripsOf({.type = "u32",
                     .start = 5,
                     .update = "subtract(i, step)",
                     .test = "compare(i, bound), direction=GE",
                     .bound = 0}),
            std::nullopt);
}

TEST(TripCount, IsUnknownWithoutACounter) {
  EXPECT_EQ(TripsOf({.step = 0}), std::nullopt);
  EXPECT_EQ(TripsOf({.update = "subtract(step, i)"}), std::nullopt);
  EXPECT_EQ(TripsOf({.next_bound = "step"}), std::nullopt);
}

TEST(TripCount, FallsBackOnTheBackendConfig) {
  EXPECT_EQ(TripsOf({.update = "multiply(i, step)",
                     .attributes = R"(, backend_config={"known_trip_count":{"n":"12"}})"}),
            12);
}

}  // namespace
}  // namespace hlo
