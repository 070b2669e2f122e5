#include "passes/pass_info.h"

#include <algorithm>
#include <charconv>

#include "lib/support/spelling.h"

namespace hlo {
namespace internal {

absl::Status ParseOptionValue(std::string_view text, bool& value) {
  value = text == "true" || text == "1";
  if (value || text == "false" || text == "0") return absl::OkStatus();
  return Error("expected true or false, but got '", text, "'");
}

absl::Status ParseOptionValue(std::string_view text, int64_t& value) {
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error == std::errc() && stop == end) return absl::OkStatus();
  return Error("expected a 64-bit integer, but got '", text, "'");
}

absl::Status ParseOptionValue(std::string_view text, std::string& value) {
  value = text;
  return absl::OkStatus();
}

absl::Status ParseOptionValue(std::string_view text, std::vector<std::string>& value) {
  value.clear();
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find(',', start), text.size());
    if (end > start) value.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return absl::OkStatus();
}

absl::StatusOr<size_t> ParseOptionChoice(std::string_view text, SpellingList choices) {
  const auto found = std::find(choices.begin(), choices.end(), text);
  if (found != choices.end()) return found - choices.begin();
  return Error("expected ", StrJoin(choices, "|"), ", but got '", text, "'");
}

absl::StatusOr<size_t> FindOption(std::string_view pass, const std::vector<PassOptionInfo>& options,
                                  const PassSetting& setting) {
  std::vector<std::string_view> names;
  for (const PassOptionInfo& option : options) {
    if (option.name == setting.key) return names.size();
    names.push_back(option.name);
  }
  if (names.empty()) return Error(pass, " has no options, but got '", setting.key, "'");
  return Error(pass, " has no option '", setting.key, "'", DidYouMean(setting.key, names),
               "\nnote: its options are ", StrJoin(names, ", "));
}

const PassInfo* FindPass(const std::vector<PassInfo>& passes, std::string_view name) {
  if (name.empty()) return nullptr;
  // From the back, so that a program's own pass hides a built-in one of the same name.
  const auto found = std::find_if(passes.rbegin(), passes.rend(), [name](const PassInfo& pass) {
    return pass.name == name || pass.short_name == name;
  });
  return found != passes.rend() ? &*found : nullptr;
}

std::vector<std::string_view> PassNames(const std::vector<PassInfo>& passes) {
  std::vector<std::string_view> names;
  for (const PassInfo& pass : passes) {
    names.push_back(pass.name);
    if (!pass.short_name.empty()) names.push_back(pass.short_name);
  }
  return names;
}

}  // namespace internal

namespace {

PassInfo WithPromise(PassInfo info, decltype(Pass::keeps) keeps) {
  info.configure = [configure = std::move(info.configure),
                    keeps = std::move(keeps)](const std::vector<PassSetting>& settings) {
    absl::StatusOr<Pass> pass = configure(settings);
    if (pass.ok()) pass->keeps = keeps;
    return pass;
  };
  return info;
}

}  // namespace

PassInfo PassInfo::Keeping(Keeps keeps) const {
  return WithPromise(*this, [keeps](const PassContext& /*context*/) { return keeps; });
}

PassInfo PassInfo::Keeping(Keeps (*keeps)(const PassContext&)) const {
  return WithPromise(*this, keeps);
}

PassInfo DescribePass(std::string_view name, std::string_view summary,
                      PassResult (*run)(Module&, const PassContext&)) {
  auto configure = [name, run](const std::vector<PassSetting>& settings) -> absl::StatusOr<Pass> {
    if (!settings.empty()) return internal::FindOption(name, {}, settings.front()).status();
    return Pass{std::string(name), run};
  };
  return {name, summary, {}, configure};
}

}  // namespace hlo
