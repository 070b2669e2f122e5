#include "tools/hlo-opt/flags.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "CLI/App.hpp"
#include "CLI/Config.hpp"
#include "CLI/Formatter.hpp"
#include "lib/support/console.h"
#include "lib/support/diagnostic.h"
#include "lib/support/spelling.h"
#include "passes/standard_pipeline.h"
#include "tools/hlo-opt/arguments.h"
#include "tools/hlo-opt/help.h"
#include "tools/hlo-opt/module_output.h"
#include "tools/hlo-opt/xla_flags.h"

namespace hlo {

#define HLO_FEATURE(make) std::unique_ptr<Feature> make();
#include "tools/hlo-opt/features.def"

namespace {

std::vector<std::unique_ptr<Feature>> MakeFeatures() {
  std::vector<std::unique_ptr<Feature>> features;
#define HLO_FEATURE(make) features.push_back(make());
#include "tools/hlo-opt/features.def"
  return features;
}

std::vector<std::string> SplitAtCommas(std::string_view text) {
  std::vector<std::string> items;
  internal::ParseOptionValue(text, items).IgnoreError();  // Any text is a list.
  return items;
}

// CLI11 compares each new flag with all others, so that setting up all of them would be much of a
// short run. Most commands need only those that they name.
enum class FlagSet : uint8_t { kNamed, kAll };

class FlagParser {
 public:
  FlagParser(std::vector<std::string> arguments, PassSource passes, FlagSet set)
      : arguments_(std::move(arguments)), passes_(passes), set_(set) {
    app_.set_help_flag();
    AddInputFlags();
    AddPipelineFlags();
    AddOutputFlags();
    if (set == FlagSet::kAll) request_.features = MakeFeatures();
    for (const std::unique_ptr<Feature>& feature : request_.features) feature->AddFlags(app_);
    AddInformationFlags();
  }

  // Whether the command may need a feature, or a flag that it does not name, as in a suggestion.
  bool MayNeedAllFlags() const {
    const auto is_other = [this](const std::string& word) {
      std::error_code ignored;
      if (word.find(kRewritePass) != std::string::npos) return true;
      if (!IsFlag(word)) return std::filesystem::is_directory(word, ignored);
      return Find(FlagName(word)) == nullptr;
    };
    return std::getenv("XLA_FLAGS") != nullptr || Find("--help") != nullptr ||
           std::ranges::any_of(arguments_, is_other);
  }

  absl::StatusOr<Request> Parse() {
    // The last use of a flag wins, and so the command line does.
    HLO_ASSIGN_OR_RETURN(const std::vector<std::string> inherited,
                         FlagsFromEnvironment(app_, arguments_));
    arguments_.insert(arguments_.begin(), inherited.begin(), inherited.end());
    const absl::Status status = Read();
    if (status.ok()) return std::move(request_);
    if (inherited.empty()) return status;
    return WithLine(status, StrCat("note: XLA_FLAGS adds ", StrJoin(inherited, " ")));
  }

 private:
  const CLI::Option* Find(std::string_view name) const {
    return app_.get_option_no_throw(std::string(name));
  }
  bool IsGiven(std::string_view name) const {
    const CLI::Option* option = Find(name);
    return option != nullptr && option->count() > 0;
  }

  // It may also hold for a flag that is not named, which does no harm.
  bool IsInSet(std::string_view names) const {
    return set_ == FlagSet::kAll || std::ranges::any_of(arguments_, [names](const auto& word) {
             return IsFlag(word) && names.find(FlagName(word)) != std::string_view::npos;
           });
  }

  // As in XLA, the last use of a flag wins, and a switch may be given =true or =false.
  void AddSwitch(const char* names, bool& value, const char* help) {
    if (IsInSet(names)) app_.add_flag(names, value)->description(help)->group(group_)->take_last();
  }
  // Null if the flag is not in the set.
  template <typename T>
  CLI::Option* AddValue(const char* names, const char* type, T& value, const char* help) {
    if (!IsInSet(names)) return nullptr;
    return app_.add_option(names, value, help)->type_name(type)->group(group_)->take_last();
  }
  // Its uses add up.
  void AddList(const char* names, std::string& value, const char* help) {
    if (CLI::Option* option = AddValue(names, "a,b", value, help)) option->join(',');
  }

