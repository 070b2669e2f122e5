// The opcodes that run whole computations: calls, branches and loops.

#include <algorithm>
#include <utility>
#include <vector>

#include "lib/eval/arrays.h"
#include "lib/eval/convert.h"
#include "lib/eval/kernels.h"

namespace hlo::eval {
namespace {

// The slices of an array at each position of one dimension.
class ScanSlices {
 public:
  ScanSlices(Shape array, int64_t dimension)
      : sizes_(array.dimensions().begin(), array.dimensions().end()),
        strides_(RowMajorStrides(sizes_)),
        step_(strides_[dimension]) {
    sizes_.erase(sizes_.begin() + dimension);
    strides_.erase(strides_.begin() + dimension);
  }

  Literal Read(const Literal& array, int64_t position) const {
    return ReadBox(array, sizes_, strides_, position * step_);
  }
  void Write(const Literal& slice, Literal& array, int64_t position) const {
    WriteBox(slice, array, strides_, position * step_);
  }

 private:
  Dimensions sizes_;
  Dimensions strides_;
  int64_t step_;
};

// A scan's state is its callee's arguments, which are the slices and the carries, and then the
// outputs.
class Scan {
 public:
  explicit Scan(const Invocation& call)
      : call_(call),
        state_(call.progress.state),
        shapes_(call.shape.is_tuple() ? call.shape.elements() : absl::Span(&call.shape, 1)),
        carries_(call.Get(attr::kNumCarries)),
        inputs_(call.operands.size() - carries_),
        outputs_(shapes_.size() - carries_),
        length_((inputs_ > 0 ? call.operand(0).shape() : shapes_[0]).dimension(call.dimension())) {}

  int64_t length() const { return length_; }

  absl::Status Start() {
    HLO_RETURN_IF_ERROR(RequireFullSizes(call_.operands.first(inputs_)));
    double elements = ElementCount(call_.shape);
    for (const Literal& input : call_.operands.first(inputs_)) elements += CountOf(input);
    HLO_RETURN_IF_ERROR(call_.Afford({.work = elements + length_ * kStartupWork}));
    state_.assign(call_.operands.begin(), call_.operands.end());
    for (const Shape shape : shapes_.first(outputs_)) state_.push_back(Literal::Zeros(shape));
    return absl::OkStatus();
  }

  Values ArgumentsFor(int64_t step) {
    for (size_t i = 0; i < inputs_; ++i) {
      const Literal& input = call_.operand(i);
      state_[i] = ScanSlices(input.shape(), call_.dimension()).Read(input, PositionOf(step));
    }
    return Values(state_).first(inputs_ + carries_);
  }

  void Store(int64_t step, const Literal& value) {
    const Values parts = value.shape().is_tuple() ? value.elements() : Values(&value, 1);
    for (size_t i = 0; i < outputs_; ++i) {
      Literal& output = state_[inputs_ + carries_ + i];
      ScanSlices(shapes_[i], call_.dimension())
          .Write(ConvertTo(parts[i], TypeOf(output)), output, PositionOf(step));
    }
    for (size_t i = 0; i < carries_; ++i) state_[inputs_ + i] = parts[outputs_ + i];
  }

  Literal Finish() {
    state_.erase(state_.begin(), state_.begin() + inputs_);
    std::rotate(state_.begin(), state_.begin() + carries_, state_.end());
    return call_.Bundle(std::move(state_));
  }

 private:
  int64_t PositionOf(int64_t step) const {
    return call_.Get(attr::kIsReverse) ? length_ - 1 - step : step;
  }

  const Invocation& call_;
  std::vector<Literal>& state_;
  absl::Span<const Shape> shapes_;
  size_t carries_;
  size_t inputs_;
  size_t outputs_;
  int64_t length_;
};

}  // namespace

Result EvaluateCall(const Invocation& call) {
  if (call.progress.runs > 0) return call.progress.returned;
  return call.progress.AskFor(*call.instruction.callee(), call.operands);
}

Result EvaluateConditional(const Invocation& call) {
  if (call.progress.runs > 0) return call.progress.returned;
  const Literal& selector = call.operand(0);
  const auto last = static_cast<int64_t>(call.instruction.callees().size()) - 1;
  int64_t branch = selector.GetInt(0);
  if (TypeOf(selector) == ElementType::kPred) branch = 1 - branch;
  if (branch < 0 || branch > last) branch = last;
  return call.progress.AskFor(*call.instruction.callee(branch),
                              call.operands.subspan(branch + 1, 1));
}

// The condition and the body take turns.
Result EvaluateWhile(const Invocation& call) {
  Progress& loop = call.progress;
  if (loop.runs == 0 && !Compatible(call.operand(0).shape(), call.shape)) {
    return Error("its body returns another shape than it takes");
  }
  if (loop.runs % 2 == 0) {
    loop.state = {loop.runs == 0 ? call.operand(0) : loop.returned};
    return loop.AskFor(*call.instruction.while_condition(), loop.state);
  }
  if (loop.returned.GetInt(0) == 0) return loop.state[0];
  return loop.AskFor(*call.instruction.while_body(), loop.state);
}

Result EvaluateScan(const Invocation& call) {
  Scan scan(call);
  const int64_t step = call.progress.runs;
  if (step == 0) {
    HLO_RETURN_IF_ERROR(scan.Start());
  } else {
    scan.Store(step - 1, call.progress.returned);
  }
  if (step == scan.length()) return scan.Finish();
  return call.progress.AskFor(*call.instruction.callee(), scan.ArgumentsFor(step));
}

}  // namespace hlo::eval
