// hlo-opt with all its flags, and one more pass.

#include <vector>

#include "passes/pipeline.h"
#include "rsqrt_expander.h"
#include "tools/hlo-opt/command_line.h"

int main(int argc, char** argv) {
  std::vector<hlo::PassInfo> passes = hlo::BuiltInPasses();
  passes.push_back(
      hlo::DescribePass("rsqrt-expander", "Lowers rsqrt(x) to 1 / sqrt(x).", RunRsqrtExpander));
  return hlo::RunCommandLine(argc, argv, passes);
}