  void AddInputFlags() {
    group_ = "Input";
    AddValue("--format", "hlo|pb|pbtxt", format_,
             "HLO text, or a binary or text proto. By default the content decides.");
    AddSwitch("--split-input-file", request_.split_input,
              "Cut the input at each '// -----' line, and work on each piece.");
    AddSwitch("--allow-unknown", request_.parse.allow_unknown,
              "Carry unknown opcodes and attributes through as they are written.");
    AddSwitch("--verify", verify_, "Check that the input is valid, even if no pass runs.");
    AddSwitch("--no-verify", no_verify_, "Run passes without that check, on trusted input.");
  }

  void AddPipelineFlags() {
    group_ = "Pipeline";
    AddValue("--passes", "LIST", pass_list_,
             "The passes to run, as in 'a,b{key=value key=x,y},fix(c,d)'. "
             "fix repeats its passes until nothing changes.");
    AddSwitch("-O", optimize_, "Run the standard pipeline, which is shown below.");
    AddValue("--math", "exact|rounding|fast", math_,
             "Let simplifications keep every bit, round differently, or also change infinities and "
             "NaNs. A pass's own math option wins. Default: exact.");
    AddSwitch("--verify-each", request_.pipeline_options.verify_each,
              "Verify after each pass, and name the one that broke the module.");
    AddValue("--execution-threads", "a,b", execution_threads_,
             "Change only the computations of these threads.");
    AddList("--xla_disable_hlo_passes", disabled_passes_, "Skip these passes.");
    AddList("--xla_enable_hlo_passes_only", only_passes_, "Skip all passes but these.");
    AddValue("--platform", "NAME", platform_, "Accepted with --passes, and has no effect.");
    group_ = "";  // Hidden.
    AddValue("--stage", "NAME", stage_, "");
  }

  void AddOutputFlags() {
    group_ = "Output";
    PrintOptions& print = request_.print;
    AddValue("-o,--o", "FILE", request_.output,
             "Write here instead of to standard output. After an error, FILE is as it was.");
    AddValue("--output-dir", "DIR", request_.output_folder,
             "Write the result of each input into DIR, under the input's name.");
    AddValue("-j,--jobs", "N", request_.threads,
             "Use up to N threads, which gives the same output. Default: one for each core.");
    AddSwitch("--print-large-constants,--xla_dump_large_constants", print.large_constants,
              "On by default. With =false, print XLA's default text, which loses values.");
    AddSwitch("--xla_dump_compact_gte", print.compact_gte,
              "Print an operand that is a get-tuple-element as %tuple#index, as newer XLA does.");
    AddSwitch("--xla_dump_disable_metadata", disable_metadata_,
              "Leave out metadata and the stack frame tables.");
    AddSwitch("--xla_dump_hlo_as_long_text", print.long_text,
              "With =false, leave out '%' and the signatures of computations.");
    AddSwitch("--xla_syntax_sugar_async_ops", print.async_sugar,
              "Print an async wrapper of one operation as OP-start and OP-done.");
    AddSwitch("--xla_hlo_print_inline_stack_frames", print.inline_stack_frames,
              "Print a stack frame's file, line and column in place of its id.");
  }

  void AddInformationFlags() {
    group_ = "Information";
    AddSwitch("--list-passes", list_passes_, "Print the names of all passes, joined by commas.");
    AddSwitch("--list-rules", list_rules_,
              "Print the name, tag and equation of each algsimp rule.");
    AddSwitch("--version", version_, "Print the version.");
    CLI::Option* help =
        AddValue("-h,--help", "PASS", help_topic_,
                 "Print this text, or the options of one pass, or with =all those of every pass.");
    if (help != nullptr) help->expected(0, 1);
  }

