// An hlo-opt that also has the passes of the tutorial.

#include <vector>

#include "passes/pipeline.h"
#include "tools/hlo-opt/command_line.h"
#include "tutorial.h"

int main(int argc, char** argv) {
  std::vector<hlo::PassInfo> passes = hlo::BuiltInPasses();
  passes.push_back(hlo::DescribePass("dense-relu-fusion", "Fuses dense layers.", RunDenseReluFusion)
                       .Keeping(hlo::Keeps::kValue));
  passes.push_back(hlo::DescribePass("dot-tiling", "Cuts long dots into tiles.", RunDotTiling));
  return hlo::RunCommandLine(argc, argv, passes);
}
