// Adds an altered copy of an instruction, named as XLA names a clone.

#include "lib/rewrite/variant.h"

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

namespace hlo {
namespace {

std::string VariantName(std::string_view name) {
  constexpr std::string_view kSuffix = ".clone";
  const size_t at = name.rfind(kSuffix);
  if (at == std::string_view::npos) return StrCat(name, kSuffix);
  const std::string_view digits = name.substr(at + kSuffix.size());
  if (digits.empty()) return StrCat(name, "2");
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error != std::errc() || end != digits.data() + digits.size()) return StrCat(name, kSuffix);
  return StrCat(name.substr(0, at), kSuffix, int64_t{number} + 1);
}

}  // namespace

Instruction* AddVariant(Builder& builder, const Instruction& original, const Operation& operation) {
  Instruction* variant = builder.Add(operation, VariantName(original.name()));
  variant->set_metadata(original.metadata());
  variant->set_annotations(original.annotations());
  return variant;
}

}  // namespace hlo
