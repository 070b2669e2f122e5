// Finds out whether two terms have the same value, by running the region in which they differ.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/validate/region.h"

namespace hlo::validate {

struct Finding {
  enum class Kind : uint8_t { kSame, kSameWhereProbed, kSameWhenShrunk, kUnknown, kDifferent };

  // `excuse` completes "1 changed region ...".
  static Finding Unknown(std::string_view excuse) {
    return {.kind = Kind::kUnknown, .excuse = excuse};
  }
  bool is_same() const { return kind < Kind::kUnknown; }

  Kind kind = Kind::kSame;
  bool needed_noise = false;              // To explain a difference as rounding.
  bool agreed_on_ordinary = false;        // kDifferent: only extreme inputs show it.
  std::vector<std::string> details = {};  // kDifferent: lines for a Fault.
  std::string_view excuse = {};           // kUnknown.
};

inline constexpr std::string_view kUnfitExcuse = "that cannot run alone";
inline constexpr std::string_view kUnknownCallExcuse =
    "with an unknown custom call in one version only";

// All tests share one budget, after which only cheap ones are made. Regions that repeat, as a
// model's layers do, are run once.
class RegionTester {
 public:
  RegionTester(const TermGraph& graph, Comparison& comparison)
      : graph_(graph),
        comparison_(comparison),
        options_(comparison.options),
        work_left_(options_.max_work) {}

  // The levels of context to try: see Region.
  struct Contexts {
    int least = Region::kBare;
    int most = 8;
  };

  // `is_shared` marks the terms that both modules compute.
  Finding Test(TermId before, TermId after, const std::vector<bool>& is_shared, Contexts contexts);

 private:
  // Why a difference in the region would show no fault; empty if it would.
  std::string_view DoubtAbout(const Region& region);
  Finding TestAtAnySize(const Region& region);
  Finding TestChosenElements(const Region& region);
  Finding TestAsItIs(const Region& region, int64_t probes, int64_t max_work);

  const TermGraph& graph_;
  Comparison& comparison_;
  const ValidationOptions& options_;
  int64_t work_left_;
  Numbering descriptions_;
  absl::flat_hash_map<uint32_t, Finding> findings_;
};

}  // namespace hlo::validate
