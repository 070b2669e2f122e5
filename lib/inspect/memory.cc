#include "lib/inspect/memory.h"

#include <algorithm>

#include "lib/inspect/amounts.h"
#include "lib/inspect/json.h"
#include "lib/inspect/plan_frame.h"
#include "lib/inspect/sites.h"
#include "lib/inspect/table.h"
#include "lib/memory/liveness.h"
#include "lib/support/printable.h"

namespace hlo {
namespace {

struct LiveBuffer {
  const Buffer* buffer;
  double bytes;
  BufferKind kind;
  const PlanFrame* frame;  // Null for a constant.
};

// From the entry down to the computation in which the peak is.
std::vector<PlanFrame> FramesAtPeak(const Liveness& liveness, SourceMap& sources) {
  std::vector<PlanFrame> frames = {{&liveness.entry()}};
  while (frames.back().plan->peak_visit != Buffer::kNone) {
    const BufferPlan& plan = *frames.back().plan;
    frames.push_back(frames.back().Enter(plan.visits[plan.peak_visit], sources));
  }
  return frames;
}

void AddLiveAtPeak(const PlanFrame& frame, std::vector<LiveBuffer>& live) {
  const BufferPlan& plan = *frame.plan;
  const bool callee_holds =
      plan.peak_visit != Buffer::kNone && plan.visits[plan.peak_visit].holds_results;
  for (const Buffer& buffer : plan.buffers) {
    const bool is_live = buffer.first <= plan.peak_time && plan.peak_time <= buffer.last;
    const bool is_inside =
        callee_holds && buffer.is_held_by_callee && buffer.first == plan.peak_time;
    if (!is_live || is_inside || buffer.counted_bytes() == 0) continue;
    live.push_back({&buffer, frame.BytesOf(buffer), frame.KindOf(buffer), &frame});
  }
}

MemoryReport::Tensor TensorRow(const LiveBuffer& live, SourceMap& sources) {
  const Buffer& buffer = *live.buffer;
  const Instruction& source = *buffer.source;
  const bool is_argument = source.Is(Opcode::kParameter) && source.parent()->is_entry();
  return {.name = buffer.index.empty() ? std::string(source.name())
                                       : StrCat(source.name(), buffer.index),
          .shape = buffer.shape.ToStringWithoutLayout(),
          .bytes = live.bytes,
          .kind = live.kind,
          .argument = std::string(is_argument ? source.op_name() : ""),
          .place = Place(live.frame != nullptr ? live.frame->ProvenanceOf(buffer, sources)
                                               : sources.Of(source))};
}

std::string ScopeAndPhase(const Place& place) {
  if (place.phase == Phase::kForward) return ToString(Printable{place.scope});
  return StrCat(Printable{place.scope}, place.scope.empty() ? "(" : " (", NameOf(place.phase), ')');
}

}  // namespace

std::string_view NameOf(BufferKind kind) {
  if (kind == BufferKind::kArgument) return "argument";
  return kind == BufferKind::kConstant ? "constant" : "temporary";
}

MemoryReport MeasureMemory(const Module& module, const MemoryOptions& options) {
  const DeviceView devices(module);
  const Liveness liveness(module, devices);
  SourceMap sources(module);
  MemoryReport report;
  report.module_name = module.name();
  report.view = devices.view();
  report.is_estimate = !module.config().is_scheduled;
  report.peak_bytes = liveness.peak_bytes();
  for (const int8_t space : liveness.other_spaces()) {
    report.other_spaces[space] = Liveness(module, devices, space).peak_bytes();
  }

  const std::vector<PlanFrame> frames = FramesAtPeak(liveness, sources);
  std::vector<LiveBuffer> live;
  for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
    const Instruction& step = *frame->plan->sequence[frame->plan->peak_time];
    report.peak_at.push_back({std::string(step.name()), std::string(OpcodeNameOf(step)),
                              std::string(step.parent()->name()),
                              Place(sources.Of(step, frame->context))});
    AddLiveAtPeak(*frame, live);
  }
  for (const Buffer* constant : liveness.constants()) {
    live.push_back({constant, constant->bytes, BufferKind::kConstant, nullptr});
  }
  std::stable_sort(live.begin(), live.end(),
                   [](const LiveBuffer& a, const LiveBuffer& b) { return a.bytes > b.bytes; });
  for (const LiveBuffer& each : live) {
    (each.kind == BufferKind::kArgument   ? report.argument_bytes
     : each.kind == BufferKind::kConstant ? report.constant_bytes
                                          : report.temporary_bytes) += each.bytes;
    if (options.max_tensors == 0 || std::ssize(report.tensors) < options.max_tensors) {
      report.tensors.push_back(TensorRow(each, sources));
    } else {
      ++report.unlisted_tensors;
      report.unlisted_bytes += each.bytes;
    }
  }
  return report;
}

