// hlo-opt with the built-in passes.

#include "lib/support/intern_table.h"
#include "lib/support/threads.h"
#include "tools/hlo-opt/command_line.h"

int main(int argc, char** argv) {
  hlo::KeepInternedValuesForever();
  hlo::KeepThreadsForever();
  return hlo::RunCommandLine(argc, argv);
}
