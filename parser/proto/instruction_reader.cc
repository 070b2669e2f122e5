// BodyReader's instructions.

#include "parser/annotation_parser.h"
#include "parser/proto/body_reader.h"
#include "parser/proto/literals.h"
#include "parser/proto/names.h"
#include "parser/proto/shardings.h"

namespace hlo::proto {
namespace {

Literal UnknownValue(const Shape& shape) {
  if (shape.is_token()) return Literal::Zeros(shape);
  if (shape.is_array() && !shape.is_unbounded()) return Literal::Unknown(shape);
  if (!shape.is_tuple()) Refuse("a constant cannot have the shape ", WithoutLayout{shape});
  std::vector<Literal> elements;
  for (const Shape& element : shape.elements()) elements.push_back(UnknownValue(element));
  return Literal::Tuple(std::move(elements));
}

std::string BytesField(int number, std::string_view bytes) {
  std::string field;
  AppendField(number, bytes, field);
  return field;
}

std::string_view SomeChannelField() {
  constexpr uint32_t kTag = IntTag(pb::HloInstructionProto::kChannelIdFieldNumber);
  static constexpr char kBytes[] = {static_cast<char>(kTag | 0x80), kTag >> 7, 1};
  return {kBytes, sizeof(kBytes)};
}

}  // namespace

inline BodyReader::CommonFields BodyReader::SplitFields(std::string_view bytes) {
  using Proto = pb::HloInstructionProto;
  CommonFields fields(LocationOf(bytes));
  for (FieldReader field(bytes); field.Next();) {
    switch (field.tag()) {
      case BytesTag(Proto::kNameFieldNumber):
        name_ = Sanitized(field.bytes(), module_, bytes.data() + bytes.size());
        break;
      case BytesTag(Proto::kOpcodeFieldNumber):
        fields.opcode = field.bytes();
        break;
      case BytesTag(Proto::kShapeFieldNumber):
        fields.shape = field.bytes();
        break;
      case BytesTag(Proto::kMetadataFieldNumber):
        fields.metadata = field.bytes();
        break;
      case BytesTag(Proto::kLiteralFieldNumber):
        fields.literal = field.bytes();
        break;
      case IntTag(Proto::kParameterNumberFieldNumber):
        fields.parameter_number = field.integer();
        break;
      case IntTag(Proto::kChannelIdFieldNumber):
        fields.channel_id = field.integer();
        break;
      case IntTag(Proto::kIdFieldNumber):
        fields.id = field.integer();
        break;
      case IntTag(Proto::kOperandIdsFieldNumber):
      case BytesTag(Proto::kOperandIdsFieldNumber):
        field.ForEachInteger([this](int64_t id) { operands_.push_back(Resolve(id, "operand")); });
        break;
      case IntTag(Proto::kControlPredecessorIdsFieldNumber):
      case BytesTag(Proto::kControlPredecessorIdsFieldNumber):
        field.ForEachInteger(
            [this](int64_t id) { predecessors_.push_back(Resolve(id, "control predecessor")); });
        break;
      case IntTag(Proto::kCalledComputationIdsFieldNumber):
      case BytesTag(Proto::kCalledComputationIdsFieldNumber):
        field.ForEachInteger([this](int64_t id) {
          if (callees_.emplace_back(FindComputation(id)) != nullptr) return;
          Refuse("it calls the id ", id, ", which no earlier computation has");
        });
        break;
      case BytesTag(Proto::kShardingFieldNumber):
        fields.sharding = field.bytes();
        break;
      case BytesTag(Proto::kBackendConfigFieldNumber):
        fields.backend_config = field.bytes();
        break;
      case BytesTag(Proto::kBackendConfigPayloadFieldNumber):
        fields.backend_config_payload = field.bytes();
        break;
      case BytesTag(Proto::kFrontendAttributesFieldNumber):
        fields.frontend_attributes = field.bytes();
        break;
      case BytesTag(Proto::kStatisticsVizFieldNumber):
      case BytesTag(Proto::kResultAccuracyFieldNumber):
        if (field.bytes().empty()) break;
        [[fallthrough]];
      default:
        other_fields_.Append(field.whole());
    }
  }
  return fields;
}

inline Opcode BodyReader::ReadOpcode(std::string_view name) {
  if (const std::optional<Opcode> opcode = FindOpcode(name)) return *opcode;
  // Old writers had an opcode for each direction. These are in the order of Direction.
  constexpr std::string_view kComparisons[] = {
      "equal-to",     "not-equal-to",          "greater-than-or-equal-to",
      "greater-than", "less-than-or-equal-to", "less-than"};
  const size_t direction = IndexOfKey(kComparisons, name);
  if (direction == std::size(kComparisons)) Refuse("there is no opcode ", Mention{name});
  other_fields_ << BytesField(pb::HloInstructionProto::kComparisonDirectionFieldNumber,
                              Spellings(Direction())[direction]);
  return Opcode::kCompare;
}

inline const BodyReader::Details& BodyReader::ReadDetails(Opcode opcode) {
  other_fields_ << static_cast<char>(opcode);
  const Details* known = details_.Find(other_fields_.text());
  return known != nullptr ? *known : ReadNewDetails(opcode);
}

const BodyReader::Details& BodyReader::ReadNewDetails(Opcode opcode) {
  const std::string_view key = other_fields_.text();
  pb::HloInstructionProto& proto = details_proto_;
  const std::string_view bytes = key.substr(0, key.size() - 1);
  ParseInto(bytes, proto);
  Details details = {.written = ReadAttributes(opcode, proto, payloads_)};
  details.annotations.statistics = FromProto(proto.statistics_viz());
  if (proto.has_original_value()) details.annotations.origin = FromProto(proto.original_value());
  std::string newer;
  for (FieldReader field(bytes); field.Next();) {
    if (IsNewerInstructionField(field.number())) newer += field.whole();
  }
  if (!newer.empty()) details.annotations.proto_fields = Interned(std::move(newer));
  return details_.Add(details_keys_.Copy(key), std::move(details));
}

// Puts the callees where text would have named them.
inline void BodyReader::PlaceCallees(Draft& draft) const {
  const Operation& operation = draft.operation;
  const absl::Span<const Field> fields = Info(operation.opcode).fields;
  const bool is_listed = operation.opcode == Opcode::kCustomCall ||
                         (operation.opcode == Opcode::kConditional && !operands_.empty() &&
                          operands_[0]->element_type() != ElementType::kPred);
  size_t placed = 0;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (is_listed && fields[i].kind == Field::Kind::kCalleeList) {
      draft.EnsureExtras().listed_callees = callees_;
      placed = callees_.size();
    } else if (!is_listed && fields[i].kind == Field::Kind::kCallee &&
               fields[i].slot < callees_.size()) {
      draft.single_callees[fields[i].slot] = callees_[fields[i].slot];
      ++placed;
    } else {
      continue;
    }
    draft.written_fields |= 1U << i;
  }
  if (placed != callees_.size()) {
    Refuse(operation.opcode, " cannot call ", callees_.size(), " computations");
  }
}

