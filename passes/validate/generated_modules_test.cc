// Holds every pass, with each of its options, to what it says that it keeps: on generated modules,
// and on the modules of the golden tests that name it.
//
// HLO_SEEDS=FIRST,COUNT in the environment chooses other modules, HLO_PASS=NAME tries one pass
// alone, and HLO_KEEP=FOLDER saves the generated modules that fail.

#include <cstdlib>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "gtest/gtest.h"
#include "lib/driver/patterns.h"
#include "lib/generate/generator.h"
#include "lib/support/file.h"
#include "lib/verify/verifier.h"
#include "parser/parser.h"
#include "passes/standard_pipeline.h"
#include "passes/validate/pass_validator.h"

namespace hlo {
namespace {

using Modules = std::vector<std::unique_ptr<Module>>;

struct Effort {
  uint64_t first_seed = 0;
  uint64_t seed_count = 60;
  // A pipeline is done with a list of modules once it has changed this many of them.
  uint64_t changes = 4;
};

Effort ReadEffort() {
  Effort effort;
  if (const char* range = std::getenv("HLO_SEEDS")) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(range, ',');
    EXPECT_TRUE(absl::SimpleAtoi(parts.first, &effort.first_seed) &&
                absl::SimpleAtoi(parts.second, &effort.seed_count));
    effort.changes = effort.seed_count;
  }
  return effort;
}

Modules Generate(const Effort& effort) {
  Modules modules;
  for (uint64_t seed = effort.first_seed; seed < effort.first_seed + effort.seed_count; ++seed) {
    absl::StatusOr<std::unique_ptr<Module>> module = ParseModule(GenerateModule(seed));
    const absl::Status valid = module.ok() ? Verify(**module) : module.status();
    EXPECT_TRUE(valid.ok()) << "seed " << seed << ": " << MessageOf(valid);
    if (valid.ok()) modules.push_back(*std::move(module));
  }
  return modules;
}

// The golden tests of the passes, by each word that they have after `--passes=`.
std::multimap<std::string, std::shared_ptr<const Source>> IndexGoldenTests() {
  const std::set<std::filesystem::path> paths(
      std::filesystem::recursive_directory_iterator(HLO_SOURCE_DIR "/testdata/passes"), {});
  std::multimap<std::string, std::shared_ptr<const Source>> index;
  for (const std::filesystem::path& path : paths) {
    if (path.extension() != ".hlo") continue;
    const std::shared_ptr<const Source> source = Source::Open(path).value();
    const std::vector<std::string> pieces =
        absl::StrSplit(std::string(source->text()), "--passes=");
    std::set<std::string> words;
    for (size_t i = 1; i < pieces.size(); ++i) {
      const std::string rest_of_line = pieces[i].substr(0, pieces[i].find_first_of("|\n"));
      words.merge(std::set<std::string>(
          absl::StrSplit(rest_of_line, absl::ByAnyChar(" '\",(){}"), absl::SkipEmpty())));
    }
    for (const std::string& word : words) index.emplace(word, source);
  }
  return index;
}

Modules SamplesFor(const PassInfo& pass) {
  static const auto kIndex = IndexGoldenTests();
  Modules modules;
  for (const auto& [word, source] : kIndex) {
    if (word != pass.name && word != pass.short_name) continue;
    for (ModuleReader reader(source, {}, /*split=*/true); !reader.done();) {
      absl::StatusOr<std::unique_ptr<Module>> module = reader.Next();
      if (module.ok() && Verify(**module).ok()) modules.push_back(*std::move(module));
    }
  }
  return modules;
}

// No setting, and then each other value of each option in turn.
std::vector<std::vector<PassSetting>> SettingsFor(const PassInfo& pass) {
  std::vector<std::vector<PassSetting>> settings = {{}};
  for (const PassOptionInfo& option : pass.options) {
    std::vector<std::string> values = absl::StrSplit(option.values, '|');
    if (values.size() == 1) {
      EXPECT_NE(option.sample, "") << "give " << option.name << " a sample value after its help";
      values = {std::string(option.sample)};
    }
    for (const std::string& value : values) {
      if (value != option.default_value) settings.push_back({{std::string(option.name), value}});
    }
  }
  return settings;
}

enum class Refusals { kFail, kAreSkipped };

// Returns how many of the modules the pipeline changed.
uint64_t Validate(const Pipeline& pipeline, Keeps keeps, const Modules& modules,
                  uint64_t most_changes, Refusals refusals) {
  static const PatternSet kPatterns =
      LoadPatterns(HLO_SOURCE_DIR "/testdata/passes/patterns/Inputs/any_module.hlo").value();
  const PassContext context = {.patterns = pipeline.Has("rewrite") ? &kPatterns : nullptr};
  const ValidationOptions options = {.ordinary_inputs_only = keeps == Keeps::kOrdinaryValue,
                                     .always_by_parts = refusals == Refusals::kFail,
                                     .max_work = int64_t{1} << 24};
  uint64_t changes = 0;
  for (const std::unique_ptr<Module>& original : modules) {
    if (changes == most_changes) break;
    // Most passes have nothing to do in most modules, which is far quicker to learn unobserved.
    const PassResult changed =
        pipeline.Run(*original->Clone(), {.context = context, .verify_input = false});
    if (changed.ok() ? !*changed : refusals == Refusals::kAreSkipped) continue;
    ++changes;
    Output log;
    PassValidator validator(options, context, log);
    const PassResult result = pipeline.Run(
        *original->Clone(), {.context = context, .verify_input = false, .observers = {&validator}});
    if (result.ok()) continue;
    ADD_FAILURE() << "module " << original->name() << ":\n" << MessageOf(result.status());
    if (const char* folder = std::getenv("HLO_KEEP")) {
      EXPECT_TRUE(
          WriteFile(StrCat(folder, '/', original->name(), ".hlo"), original->source()->text())
              .ok());
    }
  }
  return changes;
}

TEST(EveryPass, KeepsWhatItDeclares) {
  const Effort effort = ReadEffort();
  const Modules generated = Generate(effort);
  const char* only = std::getenv("HLO_PASS");
  for (const PassInfo& info : BuiltInPasses()) {
    if (only != nullptr && info.name != only) continue;
    const Modules samples = SamplesFor(info);
    uint64_t changes = 0;
    for (const std::vector<PassSetting>& settings : SettingsFor(info)) {
      SCOPED_TRACE(settings.empty()
                       ? std::string(info.name)
                       : StrCat(info.name, '{', settings[0].key, '=', settings[0].value, '}'));
      const absl::StatusOr<Pass> pass = info.configure(settings);
      ASSERT_TRUE(pass.ok()) << pass.status();
      Pipeline pipeline;
      pipeline.Add(*pass);
      changes += Validate(pipeline, pass->keeps({}), generated, effort.changes, Refusals::kFail);
      // A golden test may be there to show an error, or where an unsafe formula goes wrong.
      if (pass->keeps({}) == Keeps::kOrdinaryValue && changes > 0) continue;
      changes +=
          Validate(pipeline, pass->keeps({}), samples, effort.changes, Refusals::kAreSkipped);
    }
    EXPECT_GT(changes, 0) << info.name << " has nothing to do: give it a test in testdata/passes";
  }
}

TEST(StandardPipeline, KeepsTheValuesOfGeneratedModules) {
  const Modules generated = Generate(ReadEffort());
  for (const char* first : {"", "defuser,batchnorm{stable_variance},logistic,batch-dot,"}) {
    SCOPED_TRACE(StrCat(first, kStandardPipeline));
    const Pipeline pipeline = Pipeline::Parse(StrCat(first, kStandardPipeline)).value();
    EXPECT_GT(Validate(pipeline, Keeps::kValueUpToRounding, generated, 4 * ReadEffort().changes,
                       Refusals::kFail),
              0);
  }
}

}  // namespace
}  // namespace hlo
