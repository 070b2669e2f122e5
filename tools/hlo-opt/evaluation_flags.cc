#include "tools/hlo-opt/evaluation_flags.h"

#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "CLI/App.hpp"
#include "absl/strings/numbers.h"

namespace hlo {
namespace {

// Leaves `amount` as it is if the flag was not given.
template <typename Integer>
absl::Status ReadAmountFlag(const CLI::App& app, const char* flag, Integer& amount) {
  const std::vector<std::string>& uses = app.get_option(flag)->results();
  if (uses.empty()) return absl::OkStatus();
  const std::string& text = uses.back();
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const std::string_view suffix = std::string_view(text).substr(end - text.data());
  const size_t power = suffix.empty() ? 0 : std::string_view("KMGT").find(suffix) + 1;
  const bool is_suffix = suffix.empty() || (suffix.size() == 1 && power != 0);
  if (error != std::errc() || !is_suffix ||
      __builtin_mul_overflow(number, uint64_t{1} << (10 * power), &amount)) {
    return Error(flag, " needs a whole number, perhaps followed by K, M, G or T, but got ",
                 Quoted{text});
  }
  return absl::OkStatus();
}

absl::Status ReadToleranceFlag(const CLI::App& app, const char* flag,
                               std::optional<double>& tolerance) {
  const std::vector<std::string>& uses = app.get_option(flag)->results();
  if (uses.empty()) return absl::OkStatus();
  double& value = tolerance.emplace();
  if (absl::SimpleAtod(uses.back(), &value) && std::isfinite(value) && value >= 0)
    return absl::OkStatus();
  return Error(flag, " needs a number that is not negative, but got ", Quoted{uses.back()});
}

}  // namespace

void AddEvaluationFlags(CLI::App& app, const char* group) {
  const auto add = [&](const char* name, const char* type, const char* help) {
    app.add_option(name)->description(help)->type_name(type)->group(group)->take_last();
  };
  add("--seed", "N", "Choose the random arguments and the numbers of rng. Default: 0.");
  add("--max-memory", "BYTES", "Stop evaluating if values need more memory. Default: 4G.");
  add("--max-work", "STEPS", "Stop evaluating after this much work. Default: 4G, some seconds.");
}

absl::StatusOr<EvaluatorOptions> ReadEvaluationFlags(const CLI::App& app) {
  EvaluatorOptions options;
  HLO_RETURN_IF_ERROR(ReadAmountFlag(app, "--seed", options.rng_seed));
  HLO_RETURN_IF_ERROR(ReadAmountFlag(app, "--max-memory", options.max_memory));
  HLO_RETURN_IF_ERROR(ReadAmountFlag(app, "--max-work", options.max_work));
  return options;
}

absl::Status ReadToleranceFlags(const CLI::App& app, ValidationOptions& options) {
  HLO_RETURN_IF_ERROR(ReadToleranceFlag(app, "--rtol", options.rtol));
  return ReadToleranceFlag(app, "--atol", options.atol);
}

}  // namespace hlo
