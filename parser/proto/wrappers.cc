#include "parser/proto/wrappers.h"

#include "google/protobuf/io/coded_stream.h"
#include "parser/proto/files.pb.h"
#include "parser/proto/literals.h"
#include "parser/proto/wire.h"

namespace hlo::proto {
namespace {

using Damage = FieldReader::Damage;

// In each message on the way to an instruction's name, field 1 is the name or the module.
constexpr int kFirstField = 1;

// The first field of bytes with this number, or as much as there is of it.
std::optional<std::string_view> PeekField(std::string_view message, int number) {
  FieldReader field(message);
  while (field.TryNext()) {
    if (field.tag() == BytesTag(number)) return field.bytes();
  }
  const bool is_cut = field.damage() == Damage::kCutOff && field.tag() == BytesTag(number);
  return is_cut ? std::optional(field.bytes()) : std::nullopt;
}

std::string_view FirstField(std::string_view message) {
  return PeekField(message, kFirstField).value_or("");
}

// A name is never taken for a module, since the tag of the computations is a control character.
bool IsWholeModule(std::string_view bytes) {
  bool has_computation = false;
  bool has_shape = false;
  FieldReader field(bytes);
  while (field.TryNext()) {
    has_computation |= field.tag() == BytesTag(pb::HloModuleProto::kComputationsFieldNumber);
    has_shape |= field.tag() == BytesTag(pb::HloModuleProto::kHostProgramShapeFieldNumber);
  }
  return has_computation && has_shape && field.damage() == Damage::kNone;
}

bool StartsLikeModule(std::string_view bytes) {
  const auto computation = PeekField(bytes, pb::HloModuleProto::kComputationsFieldNumber);
  return computation && computation->starts_with(static_cast<char>(BytesTag(kFirstField)));
}

Wrapping AsStreamed(std::string_view file) {
  google::protobuf::io::CodedInputStream in(reinterpret_cast<const uint8_t*>(file.data()),
                                            static_cast<int>(file.size()));
  uint64_t length = 0;
  if (!in.ReadVarint64(&length)) return {};
  const std::string_view message = file.substr(in.CurrentPosition(), length);
  return {Wrapping::Kind::kStreamed, message, FirstField(message),
          file.substr(in.CurrentPosition() + message.size())};
}

// What there is of the field `number` in which `message` ends, if it does.
std::optional<std::string_view> CutField(std::string_view message, int number) {
  FieldReader field(message);
  while (field.TryNext()) continue;
  const bool is_cut = field.damage() == Damage::kCutOff && field.tag() == BytesTag(number);
  return is_cut ? std::optional(field.bytes()) : std::nullopt;
}

// Runs `read`, and says in its errors what it was reading.
template <typename Read>
Literal ReadRecorded(std::string_view what, Read read) {
  try {
    return read();
  } catch (const SyntaxError& error) {
    Refuse("in the snapshot's ", what, ": ", error.diagnostic.message);
  }
}

Literal ReadRecordedProto(std::string_view what, std::string_view bytes) {
  return ReadRecorded(what, [&] { return FromProto(Parse<pb::LiteralProto>(bytes)); });
}

// An HloInputs. Each descriptor stands for the next argument in `stream`.
RecordedRun ReadPartition(std::string_view bytes, std::string_view& stream) {
  RecordedRun run;
  for (FieldReader field(bytes); field.Next();) {
    const std::string what = StrCat("argument ", run.arguments.size());
    if (field.tag() == BytesTag(pb::HloInputs::kArgumentsFieldNumber)) {
      run.arguments.push_back(ReadRecordedProto(what, field.bytes()));
    } else if (field.tag() == BytesTag(pb::HloInputs::kArgumentsDescriptorsFieldNumber)) {
      run.arguments.push_back(ReadRecorded(what, [&] {
        const auto descriptor = Parse<pb::HloInputs::LiteralDescriptor>(field.bytes());
        const uint64_t size = descriptor.argument_size_bytes();
        if (descriptor.version() != 0) Refuse("the version ", descriptor.version(), " is unknown");
        if (size > stream.size()) Refuse("the file ends here, as if it was cut off");
        return ReadStreamedLiteral(std::exchange(stream, stream.substr(size)).substr(0, size));
      }));
    }
  }
  return run;
}

// A partition has only fields 1 and 2.
bool IsConfig(std::string_view bytes) {
  for (FieldReader field(bytes); field.Next();) {
    if (field.number() > pb::HloInputs::kArgumentsDescriptorsFieldNumber) return true;
  }
  return false;
}

void ApplyConfig(const pb::HloModuleConfigProto& proto, ModuleConfig& config) {
  using Flags = std::vector<bool>;
  config.replica_count = std::max<int64_t>(proto.replica_count(), 1);
  config.num_partitions = std::max<int64_t>(proto.num_partitions(), 1);
  config.alias_passthrough_params = proto.alias_passthrough_params();
  config.allow_spmd_sharding_propagation_to_parameters =
      ListOf<Flags>(proto.allow_spmd_sharding_propagation_to_parameters());
  config.allow_spmd_sharding_propagation_to_output =
      ListOf<Flags>(proto.allow_spmd_sharding_propagation_to_output());
}

// The message whose field 1 is the module.
void ReadInnerWrapper(std::string_view bytes, std::string_view stream, ModuleConfig& config,
                      WrapperContents& contents) {
  constexpr int kBufferAssignment = 3;
  using Snapshot = pb::HloUnoptimizedSnapshot;
  for (FieldReader field(bytes); field.Next();) {
    if (field.tag() == BytesTag(kFirstField)) continue;
    if (field.tag() == BytesTag(kBufferAssignment)) {
      contents.extras.emplace_back("the buffer assignment");
    } else if (field.tag() != BytesTag(Snapshot::kPartitionsFieldNumber)) {
      contents.extras.push_back(
          StrCat("field ", field.number(), " of the message around the module"));
    } else if (IsConfig(field.bytes())) {
      ApplyConfig(Parse<pb::HloModuleConfigProto>(field.bytes()), config);
      contents.extras.emplace_back("the module's configuration");
    } else if (RecordedRun run = ReadPartition(field.bytes(), stream); !contents.run) {
      contents.run = std::move(run);
      contents.extras.emplace_back("the snapshot's arguments");
    }
  }
}

void ReadSnapshot(std::string_view bytes, WrapperContents& contents) {
  RecordedRun run;
  for (FieldReader field(bytes); field.Next();) {
    if (field.tag() == BytesTag(pb::HloSnapshot::kArgumentsFieldNumber)) {
      run.arguments.push_back(
          ReadRecordedProto(StrCat("argument ", run.arguments.size()), field.bytes()));
    } else if (field.tag() == BytesTag(pb::HloSnapshot::kResultFieldNumber)) {
      run.result = ReadRecordedProto("result", field.bytes());
    }
  }
  contents.run = std::move(run);
  contents.extras.emplace_back("the snapshot's arguments, result and platform");
}

}  // namespace

std::optional<Wrapping> FindModule(std::string_view file) {
  using enum Wrapping::Kind;
  const Wrapping guesses[] = {{kSnapshot, file, FirstField(FirstField(file))},
                              {kHloProto, file, FirstField(file)},
                              {kBare, file, file},
                              AsStreamed(file)};
  for (const auto is_module : {IsWholeModule, StartsLikeModule}) {
    for (const Wrapping& guess : guesses) {
      if (is_module(guess.module)) return guess;
    }
  }
  return std::nullopt;
}

void RequireWhole(const Wrapping& wrapping) {
  FieldReader outer(wrapping.outer);
  while (outer.TryNext()) continue;
  if (outer.damage() != Damage::kCutOff) return;
  std::string place;
  if (const auto computation =
          CutField(wrapping.module, pb::HloModuleProto::kComputationsFieldNumber)) {
    place = StrCat("in computation ", Mention{FirstField(*computation)});
    if (const auto instruction =
            CutField(*computation, pb::HloComputationProto::kInstructionsFieldNumber)) {
      place += StrCat(", instruction ", Mention{FirstField(*instruction)});
    }
    place += ": ";
  }
  Refuse(place, "the proto ends too early, as if it was cut off; copy or dump it again");
}

WrapperContents ReadWrapper(const Wrapping& wrapping, ModuleConfig& config) {
  WrapperContents contents;
  if (wrapping.kind == Wrapping::Kind::kSnapshot) {
    ReadInnerWrapper(FirstField(wrapping.outer), {}, config, contents);
    ReadSnapshot(wrapping.outer, contents);
  } else if (wrapping.kind != Wrapping::Kind::kBare) {
    ReadInnerWrapper(wrapping.outer, wrapping.stream, config, contents);
  }
  return contents;
}

}  // namespace hlo::proto
