// Runs every pass, with each of its options, on generated modules, and validates it.
//
// HLO_SEEDS=FIRST,COUNT in the environment chooses other modules, and HLO_KEEP=FOLDER saves those
// that fail.

#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "gtest/gtest.h"
#include "lib/generate/generator.h"
#include "lib/support/file.h"
#include "lib/verify/verifier.h"
#include "parser/parser.h"
#include "passes/standard_pipeline.h"
#include "passes/validate/pass_validator.h"

namespace hlo {
namespace {

// Enough for every pass and option to find something to do.
constexpr uint64_t kUsualSeedCount = 60;

std::vector<uint64_t> Seeds() {
  uint64_t first = 0;
  uint64_t count = kUsualSeedCount;
  if (const char* range = std::getenv("HLO_SEEDS")) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(range, ',');
    EXPECT_TRUE(absl::SimpleAtoi(parts.first, &first) && absl::SimpleAtoi(parts.second, &count));
  }
  std::vector<uint64_t> seeds;
  while (seeds.size() < count) seeds.push_back(first + seeds.size());
  return seeds;
}

// For options that take more than a choice. A new one must be added here.
std::vector<std::string> ValuesOf(const PassOptionInfo& option) {
  if (option.values.find('|') != std::string::npos) return absl::StrSplit(option.values, '|');
  const std::map<std::string_view, std::string> kValues = {
      {"composites_to_preserve", "kept"},
      {"disable", "add-zero,merge-reshapes"},
      {"except", "[05]$"},
      {"max_elements", "4"},
      {"max_instructions", "100000"},
      {"max_work", "0"},
      {"only", "[0-4]$"},
  };
  EXPECT_TRUE(kValues.contains(option.name)) << "no value to try for " << option.name;
  return {kValues.contains(option.name) ? kValues.at(option.name) : option.default_value};
}

std::vector<std::string> PipelinesFor(const PassInfo& pass) {
  std::vector<std::string> pipelines = {std::string(pass.name)};
  for (const PassOptionInfo& option : pass.options) {
    for (const std::string& value : ValuesOf(option)) {
      if (value == option.default_value) continue;
      pipelines.push_back(StrCat(pass.name, '{', option.name, "=\"", value, "\"}"));
    }
  }
  return pipelines;
}

bool IsKnownToBeInexact(const std::string& pipeline) {
  const auto has = [&](const char* word) { return pipeline.find(word) != std::string::npos; };
  return has("fast") || (has("batchnorm") && !has("stable_variance"));
}

// Returns whether the pipeline changed the module.
bool Validate(const Module& original, const std::string& passes) {
  const absl::StatusOr<Pipeline> pipeline = Pipeline::Parse(passes);
  EXPECT_TRUE(pipeline.ok()) << pipeline.status();
  Output log;
  PassValidator validator(
      {.ordinary_inputs_only = IsKnownToBeInexact(passes), .always_by_parts = true}, {}, log);
  const PassResult changed =
      pipeline->Run(*original.Clone(), {.verify_each = true, .observers = {&validator}});
  if (changed.ok()) return *changed;
  ADD_FAILURE() << original.name() << " --passes='" << passes << "'\n"
                << MessageOf(changed.status());
  if (const char* folder = std::getenv("HLO_KEEP")) {
    EXPECT_TRUE(
        WriteFile(StrCat(folder, '/', original.name(), ".hlo"), original.source()->text()).ok());
  }
  return true;
}

TEST(GeneratedModules, KeepTheirMeaningUnderEveryPass) {
  std::map<std::string, int> changes;
  for (const PassInfo& pass : BuiltInPasses()) {
    for (const std::string& pipeline : PipelinesFor(pass)) changes[pipeline] = 0;
  }
  changes[std::string(kStandardPipeline)] = 0;
  changes[StrCat("defuser,batchnorm{stable_variance},logistic,batch-dot,", kStandardPipeline)] = 0;

  for (const uint64_t seed : Seeds()) {
    const std::string text = GenerateModule(seed);
    const absl::StatusOr<std::unique_ptr<Module>> module = ParseModule(text);
    const absl::Status valid = module.ok() ? Verify(**module) : module.status();
    EXPECT_TRUE(valid.ok()) << "seed " << seed << ": " << MessageOf(valid);
    if (!valid.ok()) continue;
    for (auto& [pipeline, count] : changes) count += Validate(**module, pipeline);
  }
  if (Seeds().size() < kUsualSeedCount) return;
  for (const auto& [pipeline, count] : changes) {
    EXPECT_GT(count, 0) << pipeline << " found nothing to do in any module";
  }
}

}  // namespace
}  // namespace hlo
