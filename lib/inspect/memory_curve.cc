#include "lib/inspect/memory_curve.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <numeric>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "lib/inspect/plan_frame.h"
#include "lib/memory/liveness.h"

namespace hlo {
namespace {

constexpr size_t kMaxScopeBands = 8;
constexpr double kMaxSamples = 400;

struct Lifetime {
  double start;
  double end;
  double bytes;
  bool is_given;  // An argument or a constant.
  std::string_view scope = {};
};

// Lays the plans out on one axis of time. Calls that repeat without end would make that
// exponentially long, so those past a budget are one step, which is as high as their peak.
class Unroller {
 public:
  Unroller(const Module& module, const Liveness& liveness, SourceMap& sources)
      : sources_(sources), budget_(4 * module.instruction_count() + 1'000'000) {
    runs_.push_back({{&liveness.entry()}});
    // NOLINTNEXTLINE(modernize-loop-convert): opening a run adds more.
    for (size_t i = 0; i < runs_.size(); ++i) Open(runs_[i]);
    for (auto run = runs_.rbegin(); run != runs_.rend(); ++run) {
      run->length = static_cast<double>(run->frame.plan->sequence.size());
      for (const Run* callee : run->callees) run->length += callee != nullptr ? callee->length : 1;
    }
  }

  std::vector<Lifetime> Unroll(MemoryCurve& curve) {
    curve.duration = runs_.front().length;
    for (const Run& run : runs_) LayOut(run, curve);
    return std::move(lifetimes_);
  }

 private:
  struct Run {
    PlanFrame frame;
    bool is_in_loop = false;
    std::vector<Run*> callees = {};  // By visit; null if it is one step.
    double start = 0;
    double length = 0;
  };

  void Open(Run& run) {
    for (const BufferPlan::Visit& visit : run.frame.plan->visits) {
      const int64_t size = std::ssize(visit.plan->sequence) + std::ssize(visit.plan->buffers);
      const bool is_in_loop = run.is_in_loop || visit.is_loop_body;
      budget_ -= size;
      run.callees.push_back(
          budget_ < 0 ? nullptr
                      : &runs_.emplace_back(Run{run.frame.Enter(visit, sources_), is_in_loop}));
    }
  }

  void LayOut(const Run& run, MemoryCurve& curve) {
    const PlanFrame& frame = run.frame;
    const BufferPlan& plan = *frame.plan;
    std::vector<double> starts;
    std::vector<double> handovers;  // When the callees no longer hold the step's results.
    double now = run.start;
    for (size_t next = 0; const Instruction* step : plan.sequence) {
      const auto time = static_cast<int32_t>(starts.size());
      starts.push_back(now);
      handovers.push_back(now);
      for (; next < plan.visits.size() && plan.visits[next].time == time; ++next) {
        const BufferPlan::Visit& visit = plan.visits[next];
        if (Run* callee = run.callees[next]) {
          callee->start = std::exchange(now, now + callee->length);
        } else {
          lifetimes_.push_back({now, now + 1, frame.shards * visit.shards * visit.plan->peak_bytes,
                                false, sources_.Of(*step, frame.context).scope});
          ++now;
        }
        if (visit.holds_results) handovers.back() = now;
      }
      if (step->Is(Opcode::kWhile) && !run.is_in_loop) {
        curve.loops.push_back({starts.back(), now, std::string(step->name()),
                               Place(sources_.Of(*step, frame.context))});
      }
      ++now;
    }
    starts.push_back(now);
    for (const Buffer& buffer : plan.buffers) {
      if (buffer.counted_bytes() == 0 || buffer.last < buffer.first) continue;
      lifetimes_.push_back({(buffer.is_held_by_callee ? handovers : starts)[buffer.first],
                            starts[buffer.last + 1], frame.BytesOf(buffer),
                            frame.KindOf(buffer) == BufferKind::kArgument,
                            frame.ProvenanceOf(buffer, sources_).scope});
    }
  }

