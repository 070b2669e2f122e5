// The few rules that XLA applies while parsing. All others are the verifier's.

#include "parser/draft.h"

#include <algorithm>
#include <numeric>

#include "lib/infer/infer.h"
#include "lib/infer/layouts.h"
#include "lib/ir/computation.h"
#include "lib/support/limits.h"
#include "parser/retired.h"
#include "parser/scanner.h"

namespace hlo {
namespace {

class DraftRules {
 public:
  explicit DraftRules(Draft& draft) : draft_(draft), op_(draft.operation) {}

  [[gnu::noinline]] void Apply() {
    const OpcodeInfo& info = Info(op_.opcode);
    if (info.operand_count != OpcodeInfo::kVariadic && operand_count() != info.operand_count) {
      FixOperandCount(info.operand_count);
    }
    if (!info.fields.empty()) CheckFields(info.fields);
    if (!op_.shape && HasTrait(op_.opcode, kNeedsShape)) {
      Fail("needs its result shape, written before the opcode");
    }
    ApplyOwnRule();
    if (has_dropped_field_) DropFields(info.fields);
    if (draft_.extras != nullptr) AppendUnknownCallees(draft_.extras->unknown_callees);
    if (!op_.shape) Infer();
    if (op_.opcode == Opcode::kMap) SetMapDimensions();
    if (op_.shape.depth() > kMaxNesting || op_.shape.node_count() > kMaxShapeNodes) {
      Fail("has a shape beyond the limits of ", kMaxNesting, " levels and ", kMaxShapeNodes,
           " parts");
    }
  }

 private:
  template <typename... Pieces>
  [[noreturn]] void Fail(const Pieces&... pieces) const {
    FailAt(draft_.opcode_location, op_.opcode, ' ', pieces...);
  }

  int64_t operand_count() const { return std::ssize(op_.operands); }
  Shape operand_shape(int64_t i) const { return op_.operands[i]->shape(); }
  template <typename T>
  decltype(auto) Get(AttributeKey<T> key) const {
    return op_.attributes.Get(key);
  }

  void RequireOperands(int64_t count, bool or_more = false) const {
    if (operand_count() == count || (or_more && operand_count() > count)) return;
    Fail("needs ", or_more ? "at least " : "", count, count == 1 ? " operand" : " operands",
         ", but got ", operand_count());
  }

  void FixOperandCount(int64_t count) {
    RequireOperands(
        count, /*or_more=*/op_.opcode == Opcode::kDot || op_.opcode == Opcode::kRngBitGenerator);
    op_.operands = op_.operands.first(count);
  }

  void CheckFields(absl::Span<const Field> fields) {
    for (size_t i = 0; i < fields.size(); ++i) {
      const Field& field = fields[i];
      if (((draft_.written_fields >> i) & 1) == 0) {
        if (field.required) FailOnMissing(field);
      } else if (field.printed == Field::Printed::kNever) {
        has_dropped_field_ = true;
      } else if (field.kind == Field::Kind::kCallee) {
        op_.callees = {draft_.single_callees.data(),
                       std::max<size_t>(op_.callees.size(), field.slot + 1)};
      } else if (field.kind == Field::Kind::kCalleeList) {
        op_.callees = draft_.listed_callees();
      } else if (field.one_dimension) {
        RequireOneDimension();
      }
    }
  }

  [[noreturn]] void FailOnMissing(const Field& field) const {
    Fail("needs the attribute '", field.name, '\'', AdviceOnMissing(field.name));
  }

  void DropFields(absl::Span<const Field> fields) {
    for (const Field& field : fields) {
      if (field.printed == Field::Printed::kNever && field.kind == Field::Kind::kAttribute) {
        op_.attributes = op_.attributes.Without(field.id);
      }
    }
  }

  void RequireOneDimension() const {
    const IntList& dimensions = Get(attr::kDimensions);
    if (dimensions.size() != 1)
      Fail("needs one entry in 'dimensions', but got ", dimensions.size());
  }

