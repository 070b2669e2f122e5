#include "parser/proto/attributes.h"

#include <optional>

#include "absl/container/inlined_vector.h"
#include "lib/types/dimensions.h"
#include "parser/proto/attribute_values.h"
#include "parser/proto/shardings.h"

namespace hlo::proto {
namespace {

using InstructionProto = pb::HloInstructionProto;

// The attributes whose row says `ByHand`. A reader gives nothing for one that is not there.

struct Reading {
  Opcode opcode;
  const InstructionProto& proto;
  const Payloads& payloads;
};

template <AttributeId kId>
using For = std::integral_constant<AttributeId, kId>;

std::optional<int64_t> ReadByHand(For<AttributeId::kChannelId>, const Reading& in) {
  const int64_t id = in.proto.channel_id();
  const int64_t old_id = in.proto.all_reduce_id();
  if (id > 0 && old_id > 0) Refuse("all_reduce_id gives it a second time");
  return id > 0 || old_id > 0 ? std::optional(std::max(id, old_id)) : std::nullopt;
}
void WriteByHand(For<AttributeId::kChannelId>, const Instruction& from, InstructionProto& to) {
  to.set_channel_id(from.Get(attr::kChannelId));
}

std::optional<ComparisonType> ReadByHand(For<AttributeId::kComparisonType>, const Reading& in) {
  ComparisonType type = {};
  if (!in.proto.comparison_type().empty()) Load(in.proto.comparison_type(), type);
  return type;
}
void WriteByHand(For<AttributeId::kComparisonType>, const Instruction& from, InstructionProto& to) {
  Store(from.Has(attr::kComparisonType) ? from.Get(attr::kComparisonType)
                                        : DefaultComparisonType(from.operand(0)->element_type()),
        to.mutable_comparison_type());
}

// The entry of the text is the exit of the proto.
std::optional<ShardingDomain> ReadByHand(For<AttributeId::kDomain>, const Reading& in) {
  ShardingDomain domain;
  if (in.proto.has_domain_exit_sharding()) {
    domain.entry = FromProto(in.proto.domain_exit_sharding(), in.payloads);
  }
  if (in.proto.has_domain_entry_sharding()) {
    domain.exit = FromProto(in.proto.domain_entry_sharding(), in.payloads);
  }
  return domain;
}
void WriteByHand(For<AttributeId::kDomain>, const Instruction& from, InstructionProto& to) {
  const ShardingDomain& domain = from.Get(attr::kDomain);
  if (domain.entry) ToProto(*domain.entry, *to.mutable_domain_exit_sharding());
  if (domain.exit) ToProto(*domain.exit, *to.mutable_domain_entry_sharding());
}

std::optional<int64_t> ReadByHand(For<AttributeId::kIndexVectorDim>, const Reading& in) {
  return in.opcode == Opcode::kGather ? in.proto.gather_dimension_numbers().index_vector_dim()
                                      : in.proto.scatter_dimension_numbers().index_vector_dim();
}
void WriteByHand(For<AttributeId::kIndexVectorDim>, const Instruction& from, InstructionProto& to) {
  const int64_t dimension = from.Get(attr::kIndexVectorDim);
  from.Is(Opcode::kGather)
      ? to.mutable_gather_dimension_numbers()->set_index_vector_dim(dimension)
      : to.mutable_scatter_dimension_numbers()->set_index_vector_dim(dimension);
}

std::optional<bool> ReadByHand(For<AttributeId::kIsAssociative>, const Reading& in) {
  const pb::TriState state = in.proto.is_associative();
  if (!pb::TriState_IsValid(state)) Refuse("there is no value with the number ", int64_t{state});
  return state == pb::TRI_STATE_TRUE;
}
void WriteByHand(For<AttributeId::kIsAssociative>, const Instruction& from, InstructionProto& to) {
  to.set_is_associative(from.Get(attr::kIsAssociative) ? pb::TRI_STATE_TRUE : pb::TRI_STATE_FALSE);
}

std::optional<bool> ReadByHand(For<AttributeId::kLower>, const Reading& in) {
  return in.opcode == Opcode::kCholesky ? in.proto.cholesky_options().lower()
                                        : in.proto.triangular_solve_options().lower();
}
void WriteByHand(For<AttributeId::kLower>, const Instruction& from, InstructionProto& to) {
  const bool lower = from.Get(attr::kLower);
  from.Is(Opcode::kCholesky) ? to.mutable_cholesky_options()->set_lower(lower)
                             : to.mutable_triangular_solve_options()->set_lower(lower);
}

std::optional<ShapeList> ReadByHand(For<AttributeId::kOperandLayoutConstraints>,
                                    const Reading& in) {
  if (!in.proto.constrain_layout()) return std::nullopt;
  ShapeList shapes;
  Load(in.proto.operand_shapes_with_layout(), shapes);
  return shapes;
}
void WriteByHand(For<AttributeId::kOperandLayoutConstraints>, const Instruction& from,
                 InstructionProto& to) {
  to.set_constrain_layout(true);
  Store(from.Get(attr::kOperandLayoutConstraints), to.mutable_operand_shapes_with_layout());
}

std::optional<ReplicaGroups> ReadByHand(For<AttributeId::kReplicaGroups>, const Reading& in) {
  return ReplicaGroupsOf(in.proto);
}
void WriteByHand(For<AttributeId::kReplicaGroups>, const Instruction& from, InstructionProto& to) {
  SetReplicaGroups(from.Get(attr::kReplicaGroups), to);
}

// A writer from before this attribute leaves the field false, and means a stable order. That is
// right for a topk that need not be stable too.
std::optional<bool> ReadByHand(For<AttributeId::kTopKIsStable>, const Reading& in) {
  return in.proto.is_stable() ? std::optional(true) : std::nullopt;
}
void WriteByHand(For<AttributeId::kTopKIsStable>, const Instruction& from, InstructionProto& to) {
  to.set_is_stable(from.Get(attr::kTopKIsStable));
}

// The rest follows from the table. The messages are template parameters so that `requires` can ask
// generated code whether a field tells that it is absent, and whether it is a plain number.

#define HLO_READ_FIELD(message, field)                   \
  if constexpr (requires { (message).has_##field(); }) { \
    if (!(message).has_##field()) return std::nullopt;   \
  }                                                      \
  Type value = {};                                       \
  Load((message).field(), value);                        \
  return Entry{id, AttributeCodec<Type>::Encode(std::move(value))};
#define HLO_READ_Field(field) HLO_READ_FIELD(proto, field)
#define HLO_READ_In(outer, field)                \
  if (!proto.has_##outer()) return std::nullopt; \
  HLO_READ_FIELD(proto.outer(), field)
#define HLO_READ_ByHand                                   \
  std::optional<Type> value = ReadByHand(For<kId>(), in); \
  if (!value) return std::nullopt;                        \
  return Entry{id, AttributeCodec<Type>::Encode(*std::move(value))};
#define HLO_READ_NoField return std::nullopt;

template <typename Proto>
std::optional<Attributes::Entry> ReadEntry(AttributeId id, const Proto& proto, const Reading& in) {
  using Entry = Attributes::Entry;
  switch (id) {
#define HLO_ATTRIBUTE(key, spelling, ValueType, absence, place)    \
  case AttributeId::key: {                                         \
    using Type [[maybe_unused]] = ValueType;                       \
    [[maybe_unused]] constexpr AttributeId kId = AttributeId::key; \
    HLO_READ_##place                                               \
  }
#include "lib/ir/attributes.def"
  }
  return std::nullopt;
}

#define HLO_WRITE_FIELD(message, field)                                                     \
  if constexpr (requires { (message).mutable_##field(); }) {                                \
    return Store(from.Get(kKey), (message).mutable_##field());                              \
  } else {                                                                                  \
    return (message).set_##field(ScalarField<decltype((message).field())>(from.Get(kKey))); \
  }
#define HLO_WRITE_Field(field) HLO_WRITE_FIELD(proto, field)
#define HLO_WRITE_In(outer, field) HLO_WRITE_FIELD(*proto.mutable_##outer(), field)
#define HLO_WRITE_ByHand return WriteByHand(For<kId>(), from, proto);
#define HLO_WRITE_NoField                                                             \
  if (from.Get(kKey) != Attributes().Get(kKey)) Refuse("it has no field in a proto"); \
  return;

template <typename From, typename Proto>
void WriteEntry(AttributeId id, const From& from, Proto& proto) {
  switch (id) {
#define HLO_ATTRIBUTE(key, spelling, ValueType, absence, place)    \
  case AttributeId::key: {                                         \
    [[maybe_unused]] constexpr AttributeId kId = AttributeId::key; \
    [[maybe_unused]] constexpr auto kKey = attr::key;              \
    HLO_WRITE_##place                                              \
  }
#include "lib/ir/attributes.def"
  }
}

// Whether an absent attribute stands for a value, which a reader would not assume by itself.
bool IsWrittenWhenAbsent(const Field& field) {
  using enum AttributeId;
  constexpr AttributeId kAlways[] = {kApiVersion,        kBatchGroupCount, kComparisonType,
                                     kFeatureGroupCount, kLower,           kWindow};
  return field.printed == Field::Printed::kAlways ||
         std::ranges::find(kAlways, field.id) != std::end(kAlways);
}

// Makes the fields of `proto` say what its writer meant.
void Modernize(Opcode opcode, InstructionProto& proto) {
  if (proto.is_cross_program_prefetch() && !proto.has_cross_program_prefetch_index()) {
    proto.set_cross_program_prefetch_index(0);
  }
  proto.set_feature_group_count(std::max<int64_t>(proto.feature_group_count(), 1));
  proto.set_batch_group_count(std::max<int64_t>(proto.batch_group_count(), 1));
  if (proto.parameter_replication().replicated_at_leaf_buffers().empty()) {
    proto.clear_parameter_replication();
  }
  if (opcode == Opcode::kRaggedDot && proto.has_ragged_dot_dimension_numbers()) {
    *proto.mutable_dot_dimension_numbers() =
        proto.ragged_dot_dimension_numbers().dot_dimension_numbers();
  }
}

// Those that text may leave out, or cannot have.
void CheckMessagesArePresent(Opcode opcode, const InstructionProto& proto) {
  const bool is_dot = TakesAttribute(opcode, AttributeId::kLhsContractingDims);
  if (is_dot && !proto.has_dot_dimension_numbers()) Refuse(opcode, " needs its dimension numbers");
  if (opcode == Opcode::kConvolution && !proto.has_window()) Refuse(opcode, " needs its window");
  if (opcode == Opcode::kIota && proto.dimensions().empty()) Refuse(opcode, " needs its dimension");
  if ((opcode == Opcode::kCall || Info(opcode).fields.empty()) &&
      (proto.has_precision_config() || proto.has_dot_dimension_numbers())) {
    Refuse(opcode, " takes neither precision_config nor dot_dimension_numbers");
  }
}

// One list for each set of offsets into each array, and as long as the array's rank.
IntLists CutPermuteSliceSizes(IntSpan sizes, const Shape& input, const Shape& offsets) {
  IntLists cut;
  const auto take = [&](const Shape& array, const Shape& sets) {
    const bool has_many = sets.tuple_size() != 0 && sets.element(0).is_tuple();
    for (int64_t i = has_many ? sets.tuple_size() : 1; i > 0; --i) {
      if (sizes.size() < array.rank()) Refuse("there are too few dynamic_slice_sizes");
      cut.lists.push_back(ToList(sizes.first(array.rank())));
      sizes.remove_prefix(array.rank());
    }
  };
  if (!input.is_tuple()) {
    take(input, offsets);
  } else if (offsets.tuple_size() == input.tuple_size()) {
    for (int64_t i = 0; i < input.tuple_size(); ++i) take(input.element(i), offsets.element(i));
  }
  if (!sizes.empty()) Refuse("the dynamic_slice_sizes do not fit the operands");
  return cut;
}

// Runs `work`, and names the attribute in its errors.
template <typename Work>
auto ForAttribute(const Field& field, Work work) {
  try {
    return work();
  } catch (const SyntaxError& error) {
    Refuse("in the attribute '", field.name, "', ", error.diagnostic.message);
  }
}

}  // namespace

WrittenAttributes ReadAttributes(Opcode opcode, InstructionProto& proto, const Payloads& payloads) {
  Modernize(opcode, proto);
  CheckMessagesArePresent(opcode, proto);
  const absl::Span<const Field> fields = Info(opcode).fields;
  absl::InlinedVector<Attributes::Entry, 16> entries;
  WrittenAttributes written;
  for (size_t i = 0; i < fields.size(); ++i) {
    const Field& field = fields[i];
    if (field.kind != Field::Kind::kAttribute) continue;
    if (field.id == AttributeId::kAsyncExecutionThread && proto.async_execution_thread().empty()) {
      continue;
    }
    const std::optional<Attributes::Entry> entry = ForAttribute(field, [&] {
      return ReadEntry(field.id, proto, {opcode, proto, payloads});
    });
    if (!entry) continue;
    entries.push_back(*entry);
    if (field.printed == Field::Printed::kAlways) written.written_fields |= 1U << i;
  }
  written.attributes = Attributes::FromEntries(entries);
  // A proto cannot tell an optional attribute that is empty from one that is not there.
  for (size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].kind == Field::Kind::kAttribute && written.attributes.Find(fields[i].id)) {
      written.written_fields |= 1U << i;
    }
  }
  return written;
}

void FitAttributesToOperands(Operation& operation) {
  Attributes& attributes = operation.attributes;
  if (attributes.Has(attr::kOperandPrecision)) {
    PrecisionList precisions = attributes.Get(attr::kOperandPrecision);
    precisions.resize(operation.opcode == Opcode::kCustomCall ? operation.operands.size() : 2);
    attributes = attributes.With(attr::kOperandPrecision, std::move(precisions));
  }
  if (attributes.Has(attr::kPermuteSliceSizes) && operation.operands.size() == 4) {
    attributes = attributes.With(
        attr::kPermuteSliceSizes,
        CutPermuteSliceSizes(attributes.Get(attr::kPermuteSliceSizes).lists[0],
                             operation.operands[0]->shape(), operation.operands[2]->shape()));
  }
}

void WriteAttributes(const Instruction& instruction, InstructionProto& proto) {
  for (const Field& field : Info(instruction.opcode()).fields) {
    if (field.kind != Field::Kind::kAttribute || field.printed == Field::Printed::kNever) continue;
    if (instruction.attributes().Find(field.id) == nullptr && !IsWrittenWhenAbsent(field)) continue;
    ForAttribute(field, [&] { WriteEntry(field.id, instruction, proto); });
  }
  if (instruction.Is(Opcode::kRaggedDot)) {
    proto.mutable_ragged_dot_dimension_numbers()->set_allocated_dot_dimension_numbers(
        proto.release_dot_dimension_numbers());
  }
}

}  // namespace hlo::proto
