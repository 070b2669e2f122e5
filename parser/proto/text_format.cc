#include "parser/proto/text_format.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "google/protobuf/stubs/common.h"
#include "google/protobuf/text_format.h"
#include "lib/support/printable.h"
#include "parser/proto/files.pb.h"
#include "parser/proto/schema.h"
#include "parser/proto/wire.h"

namespace hlo::proto {
namespace {

// Newer versions of protobuf open a debug string with a link, so that nothing will parse it.
size_t DebugMarkLength(std::string_view text) {
  return text.starts_with("goo.gle/debug") ? std::min(text.find_first_of(" \t\n"), text.size()) : 0;
}

void SkipBlanksAndComments(std::string_view& text) {
  while (!text.empty() && (absl::ascii_isspace(text[0]) || text[0] == '#')) {
    text.remove_prefix(text[0] == '#' ? std::min(text.find('\n'), text.size()) : 1);
  }
}

// Takes the next word, and the blanks around it.
std::string_view TakeFieldName(std::string_view& text) {
  SkipBlanksAndComments(text);
  const auto ends_name = [](char c) { return !absl::ascii_isalnum(c) && c != '_'; };
  const std::string_view name = {text.begin(), std::ranges::find_if(text, ends_name)};
  text.remove_prefix(name.size());
  SkipBlanksAndComments(text);
  return name;
}

// The message that has this field; empty if none does.
std::string_view MessageWithField(std::string_view name) {
  const auto is_among = [name](std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
  };
  if (is_among({"hlo", "arguments", "result", "execution_platform"})) return "HloSnapshot";
  // This reads an HloProto too.
  if (is_among({"hlo_module", "buffer_assignment", "partitions"})) return "HloUnoptimizedSnapshot";
  if (is_among({"name", "id", "entry_computation_name", "entry_computation_id", "computations",
                "host_program_shape"})) {
    return "HloModuleProto";
  }
  return {};
}

class ParseMessages : public google::protobuf::io::ErrorCollector {
 public:
#if GOOGLE_PROTOBUF_VERSION >= 4022000
  void RecordError(int line, int column, absl::string_view message) override {
    NoteError(line, column, std::string(message));
  }
  void RecordWarning(int /*line*/, int /*column*/, absl::string_view message) override {
    NoteWarning(std::string(message));
  }
#else
  void AddError(int line, int column, const std::string& message) override {
    NoteError(line, column, message);
  }
  void AddWarning(int /*line*/, int /*column*/, const std::string& message) override {
    NoteWarning(message);
  }
#endif

  [[noreturn]] void Fail(std::string_view text, size_t start) const {
    size_t offset = start;
    for (int line = 0; line < line_; ++line)
      offset = std::min(text.find('\n', offset), text.size() - 1) + 1;
    offset = std::min({offset + std::max(column_, 0), text.find('\n', offset), text.size()});
    constexpr size_t kLongest = 200;
    FailAt({static_cast<uint32_t>(offset)},
           "in this text proto: ", Printable{std::string_view(first_error_).substr(0, kLongest)});
  }

  std::vector<std::string> skipped() const { return {skipped_.begin(), skipped_.end()}; }

 private:
  // Both count from 0, and from `start`.
  void NoteError(int line, int column, const std::string& message) {
    if (first_error_.empty())
      std::tie(line_, column_, first_error_) = std::tie(line, column, message);
  }

  // Protobuf warns of a field that it skips, and quotes its name last.
  void NoteWarning(const std::string& message) {
    const size_t end = message.rfind('"');
    const size_t start = message.rfind('"', end - 1) + 1;
    skipped_.insert(StrCat("the field ", Mention{message.substr(start, end - start)}));
  }

  int line_ = 0;
  int column_ = 0;
  std::string first_error_;
  std::set<std::string> skipped_;
};

}  // namespace

bool LooksLikeTextFormat(std::string_view text) {
  if (DebugMarkLength(text) != 0) return true;
  if (MessageWithField(TakeFieldName(text)).empty()) return false;
  // HLO text may open with `name {` too, but its next name is followed by `=`.
  while (text.starts_with('{')) {
    text.remove_prefix(1);
    if (TakeFieldName(text).empty()) return false;
  }
  return text.starts_with(':');
}

BinaryFromText FromTextFormat(const Source& source) {
  const size_t start = DebugMarkLength(source.text());
  const std::string_view text = source.text().substr(start);
  std::string_view rest = text;
  const std::string_view type = MessageWithField(TakeFieldName(rest));
  const auto message = NewMessage(type.empty() ? "HloModuleProto" : type);

  ParseMessages messages;
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&messages);
  parser.AllowUnknownField(true);
  parser.SetRecursionLimit(kMaxMessageDepth);
  google::protobuf::io::ArrayInputStream in(text.data(), static_cast<int>(text.size()));
  if (!parser.Parse(&in, message.get())) messages.Fail(source.text(), start);
  return {message->SerializeAsString(), messages.skipped()};
}

std::string ToTextFormat(std::string_view module) {
  std::string wrapped;
  AppendField(pb::HloProto::kHloModuleFieldNumber, module, wrapped);
  const auto message = NewMessage("HloProto");
  ParseInto(wrapped, *message);
  google::protobuf::TextFormat::Printer printer;
  printer.SetHideUnknownFields(true);
  std::string text;
  printer.PrintToString(*message, &text);
  return text;
}

}  // namespace hlo::proto
