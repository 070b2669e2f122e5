// CLI11 sees only known flags, each with its value as a word of its own. Left to itself, it would
// cut the file `[a,b]` in two, write `-o=x` to `=x`, and take the word after `--passes=` for a
// pass.

#include "tools/hlo-opt/arguments.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include "lib/support/console.h"
#include "lib/support/spelling.h"
#include "tools/hlo-opt/request.h"
#include "tools/hlo-opt/xla_flags.h"

namespace hlo {
namespace {

struct WrittenFlag {
  std::string name;
  std::optional<std::string> value;
};

bool TakesValue(const CLI::Option& option) { return option.get_items_expected_min() > 0; }

WrittenFlag SplitFlag(std::string_view word) {
  const std::string_view name = FlagName(word);
  if (name == word) return {std::string(name), std::nullopt};
  return {std::string(name), std::string(word.substr(name.size() + (word[name.size()] == '=')))};
}

// "; did you mean '--x'?", or `otherwise` if no flag of `app` is close to `name`.
std::string SuggestFlag(std::string_view name, const CLI::App& app, std::string_view otherwise) {
  std::vector<std::string_view> known;
  for (const CLI::Option* option : app.get_options()) {
    known.insert(known.end(), option->get_lnames().begin(), option->get_lnames().end());
  }
  name.remove_prefix(std::min(name.find_first_not_of('-'), name.size()));
  const std::string_view nearest = name.size() > 1 ? NearestName(name, known) : "";
  return nearest.empty() ? std::string(otherwise) : StrCat("; did you mean '--", nearest, "'?");
}

absl::Status SetOptions(std::vector<std::string> flags, CLI::App& app) {
  std::reverse(flags.begin(), flags.end());
  try {
    app.parse(flags);
  } catch (const CLI::Error& error) {
    return Error(error.what(), "; see --help");
  }
  return absl::OkStatus();
}

}  // namespace

bool IsFlag(std::string_view word) { return word.starts_with('-') && word != "-"; }

std::string_view FlagName(std::string_view word) {
  const bool has_count = word.size() > 2 && word[1] != '-' &&
                         word.find_first_not_of("0123456789", 2) == std::string_view::npos;
  return word.substr(0, has_count ? 2 : word.find('='));
}

absl::StatusOr<std::vector<std::string>> ReadArguments(const std::vector<std::string>& arguments,
                                                       CLI::App& app) {
  std::vector<std::string> flags;
  std::vector<std::string> files;
  const auto end = std::find(arguments.begin(), arguments.end(), "--");
  for (auto word = arguments.begin(); word != end; ++word) {
    if (!IsFlag(*word)) {
      files.push_back(*word);
      continue;
    }
    const auto [name, value] = SplitFlag(*word);
    const CLI::Option* option = app.get_option_no_throw(name);
    if (option == nullptr) {
      if (!name.starts_with(kXlaFlagPrefix)) {
        return Error("unknown flag ", name, SuggestFlag(name, app, "; see --help"));
      }
      PrintMessages(StrCat(kProgramName, ": warning: ignoring ", name, ", which has no effect here",
                           SuggestFlag(name, app, ""), '\n'));
    } else if (TakesValue(*option)) {
      if (!value && (++word == end || word->starts_with("--"))) {
        return Error(name, " needs a value; see --help");
      }
      flags.insert(flags.end(), {name, value.value_or(*word)});
    } else if (value && !name.starts_with("--")) {
      return Error("unknown flag ", *word, "; did you mean '", name, "'?");
    } else {
      flags.push_back(*word);
    }
  }
  if (end != arguments.end()) files.insert(files.end(), end + 1, arguments.end());
  HLO_RETURN_IF_ERROR(SetOptions(std::move(flags), app));
  return files;
}

}  // namespace hlo
