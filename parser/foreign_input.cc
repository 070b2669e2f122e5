#include "parser/foreign_input.h"

#include <algorithm>
#include <optional>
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
    "; in JAX, get HLO text with lowered.as_text(dialect=\"hlo\", debug_info=True) or "
    "lowered.compile().as_text(), or convert this in Python, with jaxlib: hlo_opt.load(path)";

constexpr std::string_view kFromString = "; save the text itself, as with print(text) or jq -r";
constexpr std::string_view kHeaderWord = "HloModule ";

constexpr FileSignature kFileSignatures[] = {
    {"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first, as in 'zstdcat FILE | hlo-opt'"},
    {"\xfd\x37zXZ", "compressed with xz; unpack it first, as in 'xzcat FILE | hlo-opt'"},
    {"BZh", "compressed with bzip2; unpack it first, as in 'bzcat FILE | hlo-opt'"},
    {"\x04\x22\x4d\x18", "compressed with lz4; unpack it first, as in 'lz4cat FILE | hlo-opt'"},
    {"PK\x03\x04", "a compressed zip archive; unpack it first"},
    {"\xff\xfe", kUtf16},
    {"\xfe\xff", kUtf16},
};

// The reports that XLA writes beside each module of a dump, by how they start and by their names.
struct SideFile {
  std::string_view start;
  std::string_view name_ending;
  std::string_view what;
};

constexpr SideFile kSideFiles[] = {
    {"Memory Space:", "-memory-usage-report.txt", "memory usage report"},
    {"Total bytes used:", "-buffer-assignment-values.txt", "report on buffers and their memory"},
    {"BufferAssignment", "-buffer-assignment.txt", "buffer assignment"},
    {"HloLiveRange", "-live-range.txt", "list of live ranges"},
    {"; ModuleID", ".ll", "LLVM IR"},
    {"xla_", ".debug_options", "list of debug options"},
};

// What word processors, web pages and terminals put into text.
struct StrayCharacter {
  std::string_view bytes;
  std::string_view explanation;
};

constexpr std::string_view kNoBreakSpace = "a no-break space; replace it with a plain space";
constexpr std::string_view kSmartQuote = "a smart (curly) quote; replace it with a plain \" or '";
constexpr std::string_view kDash = "a typographic dash; replace it with a plain '-'";
constexpr std::string_view kInvisible = "an invisible zero-width character; delete it";

