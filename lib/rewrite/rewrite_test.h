// A fixture for tests that edit a module.

#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/print/printer.h"
#include "lib/rewrite/rewriter.h"
#include "lib/support/check.h"
#include "lib/verify/verifier.h"
#include "parser/parser.h"

namespace hlo {

// Fails a test that leaves its module invalid.
class RewriteTest : public testing::Test {
 protected:
  void Load(std::string_view text) {
    absl::StatusOr<std::unique_ptr<Module>> parsed = ParseModule(text);
    EXPECT_EQ(parsed.status(), absl::OkStatus());
    HLO_CHECK(parsed.ok());
    module_ = *std::move(parsed);
    EXPECT_EQ(Verify(*module_), absl::OkStatus());
  }

  void TearDown() override {
    module_->Compact();
    EXPECT_EQ(Verify(*module_), absl::OkStatus());
  }

  Module& module() const { return *module_; }
  // Null if nothing has the name.
  Instruction* Find(std::string_view name) const { return module_->FindInstruction(name); }
  std::string TextOf(std::string_view name) const {
    const Instruction* instruction = Find(name);
    return instruction != nullptr ? ToString(*instruction) : "";
  }
  Rewriter RewriterAt(std::string_view name) { return {*Find(name)->parent(), effects_}; }

  static std::vector<std::string_view> NamesOf(InstructionSpan instructions) {
    std::vector<std::string_view> names;
    for (const Instruction* instruction : instructions) names.push_back(instruction->name());
    return names;
  }

 private:
  std::unique_ptr<Module> module_;
  SideEffects effects_;
};

}  // namespace hlo
