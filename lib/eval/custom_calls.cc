// The table of known targets. The verifier does not look into custom calls, so each row checks the
// shapes that its kernel relies on.

#include "lib/eval/custom_calls.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/eval/kernels.h"

namespace hlo {
namespace eval {
namespace {

Shape OperandTuple(const Instruction& call) {
  std::vector<Shape> shapes;
  for (const Instruction* operand : call.operands()) shapes.push_back(operand->shape());
  return Shape::Tuple(shapes);
}

bool PassesOnOneOperand(const Instruction& call) {
  return call.operand_count() == 1 && Compatible(call.operand(0)->shape(), call.shape());
}

bool PassesOnOperands(const Instruction& call) {
  return PassesOnOneOperand(call) || Compatible(OperandTuple(call), call.shape());
}

bool PassesOnOperandsOrNothing(const Instruction& call) {
  return PassesOnOperands(call) || call.shape() == Shape::Tuple({});
}

Result EvaluateAnnotation(const Invocation& call) {
  if (PassesOnOneOperand(call.instruction)) return call.operand(0);
  return call.shape.tuple_size() == 0 ? Literal::Tuple({}) : EvaluateTuple(call);
}

// Whether `call` has `count` static operands, of which the first is a batch of float matrices.
bool TakesMatrices(const Instruction& call, int64_t count) {
  if (call.operand_count() != count || OperandTuple(call).is_dynamic()) return false;
  const Shape a = call.operand(0)->shape();
  return a.rank() >= 2 && IsFloat(ComponentType(a.element_type()));
}

// A vector for each matrix of `matrices`.
Shape VectorsFor(Shape matrices, ElementType type, int64_t length) {
  return Shape::Array(type,
                      Concatenated(matrices.dimensions().first(matrices.rank() - 2), {length}));
}

int64_t RowsOf(Shape matrices) { return matrices.dimension(matrices.rank() - 2); }
int64_t ColumnsOf(Shape matrices) { return matrices.dimensions().back(); }

bool IsWellFormedQr(const Instruction& call) {
  if (!TakesMatrices(call, 1)) return false;
  const Shape a = call.operand(0)->shape();
  const Shape scales = VectorsFor(a, a.element_type(), std::min(RowsOf(a), ColumnsOf(a)));
  return Compatible(call.shape(), Shape::Tuple({a, scales}));
}

bool IsWellFormedReflectorProduct(const Instruction& call) {
  if (!TakesMatrices(call, 2) || call.operand(1)->shape().rank() == 0) return false;
  const Shape a = call.operand(0)->shape();
  const Shape scales = call.operand(1)->shape();
  const int64_t count = scales.dimensions().back();
  return count <= ColumnsOf(a) && ColumnsOf(a) <= RowsOf(a) && Compatible(call.shape(), a) &&
         Compatible(scales, VectorsFor(a, a.element_type(), count));
}

bool IsWellFormedEigh(const Instruction& call) {
  if (!TakesMatrices(call, 1)) return false;
  const Shape a = call.operand(0)->shape();
  const Shape values = VectorsFor(a, ComponentType(a.element_type()), RowsOf(a));
  return RowsOf(a) == ColumnsOf(a) && Compatible(call.shape(), Shape::Tuple({a, values}));
}

// It compares two elements, and perhaps their indices too.
bool IsTopKComparator(const Computation& comparator, ElementType type) {
  const int64_t count = comparator.parameter_count();
  return (count == 2 || count == 4) &&
         Compatible(comparator.root()->shape(), Shape::Scalar(ElementType::kPred)) &&
         absl::c_all_of(comparator.parameters(), [&](const Instruction* side) {
           const ElementType wanted = side->parameter_number() < 2 ? type : ElementType::kS32;
           return Compatible(side->shape(), Shape::Scalar(wanted));
         });
}

bool IsWellFormedTopK(const Instruction& call) {
  if (call.operand_count() != 1 || call.shape().tuple_size() != 2) return false;
  const Shape rows = call.operand(0)->shape();
  const Shape best = call.shape().element(0);
  if (rows.is_dynamic() || rows.rank() == 0 || best.rank() != rows.rank()) return false;
  Dimensions sizes(rows.dimensions().begin(), rows.dimensions().end());
  sizes.back() = std::min(sizes.back(), best.dimensions().back());
  return Compatible(call.shape(), Shape::Tuple({Shape::Array(rows.element_type(), sizes),
                                                Shape::Array(ElementType::kS32, sizes)})) &&
         (call.callees().empty() || IsTopKComparator(*call.callee(), rows.element_type()));
}

struct KnownTarget {
  std::string_view name;
  bool (*is_well_formed)(const Instruction& call) = PassesOnOperands;
  Kernel kernel = {EvaluateAnnotation, Kernel::Kind::kStructural};
};

constexpr KnownTarget kKnownTargets[] = {
    {"Eigh", IsWellFormedEigh, {EvaluateEigh}},
    {"ProductOfElementaryHouseholderReflectors",
     IsWellFormedReflectorProduct,
     {EvaluateReflectorProduct}},
    {"Qr", IsWellFormedQr, {EvaluateQr}},
    {"TopK", IsWellFormedTopK, {EvaluateTopKCall}},

    {"LayoutConstraint"},
    {"MoveToDevice"},
    {"MoveToHost"},
    {"SPMDFullToShardShape"},
    {"SPMDShardToFullShape"},
    {"ShardBarrierFrom"},
    {"ShardBarrierTo"},
    {"Sharding"},
    {"annotate_device_placement"},
    {"xla.sdy.FuncResultSharding"},
    {"xla.sdy.GlobalToLocalShape"},
    {"xla.sdy.LocalToGlobalShape"},
    {"xla.sdy.PropagationBarrier"},
    {"xla.sdy.ShardingGroup", PassesOnOperandsOrNothing},
};

const KnownTarget* FindTarget(const Instruction& call) {
  if (!call.Is(Opcode::kCustomCall) || call.is_opaque()) return nullptr;
  const std::string_view name = call.Get(attr::kCustomCallTarget);
  const KnownTarget* found =
      absl::c_find_if(kKnownTargets, [&](const KnownTarget& known) { return known.name == name; });
  return found != std::end(kKnownTargets) ? found : nullptr;
}

Result RefuseCustomCall(const Invocation& call) {
  const Quoted target{call.Get(attr::kCustomCallTarget)};
  const KnownTarget* known = FindTarget(call.instruction);
  if (known == nullptr) return NoValue("only its target ", target, " knows its value");
  if (known->kernel.evaluate == EvaluateAnnotation) {
    return NoValue(target, " changes the shape here, which takes more than one device");
  }
  return NoValue("its shapes are not those that ", target, " takes and gives");
}

}  // namespace

Kernel CustomCallKernel(const Instruction& call) {
  if (IsKnownCustomCall(call)) return FindTarget(call)->kernel;
  return {RefuseCustomCall, Kernel::Kind::kStructural};
}

}  // namespace eval

absl::StatusOr<EighConfig> ReadEighConfig(const Instruction& call) {
  const std::string_view written = call.backend_config();
  const absl::string_view text(written.data(), written.size());
  const std::vector<absl::string_view> fields =
      absl::StrSplit(absl::StripSuffix(absl::StripPrefix(text, "\""), "\""), ',');
  EighConfig config;
  if (fields.size() == 4 && absl::SimpleAtoi(fields[0], &config.lower) &&
      absl::SimpleAtoi(fields[1], &config.sorts) && absl::SimpleAtoi(fields[2], &config.sweeps) &&
      absl::SimpleAtod(fields[3], &config.tolerance)) {
    return config;
  }
  return Error("its backend_config is not \"lower,sort,sweeps,tolerance\"");
}

bool IsAnnotatingCall(const Instruction& instruction) {
  return IsKnownCustomCall(instruction) &&
         eval::FindTarget(instruction)->kernel.evaluate == eval::EvaluateAnnotation;
}

bool IsKnownCustomCall(const Instruction& instruction) {
  const eval::KnownTarget* known = eval::FindTarget(instruction);
  return known != nullptr && known->is_well_formed(instruction);
}

}  // namespace hlo
