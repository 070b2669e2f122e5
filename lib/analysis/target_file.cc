// Reads the file that describes a target.

#include <algorithm>
#include <string_view>
#include <vector>

#include "lib/analysis/target.h"
#include "lib/support/diagnostic.h"
#include "lib/support/lines.h"
#include "lib/support/spelling.h"

namespace hlo {
namespace {

class TargetReader {
 public:
  explicit TargetReader(const Source& source) : source_(source) {}

  absl::StatusOr<Target> Read() {
    for (const std::string_view line : SplitLines(source_.text())) {
      HLO_RETURN_IF_ERROR(ReadLine(Trimmed(line.substr(0, line.find('#')))));
    }
    for (const auto& [word, narrow] : narrowed_to_) {
      if (!target_.ComputesIn(narrow)) return Fail(word, "the target does not compute in ", narrow);
    }
    const auto f64 = target_.narrow.find(ElementType::kF64);
    if (f64 != target_.narrow.end() && f64->second == ElementType::kF32) {
      target_.narrow.emplace(ElementType::kC128, ElementType::kC64);
    }
    return std::move(target_);
  }

 private:
  // `word` is a part of the source's text.
  template <typename... Pieces>
  absl::Status Fail(std::string_view word, const Pieces&... pieces) const {
    const Location location = {static_cast<uint32_t>(word.data() - source_.text().data())};
    return ToStatus(&source_, {Diagnostic{location, StrCat(pieces...)}});
  }

  static std::vector<std::string_view> Words(std::string_view text) {
    constexpr std::string_view kGaps = " \t,";
    std::vector<std::string_view> words;
    for (size_t at = 0; (at = text.find_first_not_of(kGaps, at)) != std::string_view::npos;) {
      words.push_back(text.substr(at, text.find_first_of(kGaps, at) - at));
      at += words.back().size();
    }
    return words;
  }

  absl::Status ReadLine(std::string_view line) {
    if (line.empty()) return absl::OkStatus();
    const size_t colon = line.find(':');
    const std::string_view key = Trimmed(line.substr(0, colon));
    static constexpr std::string_view kKeys[] = {"opcodes", "types", "custom-calls", "narrow"};
    if (colon == std::string_view::npos || std::ranges::count(kKeys, key) == 0) {
      return Fail(line, "expected 'opcodes:', 'types:', 'custom-calls:' or 'narrow:'");
    }
    if (key == "opcodes" && !target_.opcodes) target_.opcodes.emplace();
    if (key == "types" && !target_.types) target_.types.emplace();
    if (key == "custom-calls" && !target_.custom_calls) target_.custom_calls.emplace();
    for (const std::string_view word : Words(line.substr(colon + 1))) {
      if (key == "opcodes") {
        HLO_ASSIGN_OR_RETURN(const Opcode opcode, ReadOpcode(word));
        target_.opcodes->insert(opcode);
      } else if (key == "types") {
        HLO_ASSIGN_OR_RETURN(const ElementType type, ReadType(word));
        target_.types->insert(type);
      } else if (key == "custom-calls") {
        target_.custom_calls->emplace(word);
      } else {
        HLO_RETURN_IF_ERROR(ReadNarrowing(word));
      }
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Opcode> ReadOpcode(std::string_view word) const {
    if (const std::optional<Opcode> opcode = FindOpcode(word)) return *opcode;
    std::vector<std::string_view> names;
    names.reserve(kOpcodeTable.size());
    for (const OpcodeInfo& info : kOpcodeTable) names.push_back(info.name);
    return Fail(word, "unknown opcode '", word, "'", DidYouMean(word, names));
  }

  absl::StatusOr<ElementType> ReadType(std::string_view word) const {
    if (const std::optional<ElementType> type = FindElementType(word)) return *type;
    std::vector<std::string_view> names;
    for (const ElementTypeInfo& info : kElementTypes) {
      if (IsArrayType(info.type)) names.push_back(info.name);
    }
    return Fail(word, "unknown element type '", word, "'", DidYouMean(word, names));
  }

  absl::Status ReadNarrowing(std::string_view word) {
    const size_t equals = word.find('=');
    if (equals == std::string_view::npos) {
      return Fail(word, "expected two types as in 'f64=f32', without spaces");
    }
    HLO_ASSIGN_OR_RETURN(const ElementType wide, ReadType(word.substr(0, equals)));
    HLO_ASSIGN_OR_RETURN(const ElementType narrow, ReadType(word.substr(equals + 1)));
    if (ClassOf(wide) != ClassOf(narrow) || BitWidth(narrow) >= BitWidth(wide)) {
      return Fail(word, narrow, " is not a narrower type of the same kind as ", wide);
    }
    if (const ElementType first = target_.narrow.emplace(wide, narrow).first->second;
        first != narrow) {
      return Fail(word, wide, " is already narrowed to ", first);
    }
    narrowed_to_.emplace_back(word.substr(equals + 1), narrow);
    return absl::OkStatus();
  }

  const Source& source_;
  Target target_;
  std::vector<std::pair<std::string_view, ElementType>> narrowed_to_;
};

}  // namespace

absl::StatusOr<Target> Target::Parse(const Source& source) { return TargetReader(source).Read(); }

absl::StatusOr<Target> Target::Load(const std::string& path) {
  HLO_ASSIGN_OR_RETURN(const std::shared_ptr<const Source> source, Source::Open(path));
  return Parse(*source);
}

}  // namespace hlo
