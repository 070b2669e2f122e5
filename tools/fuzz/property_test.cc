// Seeded tests of the promises in exercise.h, on the modules under testdata/ and on damaged copies.

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "lib/support/source.h"
#include "parser/parser.h"
#include "parser/proto/writer.h"
#include "tools/fuzz/exercise.h"

namespace hlo {
namespace {

std::string WithoutCommentLines(absl::string_view text) {
  std::string kept;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    const size_t start = line.find_first_not_of(' ');
    if (start != line.npos && line.substr(start, 2) != "//") (kept += std::string(line)) += '\n';
  }
  return kept;
}

const std::vector<std::string>& SampleModules() {
  static const std::vector<std::string> samples = [] {
    std::vector<std::string> modules;
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(HLO_SOURCE_DIR "/testdata/parser")) {
      if (entry.path().extension() != ".hlo") continue;
      const std::string text((*Source::Open(entry.path()))->text());
      for (const absl::string_view piece : absl::StrSplit(text, "// -----")) {
        modules.push_back(WithoutCommentLines(piece));
      }
    }
    std::sort(modules.begin(), modules.end());
    return modules;
  }();
  return samples;
}

// Checks a few copies of each sample that `damage` has changed.
template <typename Damage>
void CheckDamagedSamples(Damage damage) {
  std::mt19937 random(1);
  const auto below = [&](size_t bound) { return random() % bound; };
  for (const std::string& sample : SampleModules()) {
    for (int copy = 0; copy < 4; ++copy) {
      std::string text = sample;
      damage(text, below);
      ASSERT_EQ(FindBrokenPromise(text), "") << text;
    }
  }
}

TEST(Properties, HoldForTheSamples) {
  ASSERT_GT(SampleModules().size(), 200);
  for (const std::string& text : SampleModules()) ASSERT_EQ(FindBrokenPromise(text), "") << text;
}

TEST(Properties, HoldForTruncatedText) {
  CheckDamagedSamples([](std::string& text, auto below) { text.resize(below(text.size())); });
}

TEST(Properties, HoldWithAByteChanged) {
  CheckDamagedSamples([](std::string& text, auto below) {
    const char byte = static_cast<char>(below(256));
    text[below(text.size())] = byte;
  });
}

TEST(Properties, HoldWithADigitChanged) {
  CheckDamagedSamples([](std::string& text, auto below) {
    constexpr const char* kNumbers[] = {"0", "1", "2", "7", "-1", "9223372036854775807"};
    const size_t digit = text.find_first_of("0123456789", below(text.size()));
    if (digit != text.npos) text.replace(digit, 1, kNumbers[below(std::size(kNumbers))]);
  });
}

TEST(Properties, HoldWithAPartMoved) {
  CheckDamagedSamples([](std::string& text, auto below) {
    const size_t start = below(text.size());
    const std::string part = text.substr(start, below(40));
    text.erase(start, part.size());
    text.insert(below(text.size() + 1), part);
  });
}

TEST(Properties, HoldForDamagedProtos) {
  std::mt19937 random(1);
  int protos = 0;
  for (const std::string& sample : SampleModules()) {
    const auto module = ParseModule(sample);
    const auto proto = module.ok() ? SerializeModule(**module) : module.status();
    if (!proto.ok()) continue;
    ++protos;
    for (int copy = 0; copy < 4; ++copy) {
      std::string bytes = *proto;
      const size_t position = random() % bytes.size();
      if (copy == 0) bytes.resize(position);
      if (copy == 1) bytes[position] = static_cast<char>(random());
      if (copy > 1) bytes[position] += copy == 2 ? 1 : -1;
      ASSERT_EQ(FindBrokenPromise(bytes), "") << "at byte " << position << " for\n" << sample;
    }
  }
  EXPECT_GT(protos, 100);
}

}  // namespace
}  // namespace hlo
