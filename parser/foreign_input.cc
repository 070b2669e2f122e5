#include "parser/foreign_input.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "lib/support/output.h"

namespace hlo {
namespace {

using namespace std::string_view_literals;  // NOLINT(google-build-using-namespace)

struct FileSignature {
  std::string_view magic;
  std::string_view explanation;
};

constexpr std::string_view kUtf16 =
    "UTF-16 text; convert it with 'iconv -f UTF-16 -t UTF-8', or save it as UTF-8";
constexpr std::string_view kFromMlir =
    "; in JAX, get HLO text with lowered.as_text(dialect=\"hlo\") or lowered.compile().as_text()";
constexpr std::string_view kFromProto =
    "; have XLA dump text with --xla_dump_hlo_as_text, or convert it with XLA's hlo-opt";

constexpr FileSignature kFileSignatures[] = {
    {"\x1f\x8b", "compressed with gzip; unpack it first, as in 'zcat FILE | hlo-opt'"},
    {"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first, as in 'zstdcat FILE | hlo-opt'"},
    {"\xfd\x37zXZ", "compressed with xz; unpack it first, as in 'xzcat FILE | hlo-opt'"},
    {"BZh", "compressed with bzip2; unpack it first, as in 'bzcat FILE | hlo-opt'"},
    {"\x04\x22\x4d\x18", "compressed with lz4; unpack it first, as in 'lz4cat FILE | hlo-opt'"},
    {"PK\x03\x04", "a compressed zip archive; unpack it first"},
    {"\xff\xfe", kUtf16},
    {"\xfe\xff", kUtf16},
};

bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool ContainsAny(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [&](std::string_view part) { return Contains(text, part); });
}

// `text` with blanks for its comments and for what is in its quotes. Neither outlasts a line here.
struct BareText {
  explicit BareText(std::string_view written) : text(written) {
    for (size_t i = 0; i < text.size(); ++i) {
      const bool is_comment = text.compare(i, 2, "//") == 0;
      if (!is_comment && text[i] != '"') continue;
      const size_t open = i++;
      for (bool escaped = false; i < text.size() && text[i] != '\n'; ++i) {
        if (!is_comment && !escaped && text[i] == '"') break;
        escaped = std::exchange(text[i], ' ') == '\\' && !escaped;
      }
      if (!is_comment && text[i] != '"') open_quote = std::min(open_quote, open);
    }
  }

  std::string text;
  size_t open_quote = std::string::npos;  // The first that its line does not close.
};

// What `text` is instead of HLO text, and the way out; or "".
std::string Identify(std::string_view text) {
  for (const auto& [magic, explanation] : kFileSignatures) {
    if (text.starts_with(magic)) return std::string(explanation);
  }
  if (text.starts_with("ML\xefR")) return StrCat("MLIR (StableHLO) bytecode", kFromMlir);
  const std::string_view head = text.substr(0, 4096);
  const auto zero_at = [&](size_t i) { return i < head.size() && head[i] == '\0'; };
  if (zero_at(0) != zero_at(1) && zero_at(0) == zero_at(2) && zero_at(1) == zero_at(3)) {
    return std::string(kUtf16);
  }
  if (ContainsAny(head, {"HloModule ", "ENTRY "})) return {};
  if (std::any_of(head.begin(), head.end(),
                  [](char c) { return absl::ascii_iscntrl(c) && !absl::ascii_isspace(c); })) {
    return StrCat("binary data, such as a serialized proto (.pb)", kFromProto);
  }
  if (ContainsAny(BareText(head).text,
                  {"func.func", "stablehlo.", "mhlo.", "tensor<", "module @", "#loc"})) {
    return StrCat("StableHLO or other MLIR text", kFromMlir);
  }
  if (ContainsAny(head, {"entry_computation_name", "entryComputationName", "hlo_module {",
                         "computations {"})) {
    return StrCat("a proto in text form", kFromProto);
  }
  return {};
}

// Whether the error is on the last line, and the module has not reached its closing brace.
bool LooksCutOff(std::string_view text, size_t error_offset) {
  text = text.substr(0, text.find_last_not_of(" \t\r\n\0"sv) + 1);
  if (!ContainsAny(text, {"HloModule", "{\n"})) return false;
  if (error_offset >= text.size()) return true;
  const auto is_open = [&](char open, char close) {
    return std::ranges::count(text, open) > std::ranges::count(text, close);
  };
  return !Contains(text.substr(error_offset), "\n") &&
         (is_open('{', '}') || (!text.ends_with('}') && is_open('(', ')')));
}

bool HasColourCodeAt(const Source& source, Location location) {
  return location.known() && source.text().substr(location.offset).starts_with("\x1b[");
}

bool HasLogPrefix(const Source& source, Location location) {
  const std::string_view line = source.LineAt(location);
  return source.Resolve({static_cast<uint32_t>(line.data() - source.text().data())}).column > 4;
}

}  // namespace

Diagnostic ExplainSyntaxError(Diagnostic error, const Source& source, Location start, size_t end) {
  const std::string_view text = source.text().substr(start.offset, end - start.offset);
  if (HasColourCodeAt(source, error.location)) {
    return {error.location,
            "this line has a terminal's colour codes; remove them, as with "
            R"(sed 's/\x1b\[[0-9;]*[mK]//g')"};
  }
  if (const std::string kind = Identify(text); !kind.empty()) {
    return {start, StrCat("this is not HLO text, but ", kind)};
  }
  const BareText bare(text);
  const size_t offset = error.location.offset - start.offset;
  if (LooksCutOff(bare.text, offset)) {
    return {error.location,
            "the input ends in the middle of a module, as if it was cut off; copy or dump it again",
            {{{}, std::move(error.message)}}};
  }
  if (bare.open_quote < offset && !Contains(text, "origin_recovery_table")) {
    error.notes.push_back({{static_cast<uint32_t>(start.offset + bare.open_quote)},
                           "this string is not closed on its line"});
  }
  if (error.location.known() && HasLogPrefix(source, error.location)) {
    error.notes.push_back(
        {{}, "this is from a log; delete any lines that are not part of a module"});
  }
  return error;
}

}  // namespace hlo
