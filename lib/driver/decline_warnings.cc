#include "lib/driver/decline_warnings.h"

#include "lib/support/diagnostic.h"

namespace hlo {

void DeclineWarnings::operator()(const Instruction& instruction, std::string_view reason) {
  if (!told_.emplace(instruction.opcode(), reason).second) return;
  log_ << RenderMessage(instruction.module().source(), instruction.location(), "warning",
                        StrCat("the ", instruction.opcode(), " '", instruction.name(),
                               "' stays, because ", reason))
       << '\n';
}

}  // namespace hlo
