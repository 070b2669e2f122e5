#include "lib/inspect/markup.h"

#include <algorithm>
#include <initializer_list>
#include <string>
#include <utility>

#include "absl/strings/str_replace.h"
#include "lib/inspect/json.h"
#include "lib/support/printable.h"

namespace hlo {
namespace {

using Escapes = std::initializer_list<std::pair<absl::string_view, absl::string_view>>;

void PrintEscaped(std::string_view text, size_t max_bytes, Escapes escapes, Output& out) {
  size_t end = std::min(text.size(), max_bytes);
  while (end > 0 && end < text.size() && (text[end] & 0xc0) == 0x80) --end;
  std::string kept = ToString(Printable{text.substr(0, end)});
  if (std::any_of(kept.begin(), kept.end(), [](char c) { return (c & 0x80) != 0; })) {
    kept = Json::parse(JsonText(kept)).get<std::string>();
    absl::StrReplaceAll({{"\ufffe", "?"}, {"\uffff", "?"}}, &kept);  // XML has neither.
  }
  out << absl::StrReplaceAll(kept, escapes) << (end < text.size() ? "..." : "");
}

}  // namespace

void Print(DotText dot, Output& out) {
  PrintEscaped(dot.text, dot.max_bytes, {{"\"", R"(\")"}, {"\\", R"(\\)"}, {"&", "&amp;"}}, out);
}

void Print(DotTooltip tooltip, Output& out) {
  PrintEscaped(tooltip.text, tooltip.max_bytes,
               {{"\"", R"(\")"}, {"\\", R"(\\\\)"}, {"&", "&amp;"}}, out);
}

void Print(XmlText xml, Output& out) {
  PrintEscaped(xml.text, xml.max_bytes,
               {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}}, out);
}

}  // namespace hlo
