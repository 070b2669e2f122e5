#include "parser/proto/reader.h"

#include <mutex>

#include "absl/container/flat_hash_map.h"
#include "lib/print/printer.h"
#include "parser/proto/gzip.h"
#include "parser/proto/module_reader.h"
#include "parser/proto/schema.h"
#include "parser/proto/text_format.h"
#include "parser/proto/wire.h"
#include "parser/proto/wrappers.h"

namespace hlo::proto {
namespace {

using SharedSource = std::shared_ptr<const Source>;

// The text of a proto's instructions, for messages. Passes may have changed the module by then, so
// the first message reads it again.
class Excerpts {
 public:
  Excerpts(SharedSource bytes, std::string_view module)
      : bytes_(std::move(bytes)), proto_(module) {}

  Source::Excerpt At(Location location) {
    std::call_once(is_read_, [this] { Index(); });
    const auto found = instructions_.find(location.offset);
    if (found == instructions_.end()) return {};
    const Instruction& instruction = *found->second;
    return {StrCat("in computation ", Mention{instruction.parent()->name()}),
            ToString(instruction, {.large_constants = false, .metadata = false})};
  }

 private:
  void Index() {
    module_ = ReadModuleProto(proto_, bytes_).module;
    for (const Computation* computation : module_->computations()) {
      instructions_[computation->location().offset] = computation->root();
      for (const Instruction* instruction : computation->instructions()) {
        instructions_[instruction->location().offset] = instruction;
      }
    }
  }

  SharedSource bytes_;
  std::string_view proto_;
  std::once_flag is_read_;
  std::unique_ptr<Module> module_;
  absl::flat_hash_map<uint32_t, const Instruction*> instructions_;
};

// `unread` has what was skipped on the way to `bytes`.
std::unique_ptr<Module> ReadBinary(const SharedSource& bytes, std::vector<std::string> unread) {
  const std::optional<Wrapping> wrapping = FindModule(bytes->text());
  if (!wrapping) Refuse("this is not a proto with an HLO module in it");
  RequireWhole(*wrapping);
  const std::string_view proto = wrapping->module;
  const auto excerpts = std::make_shared<Excerpts>(bytes, proto);
  ModuleAndRest read = ReadModuleProto(
      proto, Source::WithExcerpts(bytes, [excerpts](Location at) { return excerpts->At(at); }));

  ModuleConfig& config = read.module->mutable_config();
  WrapperContents contents = ReadWrapper(*wrapping, config);
  unread.insert(unread.end(), contents.extras.begin(), contents.extras.end());
  const auto find_unread = [bytes, proto, unread = std::move(unread)] {
    std::vector<std::string> all = FindUnreadFields(proto, /*names_needed=*/false);
    all.insert(all.begin(), unread.begin(), unread.end());
    return all;
  };
  config.proto_remains = std::make_shared<const ProtoRemains>(
      ProtoRemains{std::move(contents.run), std::move(read.other_fields), find_unread});
  return std::move(read.module);
}

absl::Status ErrorAbout(const Source& source, std::string_view message) {
  return ToStatus(&source, {{Location(), std::string(message)}});
}

}  // namespace

absl::StatusOr<Input> Identify(SharedSource source, InputFormat format) {
  if (IsGzip(source->text())) {
    absl::StatusOr<std::string> unpacked = Gunzip(source->text());
    if (!unpacked.ok()) return ErrorAbout(*source, MessageOf(unpacked.status()));
    HLO_ASSIGN_OR_RETURN(source, Source::FromBytes(*std::move(unpacked), source->name()));
  }
  const bool fits = source->text().size() <= kMaxMessageBytes;
  if (format != InputFormat::kBinaryProto && source->is_binary() &&
      FindModule(source->text().substr(0, kMaxMessageBytes))) {
    if (format != InputFormat::kDetect) {
      return ErrorAbout(
          *source, StrCat("this is not ", format == InputFormat::kHlo ? "HLO text" : "a text proto",
                          ", but a binary proto; read it without --format"));
    }
    format = InputFormat::kBinaryProto;
  }
  if (format != InputFormat::kBinaryProto && source->is_binary()) {
    HLO_ASSIGN_OR_RETURN(source, Source::FromText(std::string(source->text()), source->name()));
  }
  if (format == InputFormat::kDetect) {
    format = LooksLikeTextFormat(source->text()) ? InputFormat::kTextProto : InputFormat::kHlo;
  }
  if (format != InputFormat::kHlo && !fits) {
    return ErrorAbout(*source, "this proto is larger than protobuf's limit of 2 GiB");
  }
  return Input{std::move(source), format};
}

absl::StatusOr<std::unique_ptr<Module>> Read(const Input& input) {
  const InterningScope scope;
  try {
    if (input.format == InputFormat::kBinaryProto) return ReadBinary(input.source, {});
    BinaryFromText binary = FromTextFormat(*input.source);
    HLO_ASSIGN_OR_RETURN(const SharedSource bytes,
                         Source::FromBytes(std::move(binary.bytes), input.source->name()));
    return ReadBinary(bytes, std::move(binary.skipped));
  } catch (const SyntaxError& error) {
    return ToStatus(input.source.get(), {error.diagnostic});
  }
}

}  // namespace hlo::proto