inline void BodyReader::CheckParameterNumber(int64_t number) const {
  if (number < 0) Refuse("a parameter's number cannot be negative");
  if (number >= instruction_count_) {
    Refuse("there is a parameter ", number, ", but not all the lower numbers");
  }
  if (number < computation_->parameter_count() && computation_->parameter(number) != nullptr) {
    Refuse(Mention{computation_->parameter(number)->name()}, " is parameter ", number, " too");
  }
}

const Literal* BodyReader::ReadConstant(const CommonFields& fields, const Shape& shape) {
  if (!fields.literal) return module_.Save(UnknownValue(shape));
  const Literal* literal = literals_.Get(*fields.literal, [&] {
    return module_.Save(FromProto(Parse<pb::LiteralProto>(*fields.literal)));
  });
  if (!Compatible(literal->shape(), shape)) {
    Refuse("it has the shape ", WithoutLayout{shape}, ", but a literal of the shape ",
           WithoutLayout{literal->shape()});
  }
  return literal;
}

inline void BodyReader::Annotate(Instruction& instruction, const CommonFields& fields,
                                 const Details& details) {
  if (!fields.metadata.empty()) {
    instruction.set_metadata(metadata_.Get(fields.metadata, [&] {
      Metadata* metadata = module_.Save(ReadMetadata(fields.metadata, payloads_));
      frames_.Track(*metadata);
      return metadata;
    }));
  }
  if (details.annotations != Annotations()) instruction.set_annotations(details.annotations);
  if (const std::optional<std::string_view> bytes = fields.sharding) {
    const Interned<Sharding>& sharding =
        shardings_.Get(*bytes, [&] { return FromProto(Parse<pb::OpSharding>(*bytes), payloads_); });
    instruction.set_sharding(RepeatForLeaves(sharding, instruction.shape()));
  }
  if (const std::string_view bytes = fields.frontend_attributes; !bytes.empty()) {
    instruction.mutable_annotations().frontend_attributes = frontend_attributes_.Get(
        bytes, [&] { return FromProto(Parse<pb::FrontendAttributes>(bytes)); });
  }
  const auto saved_config = [this](std::string_view config) {
    const std::optional<std::string> shorter = WithoutRetiredMember(config);
    return module_.Save(shorter ? std::string_view(*shorter) : config);
  };
  if (const std::optional<std::string_view> bytes = fields.backend_config_payload) {
    instruction.mutable_annotations().backend_config = backend_config_payloads_.Get(
        *bytes, [&] { return saved_config(ReadPayload(*bytes, payloads_)); });
  } else if (!fields.backend_config.empty()) {
    instruction.mutable_annotations().backend_config = saved_config(fields.backend_config);
  }
}

