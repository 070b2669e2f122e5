#include "lib/support/diagnostic.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/cord.h"
#include "absl/strings/str_split.h"
#include "lib/support/status.h"

namespace hlo {
namespace {

constexpr char kRenderedTag[] = "hlo/rendered";

bool ContinuesUtf8(char c) { return (static_cast<unsigned char>(c) & 0xC0) == 0x80; }

// The line around `column`, clipped, and under it a caret that underlines the word there.
void PrintExcerpt(std::string_view line, size_t column, Output& out) {
  constexpr size_t kWidth = 120;
  constexpr size_t kLeadIn = 60;
  size_t start = line.size() > kWidth && column > kLeadIn ? column - kLeadIn : 0;
  size_t end = std::min(line.size(), start + kWidth);
  while (start < column && ContinuesUtf8(line[start])) ++start;
  while (end < line.size() && end > column && ContinuesUtf8(line[end])) --end;

  std::string caret = start > 0 ? "   " : "";
  out << '\n' << (start > 0 ? "..." : "");
  for (size_t i = start; i < end; ++i) {
    // Control characters from the input must not reach a terminal.
    out << (absl::ascii_iscntrl(line[i]) && line[i] != '\t' ? '?' : line[i]);
    if (i < column && !ContinuesUtf8(line[i])) caret += line[i] == '\t' ? '\t' : ' ';
  }
  out << (end < line.size() ? "..." : "") << '\n' << caret << '^';
  const auto in_word = [&](size_t i) {
    return i < end && (absl::ascii_isalnum(line[i]) ||
                       std::string_view("%_.-").find(line[i]) != std::string_view::npos);
  };
  for (size_t i = column; in_word(i) && in_word(i + 1); ++i) out << '~';
}

std::string RenderForBinary(const Source& source, Location location, std::string_view severity,
                            std::string_view message) {
  const Source::Excerpt excerpt = location.known() ? source.ExcerptAt(location) : Source::Excerpt();
  Output out;
  out << source.name() << ": " << severity << ": " << excerpt.context
      << (excerpt.context.empty() ? "" : ": ") << message;
  if (!excerpt.line.empty()) PrintExcerpt("  " + excerpt.line, 2, out);
  return out.Take();
}

bool IsCaretLine(std::string_view line) {
  return line.find('^') != std::string_view::npos &&
         line.find_first_not_of(" \t^~") == std::string_view::npos;
}

void PrintColoredHeading(std::string_view line, Output& out) {
  constexpr std::pair<std::string_view, std::string_view> kColors[] = {
      {"error: ", "\033[1;31m"}, {"warning: ", "\033[1;35m"}, {"note: ", "\033[1;36m"}};
  const auto* first = std::min_element(std::begin(kColors), std::end(kColors), [&](auto a, auto b) {
    return line.find(a.first) < line.find(b.first);
  });
  const auto [severity, color] = *first;
  const size_t at = line.find(severity);
  if (at == std::string_view::npos) {
    out << line;
    return;
  }
  out << "\033[1m" << line.substr(0, at) << color << severity << "\033[0m\033[1m"
      << line.substr(at + severity.size()) << "\033[0m";
}

absl::Status Rendered(absl::StatusCode code, const std::string& text) {
  absl::Status status(code, text);
  status.SetPayload(kRenderedTag, absl::Cord());
  return status;
}

}  // namespace

std::string RenderMessage(const Source* source, Location location, std::string_view severity,
                          std::string_view message) {
  if (source != nullptr && source->original() != nullptr && location.known()) {
    return RenderMessage(source->original(), source->Origin(location), severity, message);
  }
  if (source != nullptr && source->is_binary()) {
    return RenderForBinary(*source, location, severity, message);
  }
  const bool located = source != nullptr && location.offset <= source->text().size();
  Output out;
  if (located) {
    const LineAndColumn position = source->Resolve(location);
    out << source->name() << ':' << position.line << ':' << position.column << ": ";
  } else if (source != nullptr) {
    out << source->name() << ": ";
  }
  out << severity << ": " << message;
  if (located) {
    const std::string_view line = source->LineAt(location);
    PrintExcerpt(line, source->text().data() + location.offset - line.data(), out);
  }
  return out.Take();
}

absl::Status ToStatus(const Source* source, absl::Span<const Diagnostic> diagnostics) {
  if (diagnostics.empty()) return absl::OkStatus();
  Output out;
  PrintJoined(diagnostics, "\n", out, [&](const Diagnostic& diagnostic) {
    out << RenderMessage(source, diagnostic.location, "error", diagnostic.message);
    for (const Diagnostic::Note& note : diagnostic.notes) {
      out << '\n' << RenderMessage(source, note.location, "note", note.message);
    }
  });
  return Rendered(absl::StatusCode::kInvalidArgument, out.Take());
}

bool IsRendered(const absl::Status& status) { return status.GetPayload(kRenderedTag).has_value(); }

absl::Status WithLine(const absl::Status& status, std::string_view line) {
  const std::string text = StrCat(MessageOf(status), '\n', line);
  return IsRendered(status) ? Rendered(status.code(), text) : absl::Status(status.code(), text);
}

absl::Status WithCode(const absl::Status& status, absl::StatusCode code) {
  const std::string text(MessageOf(status));
  return IsRendered(status) ? Rendered(code, text) : absl::Status(code, text);
}

std::string Colorize(std::string_view messages) {
  const std::vector<std::string> lines = absl::StrSplit(std::string(messages), '\n');
  Output out;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (i > 0) out << '\n';
    if (IsCaretLine(lines[i])) {
      out << "\033[1;32m" << lines[i] << "\033[0m";
    } else if (i + 1 < lines.size() && IsCaretLine(lines[i + 1])) {
      out << lines[i];
    } else {
      PrintColoredHeading(lines[i], out);
    }
  }
  return out.Take();
}

}  // namespace hlo