void PrintMemoryText(const MemoryReport& report, Output& out) {
  out << "Module " << report.module_name << ": figures are " << InWords(report.view) << '\n';
  if (report.is_estimate) {
    out << "This is an estimate: the module has no schedule, and a compiler will fuse and reorder "
           "it.\n";
  }
  TextTable totals("lr");
  totals.AddRow({"Peak", InBytes(report.peak_bytes)});
  totals.AddRow({"  arguments", InBytes(report.argument_bytes)});
  totals.AddRow({"  constants", InBytes(report.constant_bytes)});
  totals.AddRow({"  temporaries", InBytes(report.temporary_bytes)});
  for (const auto& [space, bytes] : report.other_spaces) {
    totals.AddRow({StrCat("Peak in memory space ", space), InBytes(bytes)});
  }
  TextTable steps("lllll");
  for (const MemoryReport::Step& step : report.peak_at) {
    steps.AddRow({&step == &report.peak_at.front() ? "At" : "in", StrCat('%', step.name),
                  step.opcode, ScopeAndPhase(step.place), ToString(step.place.source())});
  }
  TextTable tensors("rrlllll");
  tensors.AddRow({"size", "share", "kind", "shape", "live then", "scope", "line"});
  for (const MemoryReport::Tensor& tensor : report.tensors) {
    tensors.AddRow({InBytes(tensor.bytes), AsShare(tensor.bytes, report.peak_bytes),
                    std::string(NameOf(tensor.kind)), tensor.shape, StrCat('%', tensor.name),
                    tensor.argument.empty() ? ScopeAndPhase(tensor.place)
                                            : ToString(Printable{tensor.argument}),
                    ToString(tensor.place.source())});
  }
  if (report.unlisted_tensors > 0) {
    tensors.AddRow({InBytes(report.unlisted_bytes),
                    AsShare(report.unlisted_bytes, report.peak_bytes), "", "",
                    StrCat('(', report.unlisted_tensors, " more)")});
  }
  out << '\n' << totals << '\n' << steps << '\n' << tensors;
}

void PrintMemoryJson(const MemoryReport& report, Output& out) {
  Json object;
  object["module"] = report.module_name;
  object["view"] = NameOf(report.view);
  object["estimate"] = report.is_estimate;
  object["peak_bytes"] = AmountJson(report.peak_bytes);
  object["argument_bytes"] = AmountJson(report.argument_bytes);
  object["constant_bytes"] = AmountJson(report.constant_bytes);
  object["temporary_bytes"] = AmountJson(report.temporary_bytes);
  object["unlisted_bytes"] = AmountJson(report.unlisted_bytes);
  Json& spaces = object["other_spaces"] = Json::object();
  for (const auto& [space, bytes] : report.other_spaces)
    spaces[ToString(space)] = AmountJson(bytes);
  for (const MemoryReport::Step& step : report.peak_at) {
    Json& row = object["peak_at"].emplace_back();
    row["name"] = step.name;
    row["opcode"] = step.opcode;
    row["computation"] = step.computation;
    AddPlaceJson(step.place, row);
  }
  Json& tensors = object["tensors"] = Json::array();
  for (const MemoryReport::Tensor& tensor : report.tensors) {
    Json& row = tensors.emplace_back();
    row["name"] = tensor.name;
    row["shape"] = tensor.shape;
    row["bytes"] = AmountJson(tensor.bytes);
    row["kind"] = NameOf(tensor.kind);
    row["argument"] = tensor.argument;
    AddPlaceJson(tensor.place, row);
  }
  out << JsonText(object) << '\n';
}

}  // namespace hlo
