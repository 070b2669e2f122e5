#include "lib/rewrite/nested_names.h"

namespace hlo {

int32_t NestedNames::NumberOf(std::string_view text) {
  if (text.empty()) return 0;
  const auto [entry, is_new] = by_text_.try_emplace(text);
  if (is_new) entry->second = Append(text);
  return entry->second;
}

int32_t NestedNames::LookUp(int32_t call, int32_t own) {
  const auto [entry, is_new] = by_parts_.try_emplace({call, own});
  if (is_new) entry->second = Join(call, own);
  names_[own].last_call = call;
  return names_[own].last_nested = entry->second;
}

int32_t NestedNames::Join(int32_t call, int32_t own) {
  std::string_view prefix = text(call);
  std::string_view name = text(own);
  if (prefix.ends_with('/')) prefix.remove_suffix(1);
  if (name.starts_with('/')) name.remove_prefix(1);
  if (name.ends_with('/')) name.remove_suffix(1);
  if (name.starts_with(prefix) || prefix.size() + name.size() >= kMaxNestedNameBytes) return own;
  if (name.empty()) return NumberOf(prefix);
  return Append(module_.Save(buffer_.assign(prefix).append(1, '/').append(name)));
}

int32_t NestedNames::Append(std::string_view text) {
  names_.push_back({text});
  return static_cast<int32_t>(names_.size()) - 1;
}

}  // namespace hlo