  SourceMap& sources_;
  int64_t budget_;
  std::deque<Run> runs_;  // Callers first.
  std::vector<Lifetime> lifetimes_;
};

// The scopes with the largest areas, cut as short as still tells them apart.
std::vector<std::string_view> ChooseScopes(std::vector<Lifetime>& lifetimes) {
  absl::flat_hash_map<std::string_view, double> full_areas;
  double whole = 0;
  for (const Lifetime& life : lifetimes) {
    if (life.is_given || life.scope.empty()) continue;
    full_areas[life.scope] += life.bytes * (life.end - life.start);
    whole += life.bytes * (life.end - life.start);
  }
  const std::map<std::string_view, double> sorted_areas(full_areas.begin(), full_areas.end());
  constexpr int64_t kMaxDepth = 6;
  std::vector<std::pair<std::string_view, double>> ranked;
  int64_t depth = 0;
  do {
    ++depth;
    std::map<std::string_view, double> areas;
    for (const auto& [scope, area] : sorted_areas) areas[ScopePrefix(scope, depth)] += area;
    ranked.assign(areas.begin(), areas.end());
    std::stable_sort(ranked.begin(), ranked.end(),
                     [](const auto& a, const auto& b) { return a.second > b.second; });
  } while (depth < kMaxDepth && !ranked.empty() && ranked.front().second > 0.8 * whole);

  for (Lifetime& life : lifetimes) life.scope = ScopePrefix(life.scope, depth);
  std::vector<std::string_view> scopes;
  for (size_t i = 0; i < std::min(ranked.size(), kMaxScopeBands); ++i) {
    scopes.push_back(ranked[i].first);
  }
  return scopes;
}

void TakeSamples(const std::vector<Lifetime>& lifetimes,
                 const std::vector<std::string_view>& scopes, MemoryCurve& curve) {
  struct Change {
    size_t band;
    double bytes;
  };
  std::vector<std::vector<Change>> changes(static_cast<size_t>(curve.duration) + 1);
  for (const Lifetime& life : lifetimes) {
    const size_t band =
        life.is_given ? 0
                      : std::find(scopes.begin(), scopes.end(), life.scope) - scopes.begin() + 1;
    changes[static_cast<size_t>(life.start)].push_back({band, life.bytes});
    changes[static_cast<size_t>(life.end)].push_back({band, -life.bytes});
  }
  const auto stride = static_cast<size_t>(std::ceil(curve.duration / kMaxSamples));
  std::vector<double> live(curve.bands.size());
  double fullest = 0;
  for (size_t time = 0; time + 1 < changes.size(); ++time) {
    for (const Change change : changes[time]) live[change.band] += change.bytes;
    const double total = std::accumulate(live.begin(), live.end(), 0.0);
    if (time % stride == 0) curve.samples.push_back({static_cast<double>(time), {}});
    if (time % stride != 0 && total <= fullest) continue;
    fullest = total;
    curve.samples.back().bytes = live;
    if (total <= curve.peak_bytes) continue;
    curve.peak_bytes = total;
    curve.peak_sample = curve.samples.size() - 1;
  }
}

}  // namespace

MemoryCurve TraceMemory(const Module& module) {
  const DeviceView devices(module);
  const Liveness liveness(module, devices);
  SourceMap sources(module);
  MemoryCurve curve;
  curve.module_name = module.name();
  curve.view = devices.view();
  curve.is_estimate = !module.config().is_scheduled;
  std::vector<Lifetime> lifetimes = Unroller(module, liveness, sources).Unroll(curve);
  lifetimes.push_back({0, curve.duration, liveness.constant_bytes(), true});
  const std::vector<std::string_view> scopes = ChooseScopes(lifetimes);
  curve.bands.emplace_back("arguments, constants");
  curve.bands.insert(curve.bands.end(), scopes.begin(), scopes.end());
  curve.bands.emplace_back(scopes.empty() ? "temporaries" : "other temporaries");
  TakeSamples(lifetimes, scopes, curve);
  return curve;
}

}  // namespace hlo