  void ApplyOwnRule() {
    switch (op_.opcode) {
      case Opcode::kParameter:
        return CheckReplication();
      case Opcode::kTuple:
        return CheckTuple();
      case Opcode::kCompare:
        return DropDefaultComparisonType();
      case Opcode::kBroadcast:
        return RequireDimensionsIf(!operand_shape(0).is_scalar());
      case Opcode::kMap:
        return RequireDimensionsIf(!op_.shape);
      case Opcode::kConvolution:
        return RequireOperands(2, /*or_more=*/true);
      case Opcode::kAsyncUpdate:
        return RequireOperands(1, /*or_more=*/true);
      case Opcode::kReshape:
        return CheckReshape();
      case Opcode::kDynamicReshape:
        RequireOperands(1, /*or_more=*/true);
        CheckReshape();
        return RequireOperands(1 + op_.shape.rank());
      case Opcode::kDynamicSlice:
        return CheckStarts(1);
      case Opcode::kDynamicUpdateSlice:
        return CheckStarts(2);
      case Opcode::kReduce:
      case Opcode::kReduceWindow:
        RequireOperands(2, /*or_more=*/true);
        if (operand_count() % 2 != 0) Fail("needs an initial value for each array that it reduces");
        return;
      case Opcode::kScatter:
        if (operand_count() % 2 == 0) Fail("needs arrays, indices, and an update for each array");
        return;
      case Opcode::kScan:
        return CheckScan();
      case Opcode::kConditional:
        return CheckConditional();
      case Opcode::kCustomCall:
        return CompleteCustomCall();
      case Opcode::kAllReduce:
      case Opcode::kAllReduceStart:
      case Opcode::kReduceScatter:
        return CheckGlobalDeviceIds();
      case Opcode::kAllToAll:
      case Opcode::kRaggedAllToAll:
        if (draft_.WroteField("dimensions")) RequireOneDimension();
        return;
      case Opcode::kCollectivePermute:
      case Opcode::kCollectivePermuteStart:
        return CheckPermute();
      case Opcode::kSendDone:
      case Opcode::kRecvDone:
        CheckSameChannel();
        return ForceShape();
      case Opcode::kAfterAll:
      case Opcode::kAddDependency:
      case Opcode::kInfeed:
      case Opcode::kOutfeed:
      case Opcode::kSend:
      case Opcode::kRecv:
        return ForceShape();
      default:
        return;
    }
  }

  void CheckReplication() const {
    if (!op_.attributes.Has(attr::kParameterReplication)) return;
    const int64_t flags = std::ssize(Get(attr::kParameterReplication).values);
    if (flags != op_.shape.leaf_count()) {
      Fail("has ", op_.shape.leaf_count(), " leaves, but parameter_replication has ", flags,
           " entries");
    }
  }

  void CheckTuple() const {
    // A written shape has been through this check, and the inferred one must read back.
    for (int64_t i = 0; !op_.shape && i < operand_count(); ++i) {
      if (!operand_shape(i).is_array()) continue;
      if (const std::optional<std::string_view> fault = FindLayoutFault(operand_shape(i))) {
        Fail("cannot hold ", operand_shape(i), ", whose layout ", *fault);
      }
    }
    if (op_.shape && (!op_.shape.is_tuple() || op_.shape.tuple_size() != operand_count())) {
      Fail("needs a tuple shape with an element for each of its ", operand_count(), " operands");
    }
  }

  void CheckReshape() const {
    if (draft_.wrapped_opcode) return;  // Its shapes may be bound later.
    const Shape from = operand_shape(0);
    if (from.is_tuple() || op_.shape.is_tuple()) Fail("takes and gives an array, not a tuple");
    if (op_.opcode == Opcode::kReshape && from.is_unbounded()) return;
    if (from.is_array() && op_.shape.is_array() &&
        from.element_count() != op_.shape.element_count()) {
      Fail("must keep the element count, but ", WithoutLayout{from}, " has ", from.element_count(),
           " and ", WithoutLayout{op_.shape}, " has ", op_.shape.element_count());
    }
  }

