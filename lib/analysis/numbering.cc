// Hash-conses word sequences, texts and literals.

#include "lib/analysis/numbering.h"

#include <algorithm>

namespace hlo {

uint32_t Numbering::Of(const Words& words) {
  const absl::Span<const uint64_t> span = words.span();
  const std::string_view bytes(reinterpret_cast<const char*>(span.data()),
                               span.size() * sizeof(uint64_t));
  const uint32_t position =
      index_.FindOrAdd(static_cast<uint32_t>(HashText(bytes)), [&](uint32_t known) {
        return span == absl::Span<const uint64_t>(sequences_[known].words, sequences_[known].size);
      });
  if (position == sequences_.size()) {
    auto* copy = arena_.AllocateArray<uint64_t>(span.size());
    std::ranges::copy(span, copy);
    sequences_.push_back({copy, static_cast<uint32_t>(span.size()), Unique()});
  }
  return sequences_[position].number;
}

uint32_t Numbering::Of(std::string_view text) {
  uint32_t& number = texts_[text];
  if (number == 0) number = Unique();
  return number;
}

uint32_t Numbering::Of(const Literal& literal) {
  if (!literal.is_known()) return Unique();
  uint32_t& number = literals_[&literal];
  if (number == 0) number = Unique();
  return number;
}

void Numbering::Describe(const Instruction& instruction, Words& words) {
  const std::string_view config = instruction.backend_config();
  const uint64_t config_number = config.empty() ? 0 : Of(config);
  words.Add(config_number << 32 | static_cast<uint64_t>(instruction.opcode()));
  words.AddHandle(instruction.attributes());
  words.Add(instruction.Is(Opcode::kParameter) ? instruction.parameter_number()
                                               : instruction.operand_count());
  if (instruction.is_opaque() || instruction.annotations().proto_fields) words.Add(Unique());
}

}  // namespace hlo
