// How a pass describes itself, so that it can be named and given options on a command line:
//
//   PassInfo DescribeDce() {
//     return DescribePass<DceOptions>(
//         "dce", "Removes dead instructions and uncalled computations.", RunDce,
//         {{"use_call_analysis", &DceOptions::use_call_analysis, "Also drop unused parameters."},
//          {"max_rounds", &DceOptions::max_rounds, "Stop after so many rounds.", /*sample=*/"1"}})
//         .Keeping(Keeps::kValue);
//   }
//
// The tests validate each built-in pass, with each value of each option, on random modules and on
// those of the files under testdata/passes that name it after `--passes=`.

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "passes/pass.h"

namespace hlo {

// One `key=value` between a pass's braces. A bare key has the value "true".
struct PassSetting {
  std::string key;
  std::string value;
};

struct PassOptionInfo {
  std::string_view name;
  std::string_view help;
  std::string values;  // What it takes: "true|false", "exp|tanh", "N", "a,b".
  std::string default_value;
  std::string_view sample = {};  // A value for the tests to try, unless `values` lists them all.
};

// The passes of one folder, which --help lists together.
struct PassFamily {
  std::string_view name = "other";
  std::string_view purpose = "other purposes";  // Follows "Passes for".
};

struct PassInfo {
  // Declares what the pass keeps. Without this, it is the value up to rounding.
  PassInfo Keeping(Keeps keeps) const;
  PassInfo Keeping(Keeps (*keeps)(const PassContext&)) const;

  std::string_view name;
  std::string_view summary;
  std::vector<PassOptionInfo> options;
  // Checks the settings, and gives the pass that has them.
  std::function<absl::StatusOr<Pass>(const std::vector<PassSetting>&)> configure;
  std::string_view short_name = {};
  PassFamily family = {};
};

// Not part of the library's interface.
namespace internal {

// The last of `passes` that has this name or short name; null if there is none.
const PassInfo* FindPass(const std::vector<PassInfo>& passes, std::string_view name);
// Their names and short names.
std::vector<std::string_view> PassNames(const std::vector<PassInfo>& passes);

absl::Status ParseOptionValue(std::string_view text, bool& value);
absl::Status ParseOptionValue(std::string_view text, int64_t& value);
absl::Status ParseOptionValue(std::string_view text, std::string& value);
absl::Status ParseOptionValue(std::string_view text, std::vector<std::string>& value);
absl::StatusOr<size_t> ParseOptionChoice(std::string_view text, SpellingList choices);

// The position of `setting` among `options`, or an error that lists them.
absl::StatusOr<size_t> FindOption(std::string_view pass, const std::vector<PassOptionInfo>& options,
                                  const PassSetting& setting);

}  // namespace internal

// Binds an option's name to a member of the struct `Options`: a bool, an int64_t, a string, a
// vector of strings, or an enumeration that has a Spellings overload (see attribute_values.h).
template <typename Options>
struct PassOption {
  template <typename T>
  PassOption(std::string_view name, T Options::*member, std::string_view help,
             std::string_view sample = {})
      : info{name, help, "", "", sample} {
    const Options defaults;
    const T& value = defaults.*member;
    if constexpr (std::is_enum_v<T>) {
      info.values = StrJoin(Spellings(value), "|");
    } else if constexpr (std::is_integral_v<T>) {
      info.values = std::string(std::is_same_v<T, bool> ? "true|false" : "N");
    } else {
      info.values = std::string(std::is_same_v<T, std::string> ? "TEXT" : "a,b");
    }
    if constexpr (std::is_same_v<T, std::vector<std::string>>) {
      info.default_value = StrJoin(value, ",");
    } else {
      info.default_value = ToString(value);
    }
    set = [member](Options& options, std::string_view text) -> absl::Status {
      if constexpr (std::is_enum_v<T>) {
        HLO_ASSIGN_OR_RETURN(const size_t choice,
                             internal::ParseOptionChoice(text, Spellings(T())));
        options.*member = static_cast<T>(choice);
        return absl::OkStatus();
      } else {
        return internal::ParseOptionValue(text, options.*member);
      }
    };
  }

  // An enumeration that may be left unset, so that the pass takes it from its context.
  template <typename T>
  PassOption(std::string_view name, std::optional<T> Options::*member, std::string_view help)
      : info{name, help, StrJoin(Spellings(T()), "|"), ""} {
    set = [member](Options& options, std::string_view text) -> absl::Status {
      HLO_ASSIGN_OR_RETURN(const size_t choice, internal::ParseOptionChoice(text, Spellings(T())));
      options.*member = static_cast<T>(choice);
      return absl::OkStatus();
    };
  }

  PassOptionInfo info;
  std::function<absl::Status(Options&, std::string_view)> set;
};

// A pass without options.
PassInfo DescribePass(std::string_view name, std::string_view summary,
                      PassResult (*run)(Module&, const PassContext&));

// The description of a pass with options, on which what it keeps may depend.
template <typename Options>
struct PassInfoWith : PassInfo {
  using PassInfo::Keeping;
  PassInfo Keeping(Keeps (*keeps)(const PassContext&, const Options&)) const {
    PassInfo info = *this;
    info.configure = [*this, keeps](const auto& settings) -> absl::StatusOr<Pass> {
      HLO_ASSIGN_OR_RETURN(Pass pass, configure(settings));
      pass.keeps = [keeps, values = *read(settings)](const PassContext& context) {
        return keeps(context, values);
      };
      return pass;
    };
    return info;
  }

  std::function<absl::StatusOr<Options>(const std::vector<PassSetting>&)> read;
};

// A pass with options. `check`, if given, refuses bad ones before any pass runs.
template <typename Options>
PassInfoWith<Options> DescribePass(std::string_view name, std::string_view summary,
                                   PassResult (*run)(Module&, const PassContext&, const Options&),
                                   std::vector<PassOption<Options>> options,
                                   absl::Status (*check)(const Options&) = nullptr) {
  PassInfoWith<Options> info{{name, summary, {}, nullptr}, nullptr};
  for (const PassOption<Options>& option : options) info.options.push_back(option.info);
  info.read = [=, infos = info.options](
                  const std::vector<PassSetting>& settings) -> absl::StatusOr<Options> {
    Options values;
    for (const PassSetting& setting : settings) {
      HLO_ASSIGN_OR_RETURN(const size_t index, internal::FindOption(name, infos, setting));
      if (absl::Status set = options[index].set(values, setting.value); !set.ok()) {
        return Error("option ", setting.key, " of ", name, ": ", MessageOf(set));
      }
    }
    if (check != nullptr) HLO_RETURN_IF_ERROR(check(values));
    return values;
  };
  info.configure = [name, run, read = info.read](const auto& settings) -> absl::StatusOr<Pass> {
    HLO_ASSIGN_OR_RETURN(const Options values, read(settings));
    return Pass{std::string(name), [run, values](Module& module, const PassContext& context) {
                  return run(module, context, values);
                }};
  };
  return info;
}

}  // namespace hlo
