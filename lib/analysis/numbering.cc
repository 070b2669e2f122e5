// Hash-conses word sequences, texts and literals.

#include "lib/analysis/numbering.h"

namespace hlo {

uint32_t Numbering::Of(const Words& words) {
  const std::string_view bytes(reinterpret_cast<const char*>(words.span().data()),
                               words.span().size() * sizeof(uint64_t));
  const auto save = [&](const auto& construct) { construct(arena_.Copy(bytes), Unique()); };
  return sequences_.lazy_emplace(bytes, save)->second;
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
