// Text to proto to text.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "lib/generate/generator.h"
#include "lib/print/printer.h"
#include "parser/parser.h"
#include "parser/proto/writer.h"

namespace hlo {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::unique_ptr<Module> MustRead(std::string_view input) {
  absl::StatusOr<std::unique_ptr<Module>> module = ParseModule(input);
  EXPECT_TRUE(module.ok()) << module.status();
  return module.ok() ? *std::move(module) : *ParseModule("x = f32[] parameter(0)");
}

std::string MustWrite(const Module& module, const SerializeOptions& options = {}) {
  const absl::StatusOr<std::string> bytes = SerializeModule(module, options);
  EXPECT_TRUE(bytes.ok()) << bytes.status();
  return bytes.value_or("");
}

TEST(ProtoRoundTrip, KeepsGeneratedModules) {
  int written = 0;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    const std::string text = GenerateModule(seed);
    const std::unique_ptr<Module> module = MustRead(text);
    if (text.find("{...}") != std::string::npos) {
      ASSERT_THAT(SerializeModule(*module).status().ToString(), HasSubstr("left out as {...}"));
      continue;
    }
    ++written;
    module->mutable_config().replica_count = module->mutable_config().num_partitions = 1;
    std::vector<std::string> losses;
    const std::string bytes =
        MustWrite(*module, {.text_format = seed % 10 == 0, .losses = &losses});
    const std::unique_ptr<Module> read = MustRead(bytes);
    ASSERT_THAT(losses, ElementsAre());
    ASSERT_EQ(ToString(*read), ToString(*module));
    ASSERT_EQ(MustWrite(*read), MustWrite(*module));
  }
  EXPECT_GT(written, 30);
}

TEST(ProtoRoundTrip, KeepsTheBitsOfEachType) {
  for (const ElementTypeInfo& type : kElementTypes) {
    if (!IsArrayType(type.type)) continue;
    SCOPED_TRACE(type.name);
    const Shape shape = Shape::Array(type.type, {2, 3, 2}, 0, {.minor_to_major = {1, 0, 2}});
    Literal value = Literal::Zeros(shape);
    for (int64_t i = 0; i < shape.element_count(); ++i) value.SetInt(i, i * i % 7 - 3);
    Module module("m");
    Computation* entry = module.NewComputation("main");
    entry->set_root(entry->Add({.opcode = Opcode::kConstant, .shape = shape, .literal = &value}));
    module.set_entry(module.AddComputation(entry));
    EXPECT_TRUE(MustRead(MustWrite(module))->entry()->root()->literal().IsIdentical(value));
  }
}

TEST(ProtoRoundTrip, CarriesFieldsOfALaterXla) {
  using namespace std::string_literals;  // NOLINT(google-build-using-namespace)
  // A backend_config "abcd" becomes field 200, with the same length.
  std::string bytes = MustWrite(*MustRead(R"(x = f32[] parameter(0), backend_config="abcd")"));
  const std::string known = "\xda\x02\x04"s + "abcd";
  const std::string later = "\xc2\x0c\x04"s + "abcd";
  bytes.replace(bytes.find(known), known.size(), later);
  const std::string in_module = "\xa0\x06\x07";  // Field 100.
  const std::unique_ptr<Module> module = MustRead(bytes + in_module);

  std::vector<std::string> losses;
  const std::string written = MustWrite(*module, {.losses = &losses});
  EXPECT_THAT(written, HasSubstr(later));
  EXPECT_THAT(written, HasSubstr(in_module));
  EXPECT_THAT(losses, ElementsAre());
  MustWrite(*module, {.text_format = true, .losses = &losses});
  EXPECT_THAT(losses,
              ElementsAre("field 100 of HloModuleProto", "field 200 of HloInstructionProto"));
}

}  // namespace
}  // namespace hlo
