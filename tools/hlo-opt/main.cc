// hlo-opt with the built-in passes.

#include "passes/pipeline.h"
#include "tools/hlo-opt/command_line.h"

int main(int argc, char** argv) { return hlo::RunCommandLine(argc, argv, hlo::BuiltInPasses()); }