constexpr StrayCharacter kStrayCharacters[] = {
    {"\x1b[", R"(a terminal's colour codes; remove them, as with sed 's/\x1b\[[0-9;]*[mK]//g')"},
    {"\u00a0", kNoBreakSpace},
    {"\u2007", kNoBreakSpace},
    {"\u202f", kNoBreakSpace},
    {"\u2018", kSmartQuote},
    {"\u2019", kSmartQuote},
    {"\u201c", kSmartQuote},
    {"\u201d", kSmartQuote},
    {"\u201e", kSmartQuote},
    {"\u2011", kDash},
    {"\u2013", kDash},
    {"\u2014", kDash},
    {"\u2212", kDash},
    {"\u00ad", kInvisible},
    {"\u200b", kInvisible},
    {"\u2060", kInvisible},
    {"\ufeff", kInvisible},
    {"```", "a Markdown fence; delete it, or put each module between two of them"},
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

std::string_view WithoutLeadingSpace(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

// Whether the first module starts right after a quote, or after a quote and a line break.
bool IsInString(std::string_view text) {
  const size_t header = std::min(text.find("HloModule "), text.find("ENTRY "));
  if (header == std::string_view::npos || WithoutLeadingSpace(text).starts_with('/')) return false;
  const size_t before = text.substr(0, header).find_last_not_of(" \n\\n");
  return before != std::string_view::npos && (text[before] == '"' || text[before] == '\'');
}

// What `text` is instead of HLO text, and the way out; or "".
std::string Identify(std::string_view text, std::string_view file_name) {
  for (const auto& [magic, explanation] : kFileSignatures) {
    if (text.starts_with(magic)) return std::string(explanation);
  }
  if (text.starts_with("ML\xefR")) return StrCat("MLIR (StableHLO) bytecode", kFromMlir);
  const std::string_view head = text.substr(0, 4096);
  const auto zero_at = [&](size_t i) { return i < head.size() && head[i] == '\0'; };
  if (zero_at(0) != zero_at(1) && zero_at(0) == zero_at(2) && zero_at(1) == zero_at(3)) {
    return std::string(kUtf16);
  }
  const std::string_view start = WithoutLeadingSpace(head);
  for (const SideFile& side : kSideFiles) {
    if (start.starts_with("HloModule ") || start.starts_with("ENTRY ")) break;
    if (!start.starts_with(side.start) && !file_name.ends_with(side.name_ending)) continue;
    return StrCat("XLA's ", side.what,
                  "; the module is beside it, in a file such as *.before_optimizations.txt or "
                  "*after_optimizations.txt");
  }
  if (ContainsAny(head, {"HloModule ", "ENTRY "})) return {};
  if (start.starts_with("IR {")) {
    return "PyTorch/XLA's own IR; save the graphs again with XLA_SAVE_TENSORS_FMT=hlo";
  }
  if (std::any_of(head.begin(), head.end(), [](char c) {
        return absl::ascii_iscntrl(c) && !absl::ascii_isspace(c) && c != '\x1b';
      })) {
    return "binary data, and no proto with an HLO module in it";
  }
  if (ContainsAny(BareText(head).text,
                  {"func.func", "stablehlo.", "mhlo.", "tensor<", "module @", "#loc"})) {
    return StrCat("StableHLO or other MLIR text", kFromMlir);
  }
  if (ContainsAny(head, {"entry_computation_name", "entryComputationName", "hlo_module {",
                         "computations {"})) {
    return "a proto as JSON, or only a part of one in text format";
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

// The first on the line of `offset`. Strings and comments may hold anything, if they end.
std::optional<Diagnostic> FindStrayCharacter(const Source& source, size_t offset) {
  const std::string_view line = source.LineAt({static_cast<uint32_t>(offset)});
  BareText bare(line);
  if (bare.open_quote < line.size())
    bare.text.replace(bare.open_quote, line.size(), line.substr(bare.open_quote));
  const auto position = [&](const StrayCharacter& stray) { return bare.text.find(stray.bytes); };
  const StrayCharacter& first = *std::ranges::min_element(kStrayCharacters, {}, position);
  if (position(first) == std::string::npos) return std::nullopt;
  return Diagnostic{{static_cast<uint32_t>(line.data() - source.text().data() + position(first))},
                    StrCat("this line has ", first.explanation)};
}

// Whether the error lies in other text that comes before a module's header.
bool PrecedesHeader(std::string_view bare, size_t error_offset, std::string_view rest) {
  const size_t header = bare.find(kHeaderWord);
  if (header == std::string_view::npos) {
    return rest.starts_with(kHeaderWord) && !ContainsAny(bare, {"{\n", " = "});
  }
  return error_offset <= header + kHeaderWord.size() &&
         !WithoutLeadingSpace(bare).starts_with(kHeaderWord);
}

bool HasLogPrefix(const Source& source, Location location) {
  const std::string_view line = source.LineAt(location);
  return source.Resolve({static_cast<uint32_t>(line.data() - source.text().data())}).column > 4;
}

}  // namespace

Diagnostic ExplainSyntaxError(Diagnostic error, const Source& source, Location start, size_t end) {
  const std::string_view text = source.text().substr(start.offset, end - start.offset);
  if (const std::string kind = Identify(text, source.name()); !kind.empty()) {
    return {start, StrCat("this is not HLO text, but ", kind)};
  }
  const std::string_view rest = source.text().substr(end);
  if (IsInString(source.text().substr(start.offset, text.size() + kHeaderWord.size()))) {
    return {start,
            StrCat("this is not HLO text, but a Python or JSON string that holds it", kFromString)};
  }
  const BareText bare(text);
  const size_t offset = error.location.offset - start.offset;
  // A string that a smart quote fails to close shows only further down.
  for (const size_t suspect : {std::min(bare.open_quote, offset), offset}) {
    if (suspect > text.size()) continue;
    if (std::optional<Diagnostic> stray = FindStrayCharacter(source, start.offset + suspect)) {
      return *std::move(stray);
    }
  }
  if (offset < text.size() && std::string_view(bare.text).substr(offset).starts_with("\\n")) {
    return {error.location,
            StrCat("this line has \\n for its line breaks, as in a Python or JSON string",
                   kFromString)};
  }
  if (PrecedesHeader(bare.text, offset, rest)) {
    error.notes = {{{}, "this is not part of a module; delete all that stands before 'HloModule'"}};
  }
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
