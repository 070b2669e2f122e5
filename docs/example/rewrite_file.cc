// Uses the library without the command line: parses a file, runs passes and prints the result.

#include <iostream>
#include <string>

#include "lib/print/printer.h"
#include "parser/parser.h"
#include "passes/pipeline.h"
#include "rsqrt_expander.h"

namespace {

absl::StatusOr<std::string> Rewrite(const std::string& path) {
  HLO_ASSIGN_OR_RETURN(const auto module, hlo::ParseModuleFile(path));
  HLO_ASSIGN_OR_RETURN(hlo::Pipeline pipeline, hlo::Pipeline::Parse("call-inliner,dce"));
  pipeline.Add({"rsqrt-expander", RunRsqrtExpander});
  HLO_RETURN_IF_ERROR(pipeline.Run(*module, {.verify_each = true}).status());
  return hlo::ToString(*module);
}

}  // namespace

int main(int argc, char** argv) {
  const absl::StatusOr<std::string> text = Rewrite(argc > 1 ? argv[1] : "-");
  if (!text.ok()) {
    std::cerr << text.status().message() << '\n';
    return 1;
  }
  std::cout << *text;
}