  void DropDefaultComparisonType() {
    if (Get(attr::kComparisonType) == DefaultComparisonType(op_.operands[0]->element_type())) {
      op_.attributes = op_.attributes.Without(attr::kComparisonType);
    }
  }

  void RequireDimensionsIf(bool needed) const {
    if (needed && !draft_.WroteField("dimensions")) Fail("needs the attribute 'dimensions'");
  }

  void SetMapDimensions() {
    IntList all(op_.shape.rank());
    std::iota(all.begin(), all.end(), 0);
    op_.attributes = op_.attributes.With(attr::kDimensions, std::move(all));
  }

  void CheckStarts(int64_t first) const {
    RequireOperands(first, /*or_more=*/true);
    const bool one_vector = operand_count() == first + 1 && operand_shape(first).rank() == 1;
    const Shape array =
        operand_shape(0).is_buffer() ? operand_shape(0).element(0) : operand_shape(0);
    if (!one_vector && operand_count() - first != array.rank()) {
      Fail("needs a start for each of the ", array.rank(), " dimensions of ", WithoutLayout{array},
           ", but got ", operand_count() - first);
    }
  }

  void CheckScan() const {
    RequireOperands(op_.callees[0]->parameter_count());
    if (Get(attr::kNumCarries) < 0) Fail("cannot have a negative num_carries");
    RequireOperands(Get(attr::kNumCarries), /*or_more=*/true);
    if (operand_count() == Get(attr::kNumCarries) || !operand_shape(0).is_array()) return;
    if (const int64_t d = Get(attr::kDimensions)[0]; d < 0 || d >= operand_shape(0).rank()) {
      Fail("cannot run along dimension ", d, " of ", WithoutLayout{operand_shape(0)});
    }
  }

  void CheckConditional() const {
    RequireOperands(1, /*or_more=*/true);
    const Shape selector = operand_shape(0);
    const auto [if_true, if_false] = draft_.single_callees;
    const bool has_list = draft_.WroteField("branch_computations");
    if (selector.is_scalar() && selector.element_type() == ElementType::kPred) {
      if (has_list || if_true == nullptr || if_false == nullptr) {
        Fail("on a pred[] takes true_computation and false_computation, not branch_computations");
      }
    } else if (selector.is_scalar() && selector.element_type() == ElementType::kS32) {
      if (draft_.listed_callees().empty() || if_true != nullptr || if_false != nullptr) {
        Fail("on an s32[] takes only branch_computations, with at least one branch");
      }
    } else {
      Fail("needs a pred[] or an s32[] as its first operand, but got ", WithoutLayout{selector});
    }
    RequireOperands(1 + std::ssize(op_.callees));
  }

  void CompleteCustomCall() {
    if (draft_.single_callees[0] != nullptr) op_.callees = {draft_.single_callees.data(), 1};
    if (!op_.attributes.Has(attr::kOperandLayoutConstraints)) return;
    op_.callees = {};  // As in XLA, which cannot hold both.
    const ShapeList& constraints = Get(attr::kOperandLayoutConstraints);
    if (std::ssize(constraints) != operand_count()) {
      Fail("has ", operand_count(), " operands, but ", constraints.size(), " layout constraints");
    }
    for (int64_t i = 0; i < operand_count(); ++i) {
      if (!Compatible(constraints[i], operand_shape(i))) {
        Fail("constrains operand ", i, " as ", constraints[i], ", but it is ", operand_shape(i));
      }
    }
  }

  void CheckGlobalDeviceIds() const {
    if (Get(attr::kUseGlobalDeviceIds) && !op_.attributes.Has(attr::kChannelId) &&
        !op_.attributes.Has(attr::kCollectiveMode)) {
      Fail("with use_global_device_ids=true needs a channel_id");
    }
  }

