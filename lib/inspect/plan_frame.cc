#include "lib/inspect/plan_frame.h"

#include <optional>
#include <utility>

#include "lib/memory/aliasing.h"

namespace hlo {
namespace {

// Follows an array back through whatever only moves it, in and out of callees.
class MakerSearch {
 public:
  MakerSearch(const Instruction& start, ShapeIndex index, const SourceMap::Context& context,
              SourceMap& sources)
      : at_(&start), index_(std::move(index)), context_(context), sources_(sources) {}

  std::optional<Provenance> Run() {
    constexpr int kMaxSteps = 40;
    for (int step = 0; step < kMaxSteps && StepBack();) ++step;
    const bool makes_it = at_->operand_count() > 0 && !at_->Is(Opcode::kTuple);
    return makes_it ? std::optional(sources_.Of(*at_, context_)) : std::nullopt;
  }

 private:
  bool GoTo(const Instruction* next) {
    at_ = next;
    return true;
  }

  bool StepBack() {
    switch (at_->opcode()) {
      case Opcode::kGetTupleElement:
        index_.insert(index_.begin(), at_->Get(attr::kIndex));
        return GoTo(at_->operand(0));
      case Opcode::kTuple:
        if (index_.empty() || index_.front() >= at_->operand_count()) return false;
        GoTo(at_->operand(index_.front()));
        index_.erase(index_.begin());
        return true;
      case Opcode::kDynamicUpdateSlice:
        return GoTo(at_->operand(1));
      case Opcode::kBroadcast:
        return at_->shape().element_count() == at_->operand(0)->shape().element_count() &&
               GoTo(at_->operand(0));
      case Opcode::kBitcast:
      case Opcode::kConvert:
      case Opcode::kCopy:
      case Opcode::kReshape:
      case Opcode::kTranspose:
        return GoTo(at_->operand(0));
      case Opcode::kFusion:
        if (InPlaceUpdates(*at_).empty()) return false;
        [[fallthrough]];
      case Opcode::kCall:
      case Opcode::kWhile:
        callers_.emplace_back(at_, context_);
        context_ = sources_.Enter(*at_, context_);
        return GoTo(at_->callee()->root());
      case Opcode::kParameter:
        if (callers_.empty() || callers_.back().first->Is(Opcode::kWhile)) return false;
        GoTo(callers_.back().first->operand(at_->parameter_number()));
        context_ = callers_.back().second;
        callers_.pop_back();
        return true;
      default:
        return false;
    }
  }

  const Instruction* at_;
  ShapeIndex index_;  // Of the array in the value of `at_`.
  SourceMap::Context context_;
  SourceMap& sources_;
  std::vector<std::pair<const Instruction*, SourceMap::Context>> callers_;
};

}  // namespace

PlanFrame PlanFrame::Enter(const BufferPlan::Visit& visit, SourceMap& sources) const {
  PlanFrame inner = {visit.plan, sources.Enter(*plan->sequence[visit.time], context),
                     Capped(shards * visit.shards), visit.is_loop_body};
  for (const int32_t id : visit.state) {
    inner.state_kinds.push_back(id != Buffer::kNone ? KindOf(plan->buffers[id])
                                                    : BufferKind::kTemporary);
  }
  return inner;
}

Provenance PlanFrame::ProvenanceOf(const Buffer& buffer, SourceMap& sources) const {
  const Instruction& source = *buffer.source;
  const bool is_state = source.Is(Opcode::kParameter) && is_loop_body;
  std::optional<Provenance> maker;
  if (is_state || source.Is(Opcode::kWhile) || source.Is(Opcode::kCall) ||
      source.Is(Opcode::kFusion) || source.Is(Opcode::kDynamicUpdateSlice)) {
    maker =
        MakerSearch(is_state ? *source.parent()->root() : source, buffer.index, context, sources)
            .Run();
  }
  return maker ? *maker : sources.Of(source, context);
}

}  // namespace hlo
