// Finds out whether two terms have the same value, by running the region in which they differ.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/validate/region.h"

namespace hlo::validate {

struct Finding {
  enum class Kind : uint8_t { kSame, kSameWhenShrunk, kUnknown, kDifferent };

  Kind kind = Kind::kSame;
  bool needed_noise = false;              // To explain a difference as rounding.
  bool agreed_on_ordinary = false;        // kDifferent: only extreme inputs show it.
  std::vector<std::string> details = {};  // kDifferent: lines for a Fault.
};

// All tests share one budget. Regions that repeat, as a model's layers do, are run once.
class RegionTester {
 public:
  RegionTester(const TermGraph& graph, const ValidationOptions& options)
      : graph_(graph), options_(options), work_left_(options.max_work / 4) {}

  // `is_shared` marks the terms that both modules compute. See Region for `least_context`.
  Finding Test(TermId before, TermId after, const std::vector<bool>& is_shared, int least_context);

 private:
  Finding TestAtAnySize(const Region& region);
  Finding TestAsItIs(const Region& region);

  const TermGraph& graph_;
  const ValidationOptions& options_;
  int64_t work_left_;
  Numbering descriptions_;
  absl::flat_hash_map<uint32_t, Finding> findings_;
};

}  // namespace hlo::validate