  void CheckPermute() const {
    for (const IntList& pair : Get(attr::kSourceTargetPairs).lists) {
      if (pair.size() != 2) Fail("needs pairs in source_target_pairs, but got ", pair);
    }
    if (draft_.WroteField("slice_sizes")) RequireOperands(4);
  }

  void CheckSameChannel() const {
    const Instruction& start = *op_.operands[0];
    if (TakesAttribute(start.opcode(), AttributeId::kChannelId) &&
        (start.Has(attr::kChannelId) != op_.attributes.Has(attr::kChannelId) ||
         start.Get(attr::kChannelId) != Get(attr::kChannelId))) {
      Fail("needs the same channel_id as its operand ", Mention{start.name()});
    }
  }

  Shape FirstElement(Shape tuple) const {
    if (!tuple.is_tuple() || tuple.tuple_size() == 0) {
      Fail("needs a tuple that starts with the data, but got ", WithoutLayout{tuple});
    }
    return tuple.element(0);
  }

  // XLA builds these shapes itself, whatever is written.
  void ForceShape() {
    const Shape token = Shape::Token();
    const auto in_flight = [&](Shape data) {
      return Shape::Tuple({data, Shape::Scalar(ElementType::kU32), token});
    };
    switch (op_.opcode) {
      case Opcode::kAddDependency:
        op_.shape = operand_shape(0);
        break;
      case Opcode::kInfeed:
        op_.shape = Shape::Tuple({FirstElement(op_.shape), token});
        break;
      case Opcode::kSend:
        op_.shape = in_flight(operand_shape(0));
        break;
      case Opcode::kRecv:
        op_.shape = in_flight(FirstElement(op_.shape));
        break;
      case Opcode::kRecvDone:
        op_.shape = Shape::Tuple({FirstElement(operand_shape(0)), token});
        break;
      default:
        op_.shape = token;
    }
    if (op_.opcode == Opcode::kOutfeed && !op_.attributes.Has(attr::kOutfeedShape)) {
      op_.attributes = op_.attributes.With(attr::kOutfeedShape, operand_shape(0));
    }
  }

  void Infer() {
    if (draft_.extras != nullptr && !draft_.extras->unknown.attributes.empty()) {
      Fail("has an unknown attribute, so its result shape must be written");
    }
    const absl::StatusOr<Shape> shape = InferShape(op_);
    if (!shape.ok()) FailAt(draft_.opcode_location, MessageOf(shape.status()));
    op_.shape = *shape;
  }

  void AppendUnknownCallees(std::vector<Computation*>& unknown) {
    if (unknown.empty()) return;
    draft_.extras->unknown.callee_count = std::ssize(unknown);
    unknown.insert(unknown.begin(), op_.callees.begin(), op_.callees.end());
    op_.callees = unknown;
  }

  Draft& draft_;
  Operation& op_;
  bool has_dropped_field_ = false;
};

}  // namespace

bool Draft::WroteField(std::string_view field_name) const {
  const absl::Span<const Field> fields = Info(operation.opcode).fields;
  const auto* field = std::find_if(fields.begin(), fields.end(),
                                   [&](const Field& f) { return f.name == field_name; });
  return ((written_fields >> (field - fields.begin())) & 1) != 0;
}

void CompleteOperation(Draft& draft) {
  const Operation& operation = draft.operation;
  const OpcodeInfo& info = Info(operation.opcode);
  const bool is_plain = HasTrait(operation.opcode, kElementwise) && info.fields.empty() &&
                        std::ssize(operation.operands) == info.operand_count && operation.shape &&
                        operation.shape.is_array() && draft.extras == nullptr;
  if (!is_plain) DraftRules(draft).Apply();
}

void RequireAllParameters(const Computation& computation) {
  const InstructionSpan parameters = computation.parameters();
  if (const auto* gap = std::find(parameters.begin(), parameters.end(), nullptr);
      gap != parameters.end()) {
    FailAt(parameters.back()->location(), "there is a parameter ", parameters.size() - 1,
           ", but no parameter ", gap - parameters.begin());
  }
}

}  // namespace hlo
