#include "lib/ir/annotations.h"

#include "lib/support/byte_scan.h"

namespace hlo {
namespace {

// `text` without the white space and comments that it starts with.
std::string_view SkipBlanks(std::string_view text) {
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    if (text.starts_with("//")) {
      text.remove_prefix(std::min(text.find('\n'), text.size()));
    } else if (const size_t end = text.starts_with("/*") ? text.find("*/", 2) : text.npos;
               end != text.npos) {
      text.remove_prefix(end + 2);
    } else {
      return text;
    }
  }
}

void PrintOriginTree(const Origin& origin, Output& out) {
  switch (origin.kind) {
    case Origin::Kind::kSyntheticCall:
      out << "[synthetic_call]";
      break;
    case Origin::Kind::kTuple:
      out << '(';
      PrintJoined(origin.elements, ", ", out,
                  [&](const Origin& element) { PrintOriginTree(element, out); });
      out << ')';
      break;
    case Origin::Kind::kLeaf:
      PrintOriginLeaf(origin, out);
      break;
  }
}

}  // namespace

size_t RawDictionaryLength(std::string_view text) {
  if (!text.starts_with('{')) return 0;
  const char* const end = text.data() + text.size();
  int64_t depth = 0;
  bool in_string = false;
  for (const char* next = text.data(); next < end; ++next) {
    next = FindByte(next, end,
                    [](auto c) { return (c == '{') | (c == '}') | (c == '"') | (c == '\\'); });
    if (next == end) break;
    if (*next == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (*next == '\\' && ++next == end) break;
    } else if (*next == '{') {
      ++depth;
    } else if (*next == '}' && --depth == 0) {
      return next + 1 - text.data();
    }
  }
  return 0;
}

void Print(const Metadata& metadata, Output& out) {
  bool first = true;
  const auto key = [&](std::string_view name) -> Output& {
    if (!std::exchange(first, false)) out << ' ';
    return out << name;
  };
  const auto text = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) key(name) << Quoted{value};
  };
  const auto number = [&](std::string_view name, int32_t value) {
    if (value != 0) key(name) << value;
  };
  const MetadataDetails* details = metadata.details ? &*metadata.details : nullptr;
  if (details != nullptr) text("op_type=", details->op_type);
  text("op_name=", metadata.op_name);
  text("source_file=", metadata.source_file);
  number("source_line=", metadata.source_line);
  number("source_end_line=", metadata.source_end_line);
  number("source_column=", metadata.source_column);
  number("source_end_column=", metadata.source_end_column);
  if (details != nullptr) {
    if (!details->profile_type.empty()) key("profile_type=") << details->profile_type;
    text("deduplicated_name=", details->deduplicated_name);
  }
  if (!metadata.scheduling_name.empty()) {
    key("scheduling_name=") << PlainQuoted{metadata.scheduling_name};
  }
  number("stack_frame_id=", metadata.stack_frame_id);
  if (details == nullptr) return;
  if (details->payload) key("metadata_payload=") << Quoted{*details->payload};
  if (!details->unknown_fields.empty()) key(details->unknown_fields);
}

void Print(const MetadataDetails& details, Output& out) {
  out << Quoted{details.op_type} << details.profile_type << Quoted{details.deduplicated_name};
  if (details.payload) out << Quoted{*details.payload};
  out << Quoted{details.proto_fields} << details.unknown_fields;
}

void Print(const FrontendAttributes& attributes, Output& out) {
  out << '{';
  PrintJoined(attributes.values, ",", out, [&](const auto& entry) {
    out << entry.first << '=' << DictionaryOrString{entry.second};
  });
  out << '}';
}

void Print(const Statistics& statistics, Output& out, Fidelity fidelity) {
  out << "{visualizing_index=" << statistics.visualizing_index;
  for (const auto& [name, value] : statistics.values) {
    out << ',' << name << '=' << RealText<double>{value, fidelity};
  }
  out << '}';
}

void PrintOriginLeaf(const Origin& leaf, Output& out) {
  out << '{';
  if (!leaf.name.empty()) out << PlainQuoted{leaf.name};
  if (!leaf.name.empty() && !leaf.index.empty()) out << ' ' << leaf.index;
  out << '}';
}

void Print(const Origin& origin, Output& out) {
  out << '{';
  PrintOriginTree(origin, out);
  out << '}';
}

void Print(const UnknownSyntax& unknown, Output& out) {
  out << unknown.opcode << '/' << unknown.callee_count << unknown.attributes;
}

void Print(DictionaryOrString value, Output& out) {
  const std::string_view trimmed = SkipBlanks(value.text);
  const size_t length = RawDictionaryLength(trimmed);
  if (length != 0 && SkipBlanks(trimmed.substr(length)).empty()) {
    out << value.text;
  } else {
    out << Quoted{value.text};
  }
}

}  // namespace hlo
