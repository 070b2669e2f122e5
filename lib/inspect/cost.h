// Estimates the arithmetic and the traffic of one run of a module.

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/analysis/device_view.h"
#include "lib/ir/module.h"
#include "lib/memory/sizes.h"

namespace hlo {

// No amount exceeds kMaxAmount.
struct Cost {
  bool is_zero() const { return flops == 0 && bytes == 0 && collective_bytes == 0; }
  Cost& operator+=(const Cost& other) {
    return *this = {Capped(flops + other.flops), Capped(bytes + other.bytes),
                    Capped(collective_bytes + other.collective_bytes)};
  }
  // Each amount times its like.
  friend Cost operator*(const Cost& a, const Cost& b) {
    return {Capped(a.flops * b.flops), Capped(a.bytes * b.bytes),
            Capped(a.collective_bytes * b.collective_bytes)};
  }

  double flops = 0;
  double bytes = 0;             // Read and written.
  double collective_bytes = 0;  // The operands of collectives.
};

// By FLOPs, and then by bytes.
inline bool IsCostlier(const Cost& a, const Cost& b) {
  return a.flops != b.flops ? a.flops > b.flops : a.bytes > b.bytes;
}

// What the instructions of a computation count for. The default is the entry's.
struct Weight {
  Weight& operator+=(const Weight& other) {
    runs = Capped(runs + other.runs);
    factor += other.factor;
    return *this;
  }

  double runs = 1;  // If every branch is taken.
  // Turns an instruction's own cost into its part of the total. Bytes do not count inside a fusion,
  // nothing does inside a reducer, and only collectives do in a branch that is not the costliest.
  Cost factor = {1, 1, 1};
};

// Whether it is a collective, and not the end of an asynchronous one.
inline bool StartsCollective(Opcode opcode) {
  return IsCollective(opcode) && !HasTrait(opcode, kEndsChain);
}

// The FLOPs of a custom call that the model does not know; null if there is no telling.
using CallFlops = std::function<std::optional<double>(const Instruction& call)>;

// A snapshot of a valid module, made in linear time. All figures are in view().
class CostModel {
 public:
  explicit CostModel(const Module& module, CallFlops call_flops = nullptr);

  FigureView view() const { return devices_.view(); }
  const DeviceView& devices() const { return devices_; }

  // Of the entry, with all that it calls.
  Cost total() const { return total_; }
  // What total() leaves out, and how many instructions of each kind.
  const std::map<std::string, int64_t>& uncounted() const { return uncounted_; }

  // Of one run, with its reducer but without any other callee.
  const Cost& Own(const Instruction& instruction) const {
    return nodes_[instruction.parent()->id()].own[instruction.id()];
  }
  // Of one run, with all its callees.
  Cost Whole(const Instruction& instruction) const;
  // Over all its callers; 0 if the entry does not reach it.
  const Weight& WeightOf(const Computation& computation) const {
    return nodes_[computation.id()].weight;
  }
  // What callee `slot` gets from `caller`, whose computation has `weight`.
  Weight Through(const Instruction& caller, size_t slot, const Weight& weight) const;

 private:
  struct Node {
    std::vector<Cost> own;  // By instruction id.
    Cost whole;             // Of one run.
    Weight weight = {0, {}};
  };

  void Measure(const Computation& computation, std::map<std::string, int64_t>& uncounted);

  DeviceView devices_;
  CallFlops call_flops_;
  Cost total_;
  std::vector<Node> nodes_;  // By computation id.
  std::map<std::string, int64_t> uncounted_;
  absl::flat_hash_map<const Instruction*, double> trip_counts_;
  absl::flat_hash_map<const Instruction*, size_t> costliest_branches_;
};

}  // namespace hlo