void BodyReader::ReadInstruction(std::string_view bytes) {
  name_ = "";
  operands_.clear();
  predecessors_.clear();
  callees_.clear();
  other_fields_.Clear();
  const CommonFields fields = SplitFields(bytes);
  if (name_->empty()) Refuse("it has no name");
  if (!fields.shape) Refuse("it has no shape");

  Draft draft(fields.location);
  Operation& operation = draft.operation;
  const Opcode opcode = operation.opcode = ReadOpcode(fields.opcode);
  operation.shape = shapes_.Read(*fields.shape);
  operation.operands = PointerList<Instruction>::Borrow(operands_);
  if (opcode == Opcode::kParameter) {
    CheckParameterNumber(operation.parameter_number = fields.parameter_number);
  } else if (opcode == Opcode::kConstant) {
    operation.literal = ReadConstant(fields, operation.shape);
  } else if (opcode == Opcode::kCustomCall && fields.literal) {
    other_fields_ << BytesField(pb::HloInstructionProto::kLiteralFieldNumber, *fields.literal);
  }
  // Each collective has its own channel, and shares all else with many others.
  if (fields.channel_id > 0) other_fields_ << SomeChannelField();
  const Details& details = ReadDetails(opcode);
  operation.attributes = details.written.attributes;
  if (fields.channel_id > 0 && operation.attributes.Has(attr::kChannelId)) {
    operation.attributes = operation.attributes.With(attr::kChannelId, fields.channel_id);
  }
  draft.written_fields = details.written.written_fields;
  FitAttributesToOperands(operation);
  if (!callees_.empty()) PlaceCallees(draft);

  CompleteOperation(draft);
  // Text drops surplus operands, and the callees of a custom call with layout constraints.
  if (operation.operands.size() != operands_.size()) {
    Refuse(opcode, " needs ", operation.operands.size(), " operands, but got ", operands_.size());
  }
  if (opcode == Opcode::kCustomCall) operation.callees = callees_;

  ids_.Add(fields.id);
  Instruction& instruction = *computation_->Add(operation, *name_);
  instruction.set_location(draft.location);
  Annotate(instruction, fields, details);
  for (Instruction* predecessor : predecessors_) instruction.AddControlPredecessor(predecessor);
  if (IsAsync(opcode)) async_chains_.Add(instruction, draft, details.written.attributes);
  names_.TakeName(instruction);
}

}  // namespace hlo::proto