  absl::Status Read() {
    HLO_ASSIGN_OR_RETURN(request_.inputs, ReadArguments(arguments_, app_));
    HLO_ASSIGN_OR_RETURN(request_.answer, Answer());
    if (request_.answer) return absl::OkStatus();
    request_.print.metadata = !disable_metadata_;
    HLO_RETURN_IF_ERROR(CheckFiles());
    HLO_RETURN_IF_ERROR(ChooseInputFormat());
    HLO_RETURN_IF_ERROR(BuildPipeline());
    HLO_RETURN_IF_ERROR(CheckBackendFlags());
    for (const auto& feature : request_.features) HLO_RETURN_IF_ERROR(feature->CheckFlags());
    for (const auto& feature : request_.features) {
      HLO_RETURN_IF_ERROR(feature->Configure(request_.pipeline, request_.pipeline_options.context));
    }
    HLO_RETURN_IF_ERROR(ChooseResult());
    for (const auto& feature : request_.features) {
      HLO_RETURN_IF_ERROR(feature->ChooseInputs(request_.inputs, request_.answer));
    }
    return ChooseVerification();
  }

  absl::Status ChooseResult() {
    if (request_.output.ends_with(".gz") && FormatOfPath(request_.output) != ModuleFormat::kHlo) {
      return Error("no output is compressed; use --emit=pb and pipe that through gzip");
    }
    for (const auto& feature : request_.features) {
      if (feature->module_format()) request_.module_format = feature->module_format();
    }
    const bool wants_proto =
        request_.module_format.value_or(ModuleFormat::kHlo) != ModuleFormat::kHlo;
    for (const auto& feature : request_.features) {
      if (feature->result_suffix().empty()) continue;
      if (wants_proto || !request_.output_suffix.empty()) {
        return Error(
            "--run, --stats, --memory and --emit each replace the output, so give only one");
      }
      request_.output_suffix = feature->result_suffix();
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::optional<std::string>> Answer() const {
    if (IsGiven("--help")) return HelpText(help_topic_, app_, passes_());
    if (version_) return StrCat(kProgramName, " " HLO_VERSION "\n");
    if (list_passes_) return PassListText(passes_());
    if (list_rules_) return RuleListText();
    return std::nullopt;
  }

  absl::Status CheckFiles() {
    if (request_.inputs.empty()) request_.inputs.emplace_back("-");
    if (request_.threads < 0) return Error("-j needs a number of threads, not ", request_.threads);
    // Many files keep the threads busy by themselves.
    request_.parse.threads = request_.pipeline_options.threads = request_.print.threads =
        request_.inputs.size() > 1 ? 1 : request_.threads;
    if (IsGiven("--output-dir") && request_.output_folder.empty()) {
      return Error("the name of the output folder is empty");
    }
    if (request_.is_batch() && request_.output != "-") {
      return Error("-o and --output-dir cannot be used together");
    }
    if (!request_.is_batch() && request_.inputs.size() > 1) {
      return Error("got ", request_.inputs.size(), " input files, '", request_.inputs[0], "' and '",
                   request_.inputs[1], "' among them; more than one needs --output-dir=DIR");
    }
    return absl::OkStatus();
  }

  // As in XLA, a format has the names of its files' extensions.
  absl::Status ChooseInputFormat() {
    InputFormat& format = request_.parse.format;
    if (format_ == "hlo" || format_ == "txt") {
      format = InputFormat::kHlo;
    } else if (format_ == "pb") {
      format = InputFormat::kBinaryProto;
    } else if (format_ == "pbtxt" || format_ == "textproto") {
      format = InputFormat::kTextProto;
    } else if (!format_.empty()) {
      return Error("--format takes one of hlo, pb, pbtxt, not '", format_, "'");
    }
    return absl::OkStatus();
  }

  // -O and --passes run in the order in which they are written.
  absl::Status BuildPipeline() {
    std::vector<std::string_view> lists = {pass_list_, optimize_ ? kStandardPipeline : ""};
    const std::vector<CLI::Option*>& order = app_.parse_order();
    if (std::find(order.begin(), order.end(), Find("-O")) <
        std::find(order.begin(), order.end(), Find("--passes"))) {
      std::swap(lists[0], lists[1]);
    }
    for (const std::string_view list : lists) {
      if (list.empty()) continue;
      HLO_ASSIGN_OR_RETURN(Pipeline pipeline, Pipeline::Parse(list, passes_()));
      request_.pipeline.Append(std::move(pipeline));
    }
    // The user of -O asked for a better module, and not for a fixed point.
    request_.may_stay_unsettled = optimize_;

    PipelineOptions& options = request_.pipeline_options;
    const absl::StatusOr<size_t> math = internal::ParseOptionChoice(math_, Spellings(MathMode()));
    if (!math.ok()) return Error("--math: ", MessageOf(math.status()));
    options.context.math = static_cast<MathMode>(*math);
    options.context.execution_threads = SplitAtCommas(execution_threads_);
    options.disabled_passes = FullPassNames(disabled_passes_);
    options.only_passes = FullPassNames(only_passes_);
    if (!options.disabled_passes.empty() && !options.only_passes.empty()) {
      return Error("--xla_disable_hlo_passes and --xla_enable_hlo_passes_only exclude each other");
    }
    return absl::OkStatus();
  }

  // Unknown names are no error: XLA_FLAGS may be meant for the real compiler. XLA's name for the
  // whole pipeline stands for every pass.
  std::vector<std::string> FullPassNames(std::string_view list) const {
    std::vector<std::string> names = SplitAtCommas(list);
    if (std::ranges::count(names, "transforms_pipeline") > 0) {
      const std::vector<std::string_view> all = internal::PassNames(passes_());
      return {all.begin(), all.end()};
    }
    for (std::string& name : names) {
      if (const PassInfo* pass = internal::FindPass(passes_(), name)) {
        name = pass->name;
      } else if (const std::string hint = DidYouMean(name, internal::PassNames(passes_()));
                 !hint.empty()) {
        PrintMessages(StrCat(kProgramName, ": warning: there is no pass ", name, hint, '\n'));
      }
    }
    return names;
  }

  // Without passes, these flags make XLA's tool compile for a backend.
  absl::Status CheckBackendFlags() const {
    const bool has_passes = optimize_ || IsGiven("--passes");
    if (has_passes || (platform_ == "transforms" && stage_ == "hlo")) return absl::OkStatus();
    return Error(stage_ != "hlo" ? "--stage=" + stage_ : "--platform=" + platform_,
                 " without --passes asks to compile for a backend, and this tool has none; "
                 "name passes with --passes, or use -O");
  }

  absl::Status ChooseVerification() {
    if (verify_ && no_verify_) return Error("--verify and --no-verify exclude each other");
    const bool features_need_it = std::ranges::any_of(
        request_.features, [](const auto& feature) { return feature->needs_valid_input(); });
    PipelineOptions& options = request_.pipeline_options;
    options.verify_input = verify_ || (!no_verify_ && !request_.pipeline.empty());
    request_.verify_for_features = features_need_it && !options.verify_input;
    if (!verify_ && !features_need_it) {
      options.invalid_input_note =
          "note: passes need a valid module; --no-verify skips this check, at your own risk";
    }
    return absl::OkStatus();
  }

  std::vector<std::string> arguments_;
  PassSource passes_;
  FlagSet set_;
  Request request_;
  CLI::App app_;
  const char* group_ = "";  // Of the flags that are being added.

  // The flags that do not map straight to a field of the request.
  std::string help_topic_;
  std::string format_;
  std::string pass_list_;
  std::string math_ = "exact";
  std::string execution_threads_;
  std::string disabled_passes_;
  std::string only_passes_;
  std::string platform_ = "transforms";
  std::string stage_ = "hlo";
  bool optimize_ = false;
  bool verify_ = false;
  bool no_verify_ = false;
  bool disable_metadata_ = false;
  bool list_passes_ = false;
  bool list_rules_ = false;
  bool version_ = false;
};

}  // namespace

absl::StatusOr<Request> ParseCommandLine(const std::vector<std::string>& arguments,
                                         PassSource passes) {
  FlagParser parser(arguments, passes, FlagSet::kNamed);
  if (!parser.MayNeedAllFlags()) return parser.Parse();
  return FlagParser(arguments, passes, FlagSet::kAll).Parse();
}

}  // namespace hlo
